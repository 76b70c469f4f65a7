// What a call would lose, as both pages' approval cards and the dashboard's Try show it.

import { type ReactNode, useState } from "react";
import type { components } from "../guard/generated/api";
import { Confirm } from "./Confirm";
import { Button } from "./controls";
import { Icon } from "./Icon";
import { counted, dictionary, language, useDictionary } from "./i18n";
import { Block, Literal, Sentence } from "./Literal";
import { useAction } from "./resource";
import { useStore } from "./store";
import { Badge, Failure } from "./surfaces";
import { fileSize } from "./units";

// Both servers send the same types.
type Schemas = components["schemas"];
type Preview = Schemas["CallPreview"];
type Group = Schemas["LossGroup"];

const ITEMS_SHOWN = 5;
/** In a group no larger than this, each file's lines show without a click. */
const FEW_ITEMS = 3;

const TEXTS = dictionary({
  en: {
    files: (count: number, size: string) => `${counted(count, "file")}, ${size}`,
    lines: (count: number) => counted(count, "line"),
    showAll: (count: number) => `Show all ${count.toLocaleString("en")}`,
    showFewer: "Show fewer",
    moreLines: (count: number) => counted(count, "more line"),
    excerpt: (count: number) => `From a long command of ${counted(count, "line")}`,
    wholeCommand: "Show the whole command",
    runs: "Runs",
    undoable: "Undo can bring it back",
    beyondUndo: "Cannot be undone",
    partlyBeyondUndo: (count: number) => `${count.toLocaleString("en")} cannot be undone`,
    alwaysTitle: "Always allow this?",
    alwaysHint:
      "This approves the call. In this project and its worktrees, the guard then stops asking about:",
    alwaysUndo: "To take it back, use Approvals in the guard's dashboard, or run `clawsentry revoke`.",
    alwaysConfirm: "Always allow",
  },
  "zh-CN": {
    files: (count, size) => `${count.toLocaleString("zh-CN")} 个文件，${size}`,
    lines: (count) => `${count.toLocaleString("zh-CN")} 行`,
    showAll: (count) => `显示全部 ${count.toLocaleString("zh-CN")} 项`,
    showFewer: "收起",
    moreLines: (count) => `另有 ${count.toLocaleString("zh-CN")} 行`,
    excerpt: (count) => `摘自一条共 ${count.toLocaleString("zh-CN")} 行的长命令`,
    wholeCommand: "显示完整命令",
    runs: "运行",
    undoable: "可以恢复",
    beyondUndo: "无法恢复",
    partlyBeyondUndo: (count) => `${count.toLocaleString("zh-CN")} 项无法恢复`,
    alwaysTitle: "始终允许？",
    alwaysHint: "将批准本次调用。此后在此项目及其工作树中，以下内容不再询问：",
    alwaysUndo: "如需撤销，请到守卫控制台的“审批”页，或运行 `clawsentry revoke`。",
    alwaysConfirm: "始终允许",
  },
});

function useTranslation(): (text: Schemas["Bilingual"]) => string {
  return useStore(language) === "en" ? ({ en }) => en : ({ zh }) => zh;
}

interface CallCardProps {
  /** Null if the card shows no command. */
  command: string | null;
  commandId?: string;
  preview: Preview | null | undefined;
  /** Fetches what an abridged preview leaves out. */
  loadWhole?: () => Promise<Preview | null | undefined>;
  /** Says why the call asks where the preview does not. */
  fallback: ReactNode;
  /** Goes between the command and its losses. */
  children?: ReactNode;
}

export function CallCard({
  command,
  commandId,
  preview: abridged,
  loadWhole,
  fallback,
  children,
}: CallCardProps) {
  const [texts, loading] = [useDictionary(TEXTS), useAction()];
  const [whole, setWhole] = useState<Preview | null>();
  const [showsCommand, setShowsCommand] = useState(false);
  const preview = whole ?? abridged;
  const excerpt = preview?.excerpt;
  const shownText = excerpt ? excerpt.lines.map(({ text }) => text).join("\n") : command;
  const load = (then?: () => void) =>
    loading.run(async () => {
      if (preview?.is_abridged) setWhole(await loadWhole?.());
      then?.();
    });

  return (
    <>
      {command !== null && (
        <pre className="block" id={commandId}>
          {excerpt ? (
            excerpt.lines.map(({ number, text }) => (
              <span key={number} className="numbered" data-number={number}>
                <Literal text={text} />
              </span>
            ))
          ) : (
            <Literal text={command} />
          )}
        </pre>
      )}
      {excerpt && (
        <p className="meta">
          {texts.excerpt(excerpt.line_count)}
          {(preview?.is_abridged || excerpt.command) && (
            <Button kind="quiet" onClick={() => load(() => setShowsCommand(!showsCommand))}>
              {showsCommand ? texts.showFewer : texts.wholeCommand}
            </Button>
          )}
        </p>
      )}
      {showsCommand && excerpt?.command && <Block text={excerpt.command} />}
      {children}
      {preview?.steps
        .filter((step) => shownText !== null && !shownText.includes(step))
        .map((step) => (
          <p key={step} className="clipped muted">
            {texts.runs}{" "}
            <code>
              <Literal text={step} />
            </code>
          </p>
        ))}
      {preview?.groups.map((group) => (
        <LossGroup key={group.title.en} group={group} load={load} />
      ))}
      {!preview?.groups.length && fallback}
      {loading.error && <Failure error={loading.error} />}
    </>
  );
}

function LossGroup({ group, load }: { group: Group; load: (then?: () => void) => void }) {
  const [texts, translate] = [useDictionary(TEXTS), useTranslation()];
  const [isOpen, setOpen] = useState(false);
  const { title, count, bytes, beyond_undo, items } = group;
  // Thousands of rows would take seconds to lay out, and one block of text takes none.
  const rowCount = Math.max(ITEMS_SHOWN, isOpen ? items.findLastIndex((item) => item.lines) + 1 : 0);
  const rest = items.slice(rowCount).map(({ path, effect, is_beyond_undo }) => {
    const mark = is_beyond_undo && beyond_undo !== count ? `  (${texts.beyondUndo})` : "";
    return (path ?? (effect && translate(effect))) + mark;
  });
  return (
    <section className="losses" aria-label={translate(title)}>
      <h3 className="toolbar">
        <b className="with-icon" title={group.rule}>
          <Icon name="warning" />
          <Literal text={translate(title)} />
        </b>
        {typeof bytes === "number" && <span className="muted">{texts.files(count, fileSize(bytes))}</span>}
        {beyond_undo === 0 && <Badge tone="good">{texts.undoable}</Badge>}
        {!!beyond_undo && (
          <Badge tone="bad">
            {beyond_undo === count ? texts.beyondUndo : texts.partlyBeyondUndo(beyond_undo)}
          </Badge>
        )}
      </h3>
      {items.slice(0, rowCount).map((item) => (
        <LostItem key={item.path ?? item.effect?.en} item={item} group={group} load={load} />
      ))}
      {isOpen && rest.length > 0 && <Block text={rest.join("\n")} />}
      {count > ITEMS_SHOWN && (
        <Button kind="quiet" onClick={() => load(() => setOpen(!isOpen))}>
          {isOpen ? texts.showFewer : texts.showAll(count)}
        </Button>
      )}
    </section>
  );
}

function LostItem({ item, group, load }: { item: Schemas["LostItem"]; group: Group; load: () => void }) {
  const [texts, translate] = [useDictionary(TEXTS), useTranslation()];
  const { path, effect, lines, is_beyond_undo } = item;
  const name = (
    <>
      {path && (
        <code>
          <Literal text={path} />
        </code>
      )}
      {effect && <Sentence text={translate(effect)} />}
      {is_beyond_undo && group.beyond_undo !== group.count && <Badge tone="bad">{texts.beyondUndo}</Badge>}
    </>
  );
  if (!lines) return <p>{name}</p>;
  const moreCount = lines.count - lines.first.length;
  return (
    <details open={group.count <= FEW_ITEMS}>
      <summary>
        {name} <span className="muted">{texts.lines(lines.count)}</span>
      </summary>
      <Block text={lines.first.join("\n")} />
      {moreCount > 0 && (
        <Button kind="quiet" onClick={() => load()}>
          {texts.moreLines(moreCount)}
        </Button>
      )}
    </details>
  );
}

interface AlwaysDialogProps {
  preview: Preview | null | undefined;
  /** For a request that has no preview. */
  covers?: string[];
  onConfirm: () => void;
  onClose: () => void;
}

export function AlwaysDialog({ preview, covers = [], onConfirm, onClose }: AlwaysDialogProps) {
  const [texts, translate] = [useDictionary(TEXTS), useTranslation()];
  return (
    <Confirm title={texts.alwaysTitle} action={texts.alwaysConfirm} onConfirm={onConfirm} onClose={onClose}>
      <p className="muted">{texts.alwaysHint}</p>
      {(preview?.always_allow.map(translate) ?? covers).map((what) => (
        <p key={what}>
          <Sentence text={what} />
        </p>
      ))}
      <p className="muted">
        <Sentence text={texts.alwaysUndo} />
      </p>
    </Confirm>
  );
}

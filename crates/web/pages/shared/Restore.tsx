// Taking calls back, as both pages offer it: first what would happen, and then what did.

import { useId, useState } from "react";
import { Button, showModal } from "./controls";
import { Icon, type IconName } from "./Icon";
import { counted, dictionary, language, useDictionary } from "./i18n";
import { Literal } from "./Literal";
import { UNCHANGING, useAction, useResource } from "./resource";
import { useStore } from "./store";
import { Failure, Loaded } from "./surfaces";
import { useSharedTexts } from "./texts";

interface RestoreAction {
  subject: string;
  removes: boolean;
  obstacle?: string | null;
  yields_to_force: boolean;
}

/** As both servers send it. */
export interface RestorePlan {
  actions: RestoreAction[];
  /** There may be more than are listed. */
  action_count: number;
  has_work: boolean;
}

export interface RestoreOptions {
  dry_run: boolean;
  force: boolean;
  language: string;
}

const TEXTS = dictionary({
  en: {
    groups: { restore: "Will be restored", remove: "Will be removed", leave: "Will be left alone" },
    doneGroups: { restore: "Restored", remove: "Removed", leave: "Left alone" },
    more: (count: number) => `And ${counted(count, "other")}`,
    nothing: "There is nothing to restore: all is as it was before.",
    force: "Also restore what has changed since",
    safe: "The present state is saved first, so this can be undone too.",
    restore: "Restore",
    close: "Close",
    reversible: {
      fully: "Can be undone: a checkpoint is taken first.",
      partly: "Can be undone only in part: a checkpoint covers just the files that it could save.",
      no: "Cannot be undone.",
    },
  },
  "zh-CN": {
    groups: { restore: "将恢复", remove: "将移除", leave: "将保持不动" },
    doneGroups: { restore: "已恢复", remove: "已移除", leave: "未改动" },
    more: (count: number) => `另有 ${count} 项`,
    nothing: "无需恢复：一切都和之前一样。",
    force: "连同此后改动过的内容一起恢复",
    safe: "会先保存当前状态，因此这次恢复也可以撤销。",
    restore: "恢复",
    close: "关闭",
    reversible: {
      fully: "可以撤销：执行前会先保存检查点。",
      partly: "只能部分撤销：检查点仅包含能够保存的文件。",
      no: "无法撤销。",
    },
  },
});

const GROUP_ICONS = { restore: "undo", remove: "trash", leave: "warning" } satisfies Record<string, IconName>;
type Group = keyof typeof GROUP_ICONS;

function groupOf({ obstacle, removes }: RestoreAction): Group {
  return obstacle ? "leave" : removes ? "remove" : "restore";
}

interface RestoreDialogProps {
  title: string;
  request: (options: RestoreOptions) => Promise<RestorePlan>;
  onClose: () => void;
}

export function RestoreDialog({ title, request, onClose }: RestoreDialogProps) {
  const [texts, shared, id] = [useDictionary(TEXTS), useSharedTexts(), useId()];
  const [force, setForce] = useState(false);
  const [done, setDone] = useState<RestorePlan>();
  const options = { force, language: useStore(language) };
  const load = async () => ({ ...(await request({ ...options, dry_run: true })), force });
  const [preview, restoring] = [useResource(JSON.stringify(options), load, UNCHANGING), useAction()];
  const isReady = preview.data?.has_work && preview.data.force === force;
  const restore = () => restoring.run(async () => setDone(await request({ ...options, dry_run: false })));

  return (
    <dialog ref={showModal} className="stack restore" aria-labelledby={id} onClose={onClose}>
      <h2 id={id}>{title}</h2>
      {done ? (
        <Actions plan={done} titles={texts.doneGroups} />
      ) : (
        <Loaded from={preview}>
          {(plan) => (
            <>
              <Actions plan={plan} titles={texts.groups} />
              {(force || plan.actions.some((action) => action.yields_to_force)) && (
                <label className="with-icon">
                  <input
                    type="checkbox"
                    checked={force}
                    onChange={({ target }) => setForce(target.checked)}
                  />
                  {texts.force}
                </label>
              )}
              {plan.has_work && <p className="muted">{texts.safe}</p>}
            </>
          )}
        </Loaded>
      )}
      {restoring.error && <Failure error={restoring.error} />}
      <form method="dialog" className="toolbar">
        <Button type="submit">{done ? texts.close : shared.cancel}</Button>
        {!done && (
          <Button kind="primary" icon="undo" busy={!isReady || restoring.isBusy} onClick={restore}>
            {texts.restore}
          </Button>
        )}
      </form>
    </dialog>
  );
}

function Actions({ plan, titles }: { plan: RestorePlan; titles: Record<Group, string> }) {
  const texts = useDictionary(TEXTS);
  if (plan.action_count === 0) return <p role="status">{texts.nothing}</p>;
  return (
    <div className="stack actions" role="status">
      {(Object.keys(GROUP_ICONS) as Group[]).map((group) => {
        const actions = plan.actions.filter((action) => groupOf(action) === group);
        if (actions.length === 0) return null;
        return (
          <section key={group} aria-label={titles[group]}>
            <h3 className="with-icon">
              <Icon name={GROUP_ICONS[group]} />
              {titles[group]}
            </h3>
            <ul>
              {actions.map(({ subject, obstacle }) => (
                <li key={subject}>
                  <span className="mono">
                    <Literal text={subject} />
                  </span>{" "}
                  {obstacle && (
                    <span className="muted">
                      (<Literal text={obstacle} />)
                    </span>
                  )}
                </li>
              ))}
            </ul>
          </section>
        );
      })}
      {plan.action_count > plan.actions.length && (
        <p className="muted">{texts.more(plan.action_count - plan.actions.length)}</p>
      )}
    </div>
  );
}

/** Whether the loss that an approval would allow can be undone. */
export function Reversibility({ reversible }: { reversible?: "fully" | "partly" | "no" | null }) {
  const texts = useDictionary(TEXTS).reversible;
  if (!reversible) return null;
  return (
    <p className={`with-icon reversible ${reversible === "fully" ? "good" : "warn"}`}>
      <Icon name={reversible === "no" ? "warning" : "undo"} />
      {texts[reversible]}
    </p>
  );
}

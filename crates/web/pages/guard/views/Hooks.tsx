import { Button, CommandToCopy } from "../../shared/controls";
import { Prose } from "../../shared/Literal";
import { createSavedStore, useStore } from "../../shared/store";
import { Badge, Heading, Loaded, Panel } from "../../shared/surfaces";
import { Ago } from "../../shared/time";
import type { HookHealth } from "../api";
import { useOverall } from "../overall";
import { Path } from "../parts/labels";
import { useTexts } from "../texts";

const TONES = {
  ready: "good",
  broken: "bad",
  unguarded: "warn",
  unused: "neutral",
  absent: "neutral",
} as const;

/** The CLIs that the person says they do not use, with spaces between them. */
const dismissed = createSavedStore<string>("unused CLIs", (saved) => saved ?? "");

const isAbsent = (hook: HookHealth) => !hook.hooks_installed && !hook.cli_on_path;

function stateOf(hook: HookHealth, unused: string): keyof typeof TONES {
  if (hook.ready) return "ready";
  if (isAbsent(hook)) return "absent";
  if (!hook.has_been_used || unused.split(" ").includes(hook.framework)) return "unused";
  return hook.hooks_installed ? "broken" : "unguarded";
}

export function useNeedsFixing(hooks: HookHealth[] = []): HookHealth[] {
  const unused = useStore(dismissed);
  return hooks.filter((hook) => ["broken", "unguarded"].includes(stateOf(hook, unused)));
}

export function Hooks() {
  const [{ hooks: texts, views }, { hooks, status }] = [useTexts(), useOverall()];
  return (
    <>
      <Heading title={views.hooks} hint={texts.hint} />
      <Panel>
        <Loaded from={hooks}>
          {(list) => (
            <ul className="rows">
              {[...list.filter((hook) => !isAbsent(hook)), ...list.filter(isAbsent)].map((hook) => (
                <HookRow key={hook.framework} hook={hook} />
              ))}
            </ul>
          )}
        </Loaded>
      </Panel>
      {status && <p className="meta">{texts.about(status.version, status.preset)}</p>}
    </>
  );
}

function HookRow({ hook }: { hook: HookHealth }) {
  const [texts, unused] = [useTexts().hooks, useStore(dismissed)];
  const state = stateOf(hook, unused);
  const others = unused.split(" ").filter((framework) => framework !== hook.framework);
  const onlyCommand = /^(?:Run|运行) `([^`]+)`[.。]$/.exec(hook.next_step)?.[1];
  return (
    <li className="item hook">
      <div className="stack">
        <h2 className="toolbar">
          {hook.title}
          <Badge tone={TONES[state]}>{texts.states[state]}</Badge>
        </h2>
        <p className="meta">
          <Path path={hook.config_path} />
          <span>
            {hook.last_seen_at ? (
              <>
                {texts.lastSeen} <Ago time={hook.last_seen_at} />
              </>
            ) : (
              texts.neverSeen
            )}
          </span>
        </p>
        {hook.warnings.map((warning) => (
          <p key={warning}>
            <Prose text={warning} />
          </p>
        ))}
      </div>
      {!hook.ready && (
        <div className="toolbar muted">
          {onlyCommand ? (
            <>
              {state === "absent" ? texts.later : state === "unused" ? texts.beforeUse : texts.fix}{" "}
              <CommandToCopy command={onlyCommand} />
            </>
          ) : (
            <p>
              <Prose text={hook.next_step} />
            </p>
          )}
          {state !== "absent" && hook.has_been_used && (
            <Button
              kind="quiet"
              onClick={() =>
                dismissed.set([...others, ...(state === "unused" ? [] : [hook.framework])].join(" "))
              }
            >
              {state === "unused" ? texts.undismiss : texts.dismiss}
            </Button>
          )}
        </div>
      )}
    </li>
  );
}

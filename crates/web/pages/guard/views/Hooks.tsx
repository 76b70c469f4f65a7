import { CommandToCopy } from "../../shared/controls";
import { Prose } from "../../shared/Literal";
import { Badge, Heading, Loaded, Panel } from "../../shared/surfaces";
import { Ago } from "../../shared/time";
import type { HookHealth } from "../api";
import { useOverall } from "../overall";
import { Path } from "../parts/labels";
import { useTexts } from "../texts";

const TONES = { ready: "good", broken: "bad", unguarded: "warn", absent: "neutral" } as const;

function stateOf({ ready, hooks_installed, cli_on_path }: HookHealth): keyof typeof TONES {
  if (ready) return "ready";
  if (hooks_installed) return "broken";
  return cli_on_path ? "unguarded" : "absent";
}

export function needsFixing(hook: HookHealth): boolean {
  return ["broken", "unguarded"].includes(stateOf(hook));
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
              {list.map((hook) => (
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
  const [texts, state] = [useTexts().hooks, stateOf(hook)];
  const onlyCommand = /^Run `([^`]+)`\.$/.exec(hook.next_step)?.[1];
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
          <p key={warning} lang="en">
            <Prose text={warning} />
          </p>
        ))}
      </div>
      {!hook.ready && (
        <div className="toolbar muted">
          {onlyCommand ? (
            <>
              {state === "absent" ? texts.later : texts.fix} <CommandToCopy command={onlyCommand} />
            </>
          ) : (
            <p lang="en">
              <Prose text={hook.next_step} />
            </p>
          )}
        </div>
      )}
    </li>
  );
}

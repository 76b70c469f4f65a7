import { type KeyboardEvent, useId, useState } from "react";
import type { Agent } from "../api";
import { Avatar } from "../parts/agents";
import { Words } from "../text/Words";

/** Offers the agents whose name or id begins as the `@word` before the caret does. */
export function useMentions(
  agents: Agent[],
  beforeCaret: string,
  replace: (length: number, by: string) => void,
) {
  const id = useId();
  const [place, setPlace] = useState(0);
  const [dismissed, setDismissed] = useState<string>();
  const typed = /(?<!\w)[@＠]([^\s@]*)$/.exec(beforeCaret.slice(-100))?.[1];
  const fits = (name: string) => typed !== undefined && name.toLowerCase().startsWith(typed.toLowerCase());
  const offered =
    dismissed === beforeCaret ? [] : agents.filter((agent) => fits(agent.id) || fits(agent.name));
  const active = offered[place % offered.length];
  const choose = (agent: Agent) => {
    replace((typed?.length ?? 0) + 1, `@${agent.id} `);
    setPlace(0);
  };

  return {
    fieldProps: active && { "aria-controls": id, "aria-activedescendant": `${id}-${active.id}` },
    /** Says whether the key was meant for the list. */
    takes({ key }: KeyboardEvent): boolean {
      if (!active) return false;
      if (key === "ArrowDown") setPlace(place + 1);
      else if (key === "ArrowUp") setPlace(place + offered.length - 1);
      else if (key === "Enter" || key === "Tab") choose(active);
      else if (key === "Escape") setDismissed(beforeCaret);
      else return false;
      return true;
    },
    list: active && (
      <div id={id} role="listbox" className="mentions">
        {offered.map((agent) => (
          <button
            key={agent.id}
            id={`${id}-${agent.id}`}
            type="button"
            role="option"
            tabIndex={-1}
            aria-selected={agent === active}
            onClick={() => choose(agent)}
          >
            <Avatar id={agent.id} />
            <Words text={agent.name} />
            <span className="muted">@{agent.id}</span>
          </button>
        ))}
      </div>
    ),
  };
}

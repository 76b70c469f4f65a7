// What a record says, in the few words that fit a row.

import type { IconName } from "../../shared/Icon";
import { lookUp } from "../../shared/i18n";
import type { Tone } from "../../shared/surfaces";
import type { Entry } from "../api";
import type { Texts } from "../texts/en";

type Outcome = keyof Texts["outcomes"];

export const OUTCOME_TONES: Record<Outcome, Tone> = {
  allowed: "neutral",
  rewritten: "info",
  asked: "warn",
  refused: "warn",
  denied: "bad",
  approved: "good",
  held: "warn",
  flagged: "bad",
  reminded: "info",
  observed: "info",
  paused: "info",
};

/** Undefined for an event on which there was nothing to decide. */
export function outcomeOf(entry: Entry): Outcome | undefined {
  if (entry.event_type === "guard" && entry.rules.length > 0) return "flagged";
  if (entry.event_type === "guard") return entry.approval_stage === "held" ? "held" : undefined;
  if (entry.waived) return entry.waived;
  if (entry.decision === "allow") {
    if (entry.rules.length > 0) return "flagged";
    return entry.event_type === "pre_action" ? "allowed" : undefined;
  }
  if (entry.event_type === "post_response") return "reminded";
  if (entry.decision === "modify" && !entry.degraded) return "rewritten";
  if (entry.decision === "block") return "denied";
  // With no approval of ours, the CLI has put the question to the person itself.
  return entry.approval_id || entry.degraded ? "refused" : "asked";
}

const TYPE_ICONS: Record<Entry["event_type"], IconName> = {
  pre_action: "terminal",
  post_action: "result",
  pre_prompt: "message",
  post_response: "check",
  session: "dot",
  guard: "shield",
};

const EVENT_ICONS: Record<string, IconName> = {
  SubagentStart: "agents",
  SubagentStop: "agents",
  PreCompact: "compress",
  PostCompact: "compress",
  Notification: "bell",
  PostToolUseFailure: "warning",
  StopFailure: "warning",
  Loss: "warning",
  CheckpointFailed: "warning",
  Restore: "undo",
};

export function iconOf(entry: Entry): IconName {
  return lookUp(EVENT_ICONS, entry.event_subtype) ?? TYPE_ICONS[entry.event_type];
}

/** A shell call needs none: its command says it all. */
export function labelOf(entry: Entry, texts: Texts): string {
  if (entry.event_type === "pre_action") return entry.tool_name === "bash" ? "" : (entry.tool_name ?? "");
  return lookUp(texts.events, entry.event_subtype) ?? entry.event_subtype;
}

/** The members in which hosts describe an event that has no command. */
const TELLING_MEMBERS = [
  "agent_name",
  "title",
  "message",
  "prompt",
  "response",
  "error_message",
  "source",
  "reason",
];

export function subjectOf({ command, payload }: Entry, texts: Texts): string {
  const tokens = payload.token_count ?? payload.estimated_token_count;
  if (typeof tokens === "number") return texts.entry.tokens(tokens);
  const told = TELLING_MEMBERS.map((name) => payload[name]).filter(
    (value) => typeof value === "string" && value,
  );
  return command ?? told.join(": ");
}

/** Kimi CLI gives a result as a Python value: `is_error=False output='hi\n' message=...`. */
const PYTHON_RESULT = /^is_error=\w+ output=(['"])((?:\\.|(?!\1)[^\\])*)/s;

export function outputOf({ payload }: Entry): string {
  const output = payload.tool_output ?? payload.error ?? payload.body ?? "";
  // Kimi Code gives a failure as `{code, message, retryable}`.
  if (typeof output === "object" && "message" in output && typeof output.message === "string")
    return output.message.trimEnd();
  if (typeof output !== "string") return JSON.stringify(output, null, 2);
  const quoted = PYTHON_RESULT.exec(output)?.[2];
  const unescaped = quoted?.replace(
    /\\([nt'"\\])/g,
    (_, letter: string) => ({ n: "\n", t: "\t" })[letter] ?? letter,
  );
  return (unescaped ?? output).trimEnd();
}

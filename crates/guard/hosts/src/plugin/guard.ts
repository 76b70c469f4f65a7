// Hands each event to the guard's program, as JSON on its standard input. No shell is involved.

import { execFile } from "node:child_process";
import { existsSync, writeFileSync } from "node:fs";

interface Settings {
  /** The first of these that exists is the guard. */
  programs: string[];
  arguments: string[];
  /** The guard's state folder, unless `CS_HOME` names another. */
  state: string | null;
  /** The folder of the links through which a shell starts in the sandbox. */
  sandbox: string | null;
  /** Present if the guard is attached to one run, which must not go on without it. */
  run: { variables: Record<string, string>; beacon: string; refusesTools: boolean } | null;
}

export interface HookEvent {
  hook_event_name: string;
  session_id: string;
  cwd: string;
  [member: string]: unknown;
}

export interface Answer {
  refusal?: string;
  /** A shell command to run in place of the model's. */
  command?: string;
  /** Text for the model, beside a tool's result. */
  notice?: string;
  /** The result with its secrets masked, in the form in which it was given. */
  result?: unknown;
}

interface Reply {
  reason?: string;
  hookSpecificOutput?: {
    permissionDecisionReason?: string;
    updatedInput?: { command?: string };
    additionalContext?: string;
    updatedToolOutput?: unknown;
  };
}

interface Options {
  variables?: Record<string, string>;
  signal?: AbortSignal;
}

export declare const GUARD: Settings;

const GATES = ["PreToolUse", "UserPromptSubmit", "Stop"];
const GATE_TIMEOUT_MS = 600_000;
const OBSERVER_TIMEOUT_MS = 30_000;
const MAX_REPLY_BYTES = 64 << 20;

/** Never throws. A guard that fails refuses the tool call; one that was removed lets the CLI carry on. */
export async function ask(event: HookEvent, options: Options = {}): Promise<Answer> {
  const isCall = event.hook_event_name === "PreToolUse";
  const program = GUARD.programs.find((path) => existsSync(path));
  try {
    if (GUARD.run) writeFileSync(GUARD.run.beacon, "");
    if (GUARD.run?.refusesTools && isCall) return { refusal: "This run has no tools." };
    if (program === undefined && !GUARD.run) return {};
    if (program === undefined) throw new Error("its program is missing");
    const { reason, hookSpecificOutput: specific }: Reply = JSON.parse(
      (await outputOf(program, event, options)) || "{}",
    );
    return {
      refusal: specific?.permissionDecisionReason ?? reason,
      command: specific?.updatedInput?.command,
      notice: specific?.additionalContext,
      result: specific?.updatedToolOutput,
    };
  } catch (error) {
    const mustRefuse = isCall || (GUARD.run !== null && event.hook_event_name === "UserPromptSubmit");
    return mustRefuse ? { refusal: `[ClawSentry] The guard could not be run. ${error}` } : {};
  }
}

function outputOf(program: string, event: HookEvent, { variables, signal }: Options): Promise<string> {
  const isGate = GATES.includes(event.hook_event_name);
  const state = process.env.CS_HOME || GUARD.state;
  const env = { ...process.env, ...(state && { CS_HOME: state }), ...variables, ...GUARD.run?.variables };
  const timeout = isGate ? GATE_TIMEOUT_MS : OBSERVER_TIMEOUT_MS;
  return new Promise((resolve, reject) => {
    const child = execFile(
      program,
      isGate ? GUARD.arguments : [...GUARD.arguments, "--async"],
      { env, signal, timeout, killSignal: "SIGKILL", maxBuffer: MAX_REPLY_BYTES },
      (error, output) => (error ? reject(error) : resolve(output)),
    );
    // The guard stops reading past its limit of size, and then still answers.
    child.stdin?.on("error", () => {}).end(JSON.stringify(event));
  });
}

import { fileURLToPath } from "node:url";
import { type Answer, ask } from "./guard";

interface Context {
  cwd: string;
  hasUI: boolean;
  signal?: AbortSignal;
  sessionManager: { getSessionId(): string };
  ui: { notify(message: string, level: string): void };
}

interface Call {
  toolName: string;
  toolCallId: string;
  input: Record<string, unknown>;
}

interface Events {
  session_start: unknown;
  session_before_compact: unknown;
  session_shutdown: unknown;
  input: { text: string; source: string };
  tool_call: Call;
  tool_result: Call & { content: unknown[]; structuredContent?: unknown };
  agent_before_settle: { entries: unknown[] };
}

interface Pi {
  on<Name extends keyof Events>(
    name: Name,
    handler: (event: Events[Name], context: Context) => Promise<unknown>,
  ): void;
}

const LIFECYCLE = [
  ["session_start", "SessionStart"],
  ["session_before_compact", "PreCompact"],
  ["session_shutdown", "SessionEnd"],
] as const;

function send(name: string, context: Context, members: object = {}): Promise<Answer> {
  const session_id = context.sessionManager.getSessionId();
  // Escape ends a call that waits for approval.
  const signal = name === "PreToolUse" ? context.signal : undefined;
  return ask({ hook_event_name: name, session_id, cwd: context.cwd, ...members }, { signal });
}

function described({ toolName, toolCallId, input }: Call): object {
  // Its file tools also take a URL.
  const { path } = input;
  const isUrl = typeof path === "string" && path.startsWith("file://");
  const tool_input = isUrl ? { ...input, path: fileURLToPath(path) } : input;
  return { tool_name: toolName, tool_use_id: toolCallId, tool_input };
}

export default function (pi: Pi): void {
  let wasKeptGoing = false;

  for (const [own, name] of LIFECYCLE) {
    pi.on(own, async (_, context) => {
      await send(name, context);
    });
  }

  pi.on("input", async ({ text, source }, context) => {
    // What an extension sends must not pass for the person's words.
    if (source === "extension") return;
    const { refusal } = await send("UserPromptSubmit", context, { prompt: text });
    if (refusal === undefined) return;
    if (context.hasUI) context.ui.notify(refusal, "error");
    else console.error(refusal);
    return { action: "handled" };
  });

  pi.on("tool_call", async (call, context) => {
    const { refusal, command } = await send("PreToolUse", context, described(call));
    if (command !== undefined) call.input.command = command;
    return refusal === undefined ? undefined : { block: true, reason: refusal };
  });

  pi.on("tool_result", async (result, context) => {
    const members = { ...described(result), tool_response: result.content };
    const { notice, result: masked } = await send("PostToolUse", context, members);
    if (notice === undefined) return;
    const told = { type: "text", text: notice };
    // The structured copy would still hold the secret.
    if (Array.isArray(masked)) return { content: [...masked, told] };
    return { content: [...result.content, told], structuredContent: result.structuredContent };
  });

  pi.on("agent_before_settle", async ({ entries }, context) => {
    const { refusal } = await send("Stop", context, { stop_hook_active: wasKeptGoing });
    wasKeptGoing = refusal !== undefined;
    if (!wasKeptGoing) return;
    const message = { type: "custom_message", customType: "clawsentry", content: refusal, display: true };
    return { entries: [...entries, message], continue: true };
  });
}

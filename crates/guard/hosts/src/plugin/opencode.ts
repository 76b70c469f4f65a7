import { existsSync } from "node:fs";
import { basename, join } from "node:path";
import { type Answer, ask, GUARD } from "./guard";

interface Context {
  directory: string;
  client: {
    session: { get(request: { path: { id: string } }): Promise<{ data?: { parentID?: string } }> };
    tui: { showToast(request: { body: { message: string; variant: string } }): Promise<unknown> };
  };
}

interface Call {
  tool: string;
  sessionID: string;
  callID: string;
}

type Arguments = Record<string, unknown>;

/** A built-in tool has `output`, and a tool of an MCP server has `content`. */
interface Result {
  output?: string;
  content?: unknown[];
}

interface Part extends Call {
  type: string;
  text?: string;
  synthetic?: boolean;
  state?: { status: string; input: Arguments; error?: string };
}

interface BusEvent {
  type: string;
  properties: { sessionID?: string; part?: Part };
}

const LIFECYCLE: Record<string, string> = { "session.created": "SessionStart", "session.idle": "Stop" };

export const ClawSentry = async ({ directory, client }: Context) => {
  let shell = process.env.SHELL ?? "";
  const roots = new Map<string, string>();
  const running = new Set<string>();
  /** OpenCode does not wait for those who listen to its bus. */
  let background: Promise<unknown> = Promise.resolve();

  /** A subagent's calls count as those of the session that the person began. */
  async function rootOf(id: string): Promise<string> {
    const known = roots.get(id);
    if (known) return known;
    const parent = (await client.session.get({ path: { id } })).data?.parentID;
    const root = parent ? await rootOf(parent) : id;
    roots.set(id, root);
    return root;
  }

  async function send(name: string, session: string, members: object = {}): Promise<Answer> {
    const event = { hook_event_name: name, session_id: await rootOf(session), cwd: directory, ...members };
    return ask(event, { variables: { SHELL: shell } });
  }

  function sendCall(name: string, call: Call, input: Arguments, members: object = {}): Promise<Answer> {
    const described = { tool_name: call.tool, tool_use_id: call.callID, tool_input: input };
    return send(name, call.sessionID, { ...described, ...members });
  }

  async function tellPerson(message: string): Promise<void> {
    if (process.argv.includes("run")) console.error(message);
    else await client.tui.showToast({ body: { message, variant: "warning" } });
  }

  async function observe({ type, properties: { sessionID, part } }: BusEvent): Promise<void> {
    const name = LIFECYCLE[type];
    if (part?.state?.status === "error" && running.delete(part.callID)) {
      await sendCall("PostToolUseFailure", part, part.state.input, { error: part.state.error });
    } else if (name && sessionID && (await rootOf(sessionID)) === sessionID) {
      // The turn is over by now, so what the agent should have said goes to the person directly.
      const { refusal } = await send(name, sessionID);
      if (refusal !== undefined) await tellPerson(refusal);
    }
  }

  return {
    // This comes after a project's settings, so they cannot name a shell outside the sandbox.
    config: async (config: { shell?: string }) => {
      shell = config.shell ?? shell;
      const link = GUARD.sandbox && join(GUARD.sandbox, basename(shell) === "zsh" ? "zsh" : "bash");
      if (link && existsSync(link)) config.shell = shell = link;
    },
    "shell.env": async (_: unknown, { env }: { env: Record<string, string> }) => {
      env.CS_PROJECT = directory;
    },
    "chat.message": async ({ sessionID }: { sessionID: string }, { parts }: { parts: Part[] }) => {
      // A subagent's prompt is the model's, and must not pass for the person's.
      if ((await rootOf(sessionID)) !== sessionID) return;
      await background;
      const typed = parts.filter((part) => part.type === "text" && !part.synthetic);
      const prompt = typed.map((part) => part.text).join("\n");
      const { refusal } = await send("UserPromptSubmit", sessionID, { prompt });
      if (refusal === undefined) return;
      await tellPerson(refusal);
      throw new Error(refusal);
    },
    "tool.execute.before": async (call: Call, { args }: { args: Arguments }) => {
      const { refusal, command } = await sendCall("PreToolUse", call, args);
      if (refusal !== undefined) throw new Error(refusal);
      if (command !== undefined) args.command = command;
      running.add(call.callID);
    },
    "tool.execute.after": async (call: Call & { args: Arguments }, result?: Result) => {
      if (!result) return;
      running.delete(call.callID);
      const response = { tool_response: result.output ?? result.content };
      const { notice, result: masked } = await sendCall("PostToolUse", call, call.args, response);
      if (typeof masked === "string") result.output = masked;
      if (Array.isArray(masked)) result.content = masked;
      if (notice === undefined) return;
      if (result.output !== undefined) result.output += `\n\n${notice}`;
      else result.content?.push({ type: "text", text: notice });
    },
    event: async ({ event }: { event: BusEvent }) => {
      background = background.then(() => observe(event)).catch(() => {});
    },
    dispose: () => background,
  };
};

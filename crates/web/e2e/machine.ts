import { type ChildProcess, execFile, spawn } from "node:child_process";
import { randomUUID } from "node:crypto";
import { once } from "node:events";
import { mkdirSync, mkdtempSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { createInterface } from "node:readline";
import { promisify } from "node:util";
import { setting } from "./setting";

/** The built program in the throw-away home, with a state folder and a port of its own. */
export class Machine {
  loginLink = "";
  private gateway?: ChildProcess;
  private readonly running = new Set<ChildProcess>();
  private readonly options = {
    cwd: setting.project,
    env: { ...setting.environment, CS_HOME: mkdtempSync(join(setting.scratch, "state-")) },
  };

  get origin(): string {
    return new URL(this.loginLink).origin;
  }

  /** Takes a free port the first time, and the same one after that. */
  async startGateway() {
    const port = this.loginLink ? new URL(this.loginLink).port : "0";
    const gateway = spawn(setting.guard, ["gateway", "--port", port], {
      ...this.options,
      stdio: ["ignore", "pipe", "inherit"],
    });
    this.gateway = gateway;
    for await (const line of createInterface(gateway.stdout)) {
      const link = /http:\S+\?token=\S+/.exec(line)?.[0];
      if (!link) continue;
      this.loginLink = link;
      return;
    }
    throw new Error("the gateway printed no login link");
  }

  async killGateway() {
    if (this.gateway?.kill("SIGKILL")) await once(this.gateway, "exit");
  }

  async shutDown() {
    for (const child of this.running) child.kill("SIGKILL");
    await this.killGateway();
  }

  /** Whether a new ask would be held. */
  async isWatched(): Promise<boolean> {
    const status = await fetch(`${this.origin}/report/status${new URL(this.loginLink).search}`);
    return (await status.json()).watched;
  }

  /** Runs a program, which must succeed, and returns what it printed. */
  async run([program = "", ...words]: string[], input = ""): Promise<string> {
    const finished = promisify(execFile)(program, words, this.options);
    this.running.add(finished.child);
    // A command that reads no input may have ended already.
    finished.child.stdin?.on("error", () => {}).end(input);
    return (await finished).stdout;
  }

  clawsentry(...words: string[]): Promise<string> {
    return this.run([setting.guard, ...words]);
  }

  /** Sends the hook one of Kimi CLI's events. The answer is empty if the agent may go ahead. */
  hook(hook_event_name: string, members: object = {}): Promise<string> {
    const event = { hook_event_name, session_id: "first", cwd: setting.project, ...members };
    return this.run([setting.guard, "harness", "--framework", "kimi-cli"], JSON.stringify(event));
  }

  /** Has the hook judge a command. Nothing runs it. */
  call(command: string, members: object = {}): Promise<string> {
    return this.hook("PreToolUse", {
      tool_name: "Shell",
      tool_input: { command },
      tool_call_id: randomUUID(),
      ...members,
    });
  }

  /** Makes a file that git has no copy of, and returns a command that would lose it. */
  removalOf(name: string): string {
    const path = join(setting.project, "notes", name);
    mkdirSync(dirname(path), { recursive: true });
    writeFileSync(path, "a day of work\n");
    return `rm notes/${name}`;
  }
}

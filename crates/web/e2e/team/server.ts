import { type ChildProcess, execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { mkdtempSync } from "node:fs";
import { join } from "node:path";
import { createInterface } from "node:readline";
import { setting } from "../setting";

/** The built `king-ai`, with a home and a port of its own. */
export class Server {
  link = "";
  private process?: ChildProcess;
  readonly home = mkdtempSync(join(setting.scratch, "king-ai-"));

  constructor(private readonly verb: "up" | "server") {}

  private get place() {
    return { cwd: setting.project, env: { ...setting.environment, KING_AI_CONFIG_DIR: this.home } };
  }

  get origin(): string {
    return new URL(this.link).origin;
  }

  /** Takes a free port the first time, and the same one after that. */
  async start() {
    const port = this.link ? new URL(this.link).port : "0";
    const started = spawn(setting.turn[0] ?? "", [this.verb, "--port", port], {
      ...this.place,
      stdio: ["ignore", "pipe", "inherit"],
    });
    this.process = started;
    for await (const line of createInterface(started.stdout)) {
      this.link = /http:\S+\?token=\S+/.exec(line)?.[0] ?? this.link;
      if (line.includes("?token=")) return;
    }
    throw new Error("king-ai printed no login link");
  }

  /** A `king-ai` command of the person's. */
  run(...words: string[]) {
    execFileSync(setting.turn[0] ?? "", words, this.place);
  }

  async stop() {
    if (this.process?.kill()) await once(this.process, "exit");
  }

  /** `POST /api/PATH`, by default as the person. */
  async call<Reply>(
    path: string,
    body: object,
    token = new URL(this.link).searchParams.get("token"),
  ): Promise<Reply> {
    const response = await fetch(`${this.origin}/api/${path}`, {
      method: "POST",
      headers: {
        authorization: `Bearer ${token}`,
        "content-type": "application/json",
      },
      body: JSON.stringify(body),
    });
    if (!response.ok) throw new Error(`${path}: ${await response.text()}`);
    return response.json();
  }
}

import type { Schemas } from "../../pages/team/api";
import type { Server } from "./server";

interface Work {
  turns: { run: string; token: string }[];
  orders: { number: number; order: Order }[];
}

type Order =
  | { type: "stop"; run: string }
  | { type: "decide" }
  | { type: "ask"; request: string; question: { type: string } };

const STATUS: Schemas["ComputerStatus"] = {
  host_name: "laptop",
  version: "1.0.0",
  engines: [{ engine: "claude", installed: true }],
  default_engine: "claude",
  workspaces: [{ path: "/projects/shop", is_repository: true }],
  warnings: [],
};

export const NO_SIGNALS: Schemas["Signals"] = {
  is_running: false,
  alerts: [],
  has_more: false,
  sources: [],
  pushes: [],
  push_count: 0,
};

/** A computer whose every word the test chooses, and when it is said. It runs nothing. */
export class Computer {
  /** What it answers to each kind of question. */
  readonly answers: Record<string, object> = { diff: { files: [] }, signals: NO_SIGNALS };
  private readonly running = new Set<string>();
  private readonly given: Work["turns"] = [];
  private onTurn = () => {};

  private constructor(
    private readonly server: Server,
    private readonly token: string,
  ) {}

  static async pair(server: Server, status: Partial<typeof STATUS> = {}): Promise<Computer> {
    const { code } = await server.call<Schemas["PairingOffer"]>("computers/offer", {});
    const paired = await server.call<{ device_token: string }>("computers/pair", {
      code,
      host_name: status.host_name ?? STATUS.host_name,
    });
    const computer = new Computer(server, paired.device_token);
    await computer.call("hello", { status: { ...STATUS, ...status } });
    // It polls until the server stops or revokes it.
    computer.poll().catch(() => {});
    return computer;
  }

  async nextTurn() {
    if (this.given.length === 0) await new Promise<void>((resume) => Object.assign(this, { onTurn: resume }));
    const [{ run, token } = { run: "", token: "" }] = this.given.splice(0, 1);
    let reported = 0;
    const report = async (...events: Schemas["TurnEvent"][]) => {
      await this.call("report", { run, first: reported, events });
      reported += events.length;
    };
    await report({ type: "started", engine: "claude" });
    return {
      report,
      call: (path: string, body: object) => this.server.call(`turn/${path}`, body, token),
      reply: (text: string, data?: unknown) => this.finish(run, { type: "completed", text, data }),
      fail: (failure: Schemas["Failure"]) => this.finish(run, { type: "failed", failure }),
    };
  }

  private call<Reply>(path: string, body: object) {
    return this.server.call<Reply>(`computer/${path}`, body, this.token);
  }

  private finish(run: string, outcome: object) {
    return this.call("finish", { run, outcome });
  }

  private async poll() {
    for (let after = 0; ; ) {
      const { turns, orders } = await this.call<Work>("poll", {
        running: [...this.running],
        after,
        capacity: 50,
      });
      for (const turn of turns) {
        this.running.add(turn.run);
        this.given.push(turn);
        this.onTurn();
      }
      for (const { number, order } of orders) {
        after = number;
        await this.obey(order);
      }
    }
  }

  private async obey(order: Order) {
    if (order.type === "stop") await this.finish(order.run, { type: "stopped" });
    if (order.type !== "ask") return;
    const { type } = order.question;
    await this.call("answer", { request: order.request, answer: { type, value: this.answers[type] } });
  }
}

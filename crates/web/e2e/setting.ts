/** What a Rust test prepares for one spec file: a throw-away home, and the programs to run in it. */
interface Setting {
  chromium: string;
  guard: string;
  project: string;
  /** A folder outside the home, removed with it. */
  scratch: string;
  environment: Record<string, string>;
  /** The command line under test: a turn of a real coding CLI, or `king-ai`. */
  turn: string[];
}

const json = process.env.KINGSENTRY_SETTING;
if (!json) throw new Error("Run the browser tests with `cargo xtask test`.");

export const setting: Setting = JSON.parse(json);

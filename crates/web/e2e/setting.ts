/** What `tests/dashboard` prepares for one spec file: a throw-away home, and the programs to run in it. */
interface Setting {
  chromium: string;
  guard: string;
  project: string;
  /** A folder outside the home, removed with it. */
  scratch: string;
  environment: Record<string, string>;
  /** A command line for one turn of a real coding CLI on the scripted model. */
  turn: string[];
}

const json = process.env.KINGSENTRY_SETTING;
if (!json) throw new Error("Run the browser tests with `cargo test --test dashboard`.");

export const setting: Setting = JSON.parse(json);

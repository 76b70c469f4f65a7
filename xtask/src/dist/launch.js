// Starts one of the programs in this platform's package. Hooks name the program itself, not this file.

const { spawn } = require("node:child_process");
const { constants } = require("node:os");

/** @param {string} message */
function fail(message) {
  console.error(`kingsentry: ${message}`);
  process.exit(1);
}

/** @param {string} program */
module.exports = (program) => {
  const name = `kingsentry-${process.platform}-${process.arch}`;
  let path = "";
  try {
    path = require.resolve(`${name}/bin/${program}`);
  } catch {
    fail(`${name} is not installed. It takes Linux with glibc or macOS, and optional dependencies.`);
  }
  const child = spawn(path, process.argv.slice(2), { stdio: "inherit" });
  process.on("SIGTERM", () => child.kill("SIGTERM"));
  process.on("SIGHUP", () => child.kill("SIGHUP"));
  // A terminal sends Ctrl-C to the program too, which would take a second one for impatience.
  process.on("SIGINT", () => process.stdin.isTTY || child.kill("SIGINT"));
  child.on("error", (error) => fail(`cannot start ${path}: ${error.message}`));
  child.on("exit", (code, signal) => process.exit(signal ? 128 + constants.signals[signal] : code));
};

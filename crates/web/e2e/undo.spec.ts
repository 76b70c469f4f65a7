import { existsSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, goTo, test, watch } from "./fixtures";
import type { Machine } from "./machine";
import { setting } from "./setting";

const inProject = (path: string) => join(setting.project, path);
const read = (path: string) => readFileSync(inProject(path), "utf8");

/** Sends a call that the guard cannot read and its result, and does `work` between them. */
async function unread(machine: Machine, command: string, work: () => void) {
  const call = { tool_name: "Shell", tool_input: { command }, tool_call_id: command };
  await machine.hook("PreToolUse", call);
  work();
  await machine.hook("PostToolUse", { ...call, tool_output: "" });
}

test("a loss raises an alert, shows its diff, and is restored", async ({ page, machine }) => {
  const [note, settings] = [read("notes/todo.md"), read(".env")];
  await machine.hook("UserPromptSubmit", { prompt: "Tidy up" });
  await unread(machine, "generate", () => writeFileSync(inProject("made.js"), "<b>made</b>\n"));
  await unread(machine, "tidy --all", () => {
    rmSync(inProject("notes/todo.md"));
    writeFileSync(inProject(".env"), "");
  });
  await watch(page, machine, "alerts");
  await expect(page.locator(".alert")).toContainText(/\.env, notes\/todo\.md.*clawsentry undo \w{8}/);
  await page.getByRole("link", { name: "Open the session" }).click();

  const changes = page.getByRole("region", { name: "What this changed" });
  await changes.getByText("made.js").click();
  await expect(changes.getByText("+<b>made</b>")).toBeVisible();
  await changes.getByText(".env").click();
  await expect(changes.getByText("holds secrets")).toBeVisible();

  writeFileSync(inProject(".env"), "MINE=1\n");
  const dialog = page.getByRole("dialog");
  await changes.last().getByRole("button", { name: "Restore", exact: true }).click();
  await expect(dialog.getByRole("region", { name: "Will be left alone" })).toContainText(".env");
  await dialog.getByLabel("Also restore what has changed since").check();
  await expect(dialog.getByRole("region", { name: "Will be restored" })).toContainText(".env");
  await dialog.getByRole("button", { name: "Restore" }).click();
  await expect(dialog.getByRole("region", { name: "Restored", exact: true })).toContainText("notes/todo.md");
  await dialog.getByRole("button", { name: "Close" }).click();
  expect([read("notes/todo.md"), read(".env")]).toEqual([note, settings]);
  await expect(changes.getByText("Undone")).toBeVisible();

  await page.getByRole("button", { name: "Undo this turn" }).click();
  await expect(dialog.getByRole("region", { name: "Will be removed" })).toContainText("made.js");
  await dialog.getByRole("button", { name: "Restore" }).click();
  await dialog.getByRole("button", { name: "Close" }).click();
  expect(existsSync(inProject("made.js"))).toBe(false);
});

test("an approval says whether its loss can be undone", async ({ page, machine }) => {
  await machine.call(machine.removalOf("draft.md"));
  await machine.call("git push --force");
  await watch(page, machine, "activity");
  await goTo(page, "Approvals");
  const losses = page.locator(".approval .losses h3");
  await expect(losses).toContainText(["Cannot be undone", "Undo can bring it back"]);
});

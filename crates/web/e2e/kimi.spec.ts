import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { cardFor, expect, test, watch } from "./fixtures";
import { setting } from "./setting";

test("a click lets a real agent's call run, and a refusal stops the next", async ({ page, machine }) => {
  const [note, edited] = [join(setting.project, "notes/todo.md"), join(setting.project, "src/app.js")];
  const edits = readFileSync(edited, "utf8");
  await watch(page, machine);

  const turn = machine.run(setting.turn);

  const removal = cardFor(page, "rm notes/todo.md");
  await expect(removal).toContainText("~/work/shop");
  await expect(removal.getByRole("timer")).toBeVisible();
  expect(existsSync(note)).toBe(true);
  await removal.button("Approve").click();
  await expect.poll(() => existsSync(note)).toBe(false);

  const reset = cardFor(page, "git reset --hard");
  await expect(reset).toContainText("src/app.js");
  await reset.button("Refuse").click();
  await turn;
  expect(readFileSync(edited, "utf8")).toBe(edits);
  await expect(page.getByRole("region", { name: "Stopped" })).toContainText("git reset --hard");
  await expect(page.getByRole("region", { name: "Stopped" })).not.toContainText("rm notes/todo.md");
});

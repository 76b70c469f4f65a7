import { appendFileSync, existsSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { cardFor, expect, setVisibility, test, watch } from "./fixtures";
import { setting } from "./setting";

const inProject = (path: string) => join(setting.project, path);

test("a real agent loses what its card showed, and nothing else", async ({ page, machine }) => {
  await watch(page, machine, "approvals");
  const turn = machine.run(setting.turn);
  const open = page.locator("article:not([data-ending])");

  await test.step("a card with 5,000 losses names the database, and has the rest a click away", async () => {
    await expect(open.getByRole("region").first()).toContainText(/Databases.*data\/dev\.sqlite3/);
    await expect(open).toContainText("4,999 files");
    expect(await open.locator("*").count()).toBeLessThan(200);
    await open.getByRole("button", { name: "Show all 4,999" }).click();
    await expect(open).toContainText("drafts/4998.md");
  });

  await test.step("a file that changes during the hold voids the approval", async () => {
    const code = await open.locator(".terms code").innerText();
    appendFileSync(inProject("data/dev.sqlite3"), "an order");
    await open.getByRole("button", { name: "Approve", exact: true }).click();
    await open.filter({ hasNotText: code }).getByRole("button", { name: "Refuse" }).click();
  });

  await setVisibility(page, "hidden");
  await expect.poll(() => machine.isWatched()).toBe(false);
  const unused = page.getByRole("region", { name: "Approved, not yet used" });
  async function approveAttempt(attempt: number) {
    writeFileSync(inProject(`go-${attempt}`), "");
    await cardFor(page, "rm notes/todo.md").and(open).getByRole("button", { name: "Approve retry" }).click();
    await expect(unused).toContainText(/rm notes\/todo\.md.*Valid until/);
  }

  await test.step("a withdrawn approval admits nothing", async () => {
    await approveAttempt(1);
    await unused.getByRole("button", { name: "Withdraw" }).click();
    await expect(unused).toHaveCount(0);
    await approveAttempt(2);
  });

  await test.step("nor does one whose file has changed", async () => {
    appendFileSync(inProject("notes/todo.md"), "- and more\n");
    await approveAttempt(3);
    expect(existsSync(inProject("notes/todo.md"))).toBe(true);
  });

  writeFileSync(inProject("go-4"), "");
  await turn;
  const left = ["notes/todo.md", "data/dev.sqlite3", "drafts/0.md"].map((path) =>
    existsSync(inProject(path)),
  );
  expect(left).toEqual([false, true, true]);
});

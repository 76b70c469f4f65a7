import { spawnSync } from "node:child_process";
import { setting } from "../setting";
import { Computer } from "./computer";
import { expect, partsOf, test } from "./fixtures";
import type { Server } from "./server";

function host(server: Server, ...words: string[]) {
  const { status, stdout } = spawnSync(setting.turn[0] ?? "", ["host", "--json", ...words], {
    cwd: setting.project,
    env: { ...setting.environment, KING_AI_CONFIG_DIR: server.home },
    encoding: "utf8",
  });
  return { status, json: JSON.parse(stdout).json };
}

test("a command waits for a person, who sees what it would do and admits it once", async ({
  page,
  server,
}) => {
  const rescope = JSON.stringify({ id: 1, acceptance: ["<b>Two</b> tests pass"] });
  const update = () => host(server, "--role", "planner", "workflow", "update", "--input", rescope);
  await page.goto(server.link);
  host(server, "workflow", "create", "--input", '{"title":"Add a greeting"}');

  const held = update();
  expect(held.status).toBe(75);
  await expect(page.getByRole("status").filter({ hasText: "A decision waits for you." })).toBeVisible();
  await expect(page).toHaveTitle(/^\(\d+\)/);
  await partsOf(page).follow("Show");
  const card = page.getByRole("region", { name: "Needs your decision" });
  for (const shown of [held.json.card, "Add a greeting", "<b>Two</b> tests pass", "owner, as planner"]) {
    await expect(card).toContainText(shown);
  }

  await card.getByRole("textbox").fill("Only those two");
  // A card that has just appeared ignores its buttons.
  const approve = card.getByRole("button", { name: "Approve" });
  await expect(approve).toBeEnabled();
  await approve.press("Enter");
  const answered = page.getByRole("region", { name: held.json.card });
  await expect(answered).toContainText("You approved (owner)");
  await expect(answered).toContainText("Only those two");
  expect([update().status, update().status]).toEqual([0, 75]);
  await expect(answered).toContainText("Carried out");

  await answered.getByRole("link", { name: "Open the conversation" }).click();
  await partsOf(page).follow("Tasks");
  await expect(page.locator(".task")).toContainText("Done when: <b>Two</b> tests pass");
});

test("an agent's question shows in its conversation, and the answer wakes it", async ({ page, server }) => {
  const { log, send } = partsOf(page);
  const computer = await Computer.pair(server);
  await server.call("conversations/create", { id: "plan", agents: ["planner"] });
  await page.setViewportSize({ width: 375, height: 700 });
  await page.goto(`${server.link}#/chat?id=plan`);
  await send("Plan the release");
  const turn = await computer.nextTurn();
  const question = { kind: "decision", title: "Ship on Friday?", detail: "x".repeat(200) };
  await turn.call("host/act", { id: "one", action: { type: "create", input: question } });
  await turn.reply("I have asked.");

  const card = log.getByRole("region", { name: "Needs your decision" });
  await expect(card).toContainText("Planner, as planner");
  expect(await card.evaluate((element) => element.getBoundingClientRect().right)).toBeLessThanOrEqual(375);
  await expect(async () => {
    if (await card.isVisible()) await card.getByRole("button", { name: "Refuse" }).press("Enter");
    await expect(log).toContainText("owner refused a decision.", { timeout: 5000 });
  }).toPass();
  await (await computer.nextTurn()).reply("Monday, then.");
  await expect(log).toContainText("Monday, then.");
  await expect(page.getByText("A decision waits for you.")).toBeHidden();
});

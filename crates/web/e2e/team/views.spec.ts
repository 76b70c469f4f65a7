import { appendFileSync, mkdirSync } from "node:fs";
import { join } from "node:path";

import type { Schemas } from "../../pages/team/api";
import { Computer, NO_SIGNALS } from "./computer";
import { expect, fitsAPhone, partsOf, test } from "./fixtures";
import type { Server } from "./server";

test.use({ timezoneId: "America/New_York" });

const MARKUP = '<img src="https://example.com/x" onerror="alert(1)"> **bold**';

async function overview(server: Server) {
  return server.call<Schemas["Overview"]>("overview", {});
}

test("a schedule is previewed, saved, changed and removed", async ({ page, server }) => {
  await Computer.pair(server);
  await page.goto(`${server.link}#/schedules`);
  const { button } = partsOf(page);
  const [dialog, row] = [page.getByRole("dialog"), page.getByRole("list", { name: "Schedules" })];
  const upcoming = dialog.getByRole("status", { name: "Next runs" });
  await expect(page.getByText("Nothing is scheduled")).toBeVisible();

  await button("New schedule").click();
  await dialog.getByLabel("Prompt").fill(MARKUP);
  await expect(dialog.getByLabel("Time zone")).toHaveValue("America/New_York");
  await dialog.getByLabel("Time zone").fill("Mars");
  await expect(upcoming).toContainText("not a time zone");
  await dialog.getByLabel("Time zone").fill("Asia/Shanghai");
  await dialog.getByLabel("Cron expression").fill("0 0 30 2 *");
  await expect(upcoming).toContainText("never comes");
  await button("Save").click();
  await expect(dialog.getByRole("alert")).toContainText("never comes");

  await button("Mondays at 9").click();
  await expect(upcoming.locator("time")).toHaveText(Array(3).fill(/^Mon, .* 09:00 GMT\+8$/));
  await button("Save").click();
  await expect(row).toContainText(MARKUP);
  await expect(row).toContainText(/0 9 \* \* 1 · Asia\/Shanghai.*Next Mon, .* 09:00 GMT\+8/);

  await button("Edit").click();
  await button("Once").click();
  await dialog.getByLabel("Time zone").fill("Europe/Berlin");
  await dialog.getByLabel("Date and time").fill("2099-07-01T09:30");
  await button("Save").click();
  await expect(row).toContainText("Jul 1, 2099, 09:30 GMT+2");
  expect((await overview(server)).agenda).toMatchObject([{ agent: "dev", next_at: "2099-07-01T07:30:00Z" }]);
  await button("Edit").click();
  await expect(dialog.getByLabel("Date and time")).toHaveValue("2099-07-01T09:30");
  await page.keyboard.press("Escape");

  const conversation = (await overview(server)).agenda[0]?.conversation;
  await server.call("conversations/update", { conversation, agents: ["reviewer"] });
  await expect(row).toContainText("Will not run");
  await fitsAPhone(page);

  await button("Remove").click();
  await dialog.getByRole("button", { name: "Remove" }).click();
  await expect(page.getByText("Nothing is scheduled")).toBeVisible();
  expect((await overview(server)).agenda).toEqual([]);
});

test("usage follows a turn, and raising the budget lets it go on", async ({ page, server }) => {
  const computer = await Computer.pair(server, { token_budget: 1000 });
  await page.goto(`${server.link}#/usage`);
  await expect(page.getByText("No tokens were used")).toBeVisible();
  await page.getByRole("combobox", { name: "Agent" }).selectOption("dev");
  const budget = page.getByRole("region", { name: "Budgets today" }).getByRole("listitem");
  await expect(budget).toHaveCount(1);
  await expect(budget).toContainText(/Within budget.*Default of laptop.*0 of 1,000/);

  await server.call("conversations/create", { id: "talk" });
  await server.call("messages/send", { id: "one", conversation: "talk", text: "Work", attachments: [] });
  const turn = await computer.nextTurn();
  await turn.report({ type: "usage", usage: { input_tokens: 700, output_tokens: 100, cached_tokens: 5000 } });
  await expect(budget).toContainText(/Running low.*800 of 1,000/);
  await expect(page.getByRole("cell")).toHaveText(["700", "100", "800", "5,000"]);

  const chart = page.getByRole("slider", { name: "Tokens a day" });
  await expect(chart).toHaveAttribute("aria-valuetext", /: \w+ 800$/);
  await chart.press("ArrowLeft");
  await expect(chart).toHaveAttribute("aria-valuetext", /: \w+ 0$/);
  await expect(page.locator("figcaption b")).toHaveText("0");

  await turn.report({ type: "usage", usage: { input_tokens: 200, output_tokens: 0, cached_tokens: 0 } });
  await expect(budget).toContainText("Stopped");
  await fitsAPhone(page);

  await budget.getByRole("link").click();
  await page.getByLabel("Daily token budget").fill("50000");
  await partsOf(page).button("Save").click();
  await computer.nextTurn();
  await page.goBack();
  await expect(budget).toContainText(/Within budget1,000 of 50,000/);
});

test("a structured reply is checked before it is saved", async ({ page, server }) => {
  const contract = async () =>
    (await overview(server)).agents.find(({ id }) => id === "dev")?.structured_reply;
  await page.goto(`${server.link}#/agents?id=dev`);
  const [schema, save] = [page.getByLabel("JSON Schema"), partsOf(page).button("Save")];
  await page.getByText("Structured reply").click();
  await schema.fill('{ "type": ');
  await expect(page.getByText("This is not JSON")).toBeVisible();

  // What was typed outlasts a reload, and comes into view when it stands in the way.
  await page.reload();
  await save.click();
  await expect(schema).toBeVisible();
  await expect(schema).toHaveValue('{ "type": ');

  const output_schema = {
    type: "object",
    properties: { answer: { type: "string" }, score: { type: "number" } },
  };
  await schema.fill(JSON.stringify(output_schema));
  await page.getByLabel("Body field").selectOption("score");
  await save.click();
  await expect(page.getByRole("alert")).toContainText("its type is string, not number");

  await page.getByLabel("Body field").selectOption("answer");
  await page.getByLabel("Data field").selectOption("score");
  await save.click();
  await expect.poll(contract).toMatchObject({ output_schema, body_field: "answer", data_field: "score" });

  await expect(save).toBeHidden();
  await schema.clear();
  await save.click();
  await expect.poll(contract).toBeNull();
});

test("signals come from the chosen computer, with its sources' health", async ({ page, server }) => {
  await page.goto(`${server.link}#/signals`);
  await expect(page.getByText("No computer is paired")).toBeVisible();

  const at = new Date().toISOString();
  const troubled: Schemas["Signals"] = {
    ...NO_SIGNALS,
    is_running: true,
    sources: [
      { id: "stocks", checked_at: at, problem: "Yahoo answered 429" },
      { id: "panews", checked_at: at, last_ok_at: at },
    ],
    pushes: [{ id: 1, queued_at: at, title: MARKUP, refusal: "chat not found" }],
    push_count: 1,
  };
  await Computer.pair(server);
  await expect(page.getByText("king-ai trade init")).toBeVisible();
  const desk = await Computer.pair(server, { host_name: "desk" });
  desk.answers.signals = troubled;

  await page.getByRole("combobox", { name: "Computer" }).selectOption({ label: "desk" });
  const sources = page.getByRole("region", { name: "Sources" });
  await expect(sources).toContainText(/Watching.*Stocks.*DegradedYahoo answered 429.*PANews.*Healthy/);
  await expect(page.getByText("there may be moves that were not seen")).toBeVisible();
  await expect(page.getByRole("region", { name: "1 message waiting for Telegram" })).toContainText(MARKUP);
  await fitsAPhone(page);

  desk.answers.signals = { ...troubled, is_running: false };
  await expect(page.getByText("The trade daemon is not running")).toBeVisible();
});

test.describe("with a real computer", () => {
  test.use({ verb: "up" });

  test("the alert log is filtered, paged and followed, and its words stay text", async ({ page, server }) => {
    const folder = join(server.home, "trade/alerts");
    let id = 0;
    function raise(rule_id: string, severity: string, title: string) {
      id += 1;
      const alert = {
        format: 1,
        id,
        timestamp: new Date(),
        rule_id,
        rule: rule_id,
        severity,
        title,
        detail: "",
      };
      appendFileSync(join(folder, "alert_log.jsonl"), `${JSON.stringify(alert)}\n`);
    }
    await page.goto(`${server.link}#/signals`);
    await expect(page.getByText("No market is watched yet")).toBeVisible();

    mkdirSync(folder, { recursive: true });
    raise("treasury", "warning", "30-year yield +6 bps");
    for (let count = 0; count < 55; count++) raise("stocks", "info", `GLD +3.${count}%`);
    raise("stocks", "critical", "TSLA -9.10%");
    raise("panews", "info", `${MARKUP} \u202e比特币`);
    const titles = page.getByRole("list", { name: "Alerts" }).locator("strong");
    await expect(titles).toHaveCount(50);
    await expect(titles.first()).toHaveText(`${MARKUP} ‹U+202E›比特币`);
    await partsOf(page).button("Older").click();
    await expect(titles).toHaveCount(8);

    await page.getByRole("combobox", { name: "Severity" }).selectOption("warning");
    await expect(titles).toHaveText(["TSLA -9.10%", "30-year yield +6 bps"]);
    await page.getByRole("combobox", { name: "Rule" }).selectOption("treasury");
    await page.reload();
    await expect(titles).toHaveText(["30-year yield +6 bps"]);
    await page.getByRole("searchbox").fill("tsla");
    await partsOf(page).button("Clear the filters").click();
    await expect(titles).toHaveCount(50);
    await page.getByRole("searchbox").fill("tsla");
    await expect(titles).toHaveText(["TSLA -9.10%"]);
  });
});

test("on a low screen, More leaves the conversations within reach", async ({ page, server }) => {
  await server.call("conversations/create", { id: "shop", title: "Shop" });
  await page.setViewportSize({ width: 667, height: 375 });
  await page.goto(server.link);
  await page.getByText("More", { exact: true }).click();
  const row = page.getByRole("link", { name: "Shop" });
  await row.scrollIntoViewIfNeeded();
  await expect(row).toBeInViewport({ ratio: 1 });
});

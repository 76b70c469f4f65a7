import { expect, goTo, test, watch } from "./fixtures";

test("the feed pages, searches and filters", async ({ page, machine }) => {
  await machine.call("rm -rf ~");
  for (let step = 1; step <= 50; step++) await machine.call(`echo step-${step}.`);
  await watch(page, machine, "activity");
  const rows = page.locator(".entry");
  await expect(rows).toHaveCount(50);

  await page.getByRole("button", { name: "Older" }).click();
  await expect(rows).toHaveText([/rm -rf ~/]);

  await page.keyboard.press("/");
  await page.keyboard.type("STEP-17.");
  await expect(rows).toHaveText([/echo step-17/]);

  await page.getByRole("combobox", { name: "Decision" }).selectOption("Denied");
  await page.getByRole("link", { name: "Clear filters" }).click();
  await page.getByRole("combobox", { name: "Decision" }).selectOption("Denied");
  await expect(rows).toHaveText([/rm -rf ~/]);
});

test("the feed stands still while a row is open", async ({ page, machine }) => {
  await machine.call("echo first");
  await watch(page, machine, "activity");
  await page.getByText("echo first").click();
  await expect(page.getByText("Raw event")).toBeVisible();

  await machine.call("echo second");

  await expect(page.getByRole("button", { name: "Show new events" })).toBeVisible();
  await expect(page.getByText("echo second")).toHaveCount(0);
  await page.getByRole("button", { name: "Show new events" }).click();
  await expect(page.getByText("echo second")).toBeVisible();
});

test("a session's timeline tells what happened, in order", async ({ page, machine }) => {
  await machine.hook("UserPromptSubmit", { prompt: "Fix the cart" });
  await machine.call("npm test");
  await machine.hook("PostToolUse", {
    tool_name: "Shell",
    tool_output: "is_error=False output='3 passed\\n' message=''",
  });
  await machine.hook("SubagentStart", { agent_name: "coder", prompt: "Add a test" });
  await machine.hook("PreCompact", { token_count: 190_001 });
  await machine.hook("Notification", { title: "Build done" });
  await watch(page, machine, "sessions");

  await page.getByRole("link", { name: "Fix the cart" }).click();

  await expect(page.locator(".entry .subject")).toHaveText([
    /Prompt\s*Fix the cart/,
    /npm test/,
    /Result\s*3 passed$/,
    /Subagent started\s*coder: Add a test/,
    /Compacting\s*190,001 tokens/,
    /Notification\s*Build done/,
  ]);
});

test("a denial raises an alert, which can be acknowledged", async ({ page, machine }) => {
  await watch(page, machine);
  await expect(page.getByRole("heading", { level: 1 })).toHaveText("Nothing needs you");

  for (const command of ["rm -rf ~", "rm -rf ~/.ssh", "clawsentry pause 1h"]) await machine.call(command);

  await expect(page.getByRole("heading", { level: 1 })).toHaveText("3 alerts to look at");
  await expect(page.getByRole("region", { name: "Decisions" })).toContainText("Denied 3");
  await expect(page.getByRole("region", { name: "Top rules" })).toContainText("Disarms the guard");
  await goTo(page, "Alerts");
  await page.getByRole("listitem").filter({ hasText: "Disarms" }).getByRole("button").click();
  await expect(page.getByRole("listitem")).toHaveCount(2);
  await page.getByRole("button", { name: "Acknowledge all" }).click();
  await expect(page.getByText("No alerts to look at")).toBeVisible();
});

test("the CLIs that are not installed come last", async ({ page, machine }) => {
  await machine.clawsentry("init", "qwen-code", "--setup");
  await watch(page, machine, "hooks");

  const rows = page.getByRole("main").getByRole("listitem");
  await expect(rows.filter({ hasText: /Qwen Code|Not installed/ }).first()).toContainText("Qwen Code");
});

test("a CLI's hooks show their fix until it is made, and a pause is announced", async ({ page, machine }) => {
  await watch(page, machine, "hooks");
  const row = page.getByRole("listitem").filter({ hasText: "Kimi Code" });
  await expect(row).toContainText("clawsentry init kimi-code --setup");

  await machine.clawsentry("init", "kimi-code", "--setup");
  await machine.clawsentry("pause", "5m");

  await expect(row).toContainText("Guarded");
  await expect(page.getByText("The guard is paused until")).toBeVisible();
});

test("a command can be tried without being recorded", async ({ page, machine }) => {
  await watch(page, machine, "trial");
  await page.getByRole("textbox", { name: "Directory" }).fill("~/work/shop");
  await page.getByRole("textbox", { name: "Command" }).fill("git reset --hard");
  await page.keyboard.press("Enter");

  await expect(page.getByRole("region", { name: "Verdict" })).toContainText(
    /need your approval.*src\/app\.js/s,
  );
  await goTo(page, "Activity");
  await expect(page.getByText("No activity yet")).toBeVisible();
});

test("the language and the theme are remembered", async ({ page, machine }) => {
  await machine.call("git reset --hard");
  await watch(page, machine);
  await page.getByLabel("Theme").selectOption("Dark");
  await page.getByLabel("Language").selectOption("简体中文");

  await page.reload();

  await expect(page.getByRole("article")).toContainText(/未提交的修改.*可以恢复/);
  await expect(page.locator("html")).toHaveAttribute("lang", "zh-CN");
  await expect(page.locator("html")).toHaveCSS("color-scheme", "dark");
});

test("no view is wider than a phone", async ({ page, machine }) => {
  const long = "x".repeat(400);
  await machine.hook("UserPromptSubmit", { prompt: long });
  await machine.call(`git reset --hard # ${long}`);
  await machine.call(`rm -rf ~ # ${long}`);
  await page.setViewportSize({ width: 360, height: 740 });
  await watch(page, machine);

  for (const link of await page.getByRole("navigation", { name: "Views" }).getByRole("link").all()) {
    await link.click();
    await expect(link).toHaveAttribute("aria-current", "page");
    await expect(page.getByText("Loading…")).toHaveCount(0);
    expect(await page.evaluate(() => document.documentElement.scrollWidth)).toBeLessThanOrEqual(360);
  }
});

test("counts and filters say what happened, and search finds what the screen shows", async ({
  page,
  machine,
}) => {
  await machine.call("rm -rf ~ # stopped");
  await machine.clawsentry("pause", "5m");
  await machine.call("rm -rf ~ # paused");
  await watch(page, machine);
  await expect(page.getByText("2 decisions: 0 asked, 1 denied")).toBeVisible();

  await goTo(page, "Activity");
  const rows = page.locator(".entry");
  await page.getByRole("combobox", { name: "Decision" }).selectOption("Allowed");
  await expect(rows).toHaveText([/# paused/]);
  await page.getByRole("combobox", { name: "Decision" }).selectOption("Any decision");
  await page.getByLabel("Project").selectOption("~/work/shop");
  await page.getByRole("searchbox").fill("stopped ~/work/shop wipes 目录");
  await expect(rows).toHaveText([/# stopped/]);
  await page.getByLabel("Day").fill("2020-01-01");
  await expect(rows).toHaveCount(0);
  await page.getByLabel("Day").fill("");

  await rows.locator("summary").first().click();
  await page.getByRole("link", { name: "Open the alert" }).click();
  await expect(page.getByRole("listitem")).toHaveText([/# stopped/]);
  await page.getByRole("searchbox").fill("paused wipes");
  await expect(page.getByRole("listitem")).toHaveText([/# paused/]);
});

test("Back returns to the same page of sessions, which can be searched", async ({ page, machine }) => {
  for (let number = 0; number <= 50; number++) {
    await machine.hook("UserPromptSubmit", { prompt: `Task ${number}.`, session_id: `s${number}` });
  }
  await watch(page, machine, "sessions");
  await page.getByRole("button", { name: "Older" }).click();
  await page.getByRole("link", { name: "Task 0." }).click();
  await page.getByRole("main").getByRole("link", { name: "Sessions" }).click();
  await expect(page.locator("a.item")).toHaveText([/Task 0\./]);

  await page.getByRole("searchbox").fill("~/work/shop 17. TASK");
  await expect(page.locator("a.item")).toHaveText([/Task 17\./]);
});

import type { Page } from "@playwright/test";
import type { Schemas } from "../../pages/team/api";
import { Computer } from "./computer";
import { expect, fitsAPhone, partsOf, test } from "./fixtures";
import type { Server } from "./server";

const conversation = "talk";

async function open(page: Page, server: Server, settings: object = {}) {
  await server.call("conversations/create", { id: conversation, title: "Talk", ...settings });
  await page.goto(`${server.link}#/chat?id=${conversation}`);
  const dialog = page.getByRole("dialog").last();
  return {
    ...partsOf(page),
    dialog,
    confirm: (name: string) => dialog.getByRole("button", { name, exact: true }).click(),
  };
}

const overview = (server: Server) => server.call<Schemas["Overview"]>("overview", {});

async function changeDev(server: Server, change: Partial<Schemas["Agent"]>) {
  const dev = (await overview(server)).agents.find(({ id }) => id === "dev");
  await server.call("agents/save", { agent: { ...dev, ...change } });
}

test("a person's text stays as typed, loses only its secrets, and can be deleted", async ({
  page,
  server,
}) => {
  const computer = await Computer.pair(server);
  const { log, send, field, button, confirm } = await open(page, server);
  const typed = "See __init__.py and src/**/*.ts\n    indented";
  await send(typed);
  await expect(log.locator("article .typed")).toHaveJSProperty("innerText", typed);
  await computer.nextTurn();

  await send(`Use ghp_${"aB3dE6gH9".repeat(4)}`);
  await expect(log).toContainText(/Use \[redacted\].*A secret was taken out \(GitHub token\)/);
  await button("Stop").click();
  await expect(log).toContainText("Stopped before any agent read it");
  await button("Edit and resend").click();
  await expect(field).toHaveValue("Use [redacted]");
  await fitsAPhone(page);

  await button("Delete message").first().click();
  await confirm("Delete message");
  await expect(log.locator("article").first()).toHaveText("owner deleted a message.");
  await button("Conversation settings").click();
  await button("Delete conversation").click();
  await confirm("Delete conversation");
  await expect(page.getByText("What shall we work on?")).toBeVisible();
  expect((await overview(server)).conversations.map(({ id }) => id)).not.toContain(conversation);
});

test("whatever waits says for what", async ({ page, server }) => {
  const computer = await Computer.pair(server);
  await changeDev(server, { disabled: true });
  const schedule = { type: "once", at: "2099-01-01T00:00:00Z" };
  const { log, send } = await open(page, server);
  await server.call("agenda/save", { id: "later", conversation, prompt: "Look", schedule });
  await send("Hello");
  await expect(log).toContainText("Developer is paused.");
  await expect(log.locator(".spinner")).toHaveCount(0);
  await changeDev(server, { disabled: false, token_budget: 0 });
  await expect(log).toContainText("Developer has used today's tokens");

  await page.goto(`${server.origin}/#/schedules`);
  await expect(page.getByRole("listitem")).toContainText(/shop on laptop.*Will not run.*today's tokens/);
  await changeDev(server, { token_budget: null });
  await expect(page.getByRole("listitem")).toContainText("Next");
  await computer.nextTurn();
  await server.call("conversations/create", { id: "other", agents: ["reviewer"] });
  await page.goto(`${server.origin}/#/chat?id=other`);
  await send("Me too");
  await expect(log).toContainText("Another conversation is working in the same folder.");
});

test("a pause says when it ends, and a fall-back engine or a click ends it sooner", async ({
  page,
  server,
}) => {
  const computer = await Computer.pair(server, { backoff_ms: 3_600_000 });
  const { log, send, button } = await open(page, server);
  const limited: Schemas["Failure"] = { category: "rate_limit", summary: "It is rate-limited.", actions: [] };
  await send("Hello");
  await (await computer.nextTurn()).fail(limited);
  await expect(log).toContainText(/The work resumes at .*\d:\d\d/);
  await button("Try now").click();
  await (await computer.nextTurn()).fail(limited);

  await page.goto(`${server.origin}/#/agents?id=dev`);
  await page.getByLabel("Conversations at once").fill("2");
  await page.getByLabel("Fall-back engine").selectOption("codex");
  await button("Save").first().click();
  await computer.nextTurn();
  const { agents } = await server.call<Schemas["Overview"]>("overview", {});
  expect(agents.find(({ id }) => id === "dev")).toMatchObject({
    max_conversations: 2,
    fallback_engine: "codex",
  });
});

test("a conversation's set-up command is corrected, and it leaves a revoked computer", async ({
  page,
  server,
}) => {
  await Computer.pair(server);
  const second = await Computer.pair(server);
  const { send, follow, button, dialog, confirm } = await open(page, server, {
    isolation: "worktree",
    setup_command: "nmp ci",
  });
  await follow("Computers");
  await expect(page.getByRole("main").getByRole("heading", { level: 2 })).toHaveText(["laptop", "laptop-2"]);
  await button("Pair a computer").click();
  await expect(page.getByText("No other machine can reach this server")).toBeVisible();
  await button("Rename").last().click();
  await dialog.getByLabel("Name").fill("attic");
  await confirm("Save");
  await button("Revoke").first().click();
  await confirm("Revoke");
  await button("Remove").click();
  await confirm("Remove");
  await expect(page.getByRole("region", { name: "laptop" })).toHaveCount(0);

  await page.goBack();
  await expect(page.getByText("This conversation has no computer")).toBeVisible();
  await send("Hello");
  await button("Conversation settings").click();
  await dialog.getByLabel("Workspace").selectOption({ label: "/projects/shop on attic" });
  await dialog.getByLabel("Set-up command").fill("npm ci");
  await confirm("Save");
  await second.nextTurn();
  const moved = (await overview(server)).conversations.find(({ id }) => id === conversation);
  expect(moved?.place).toMatchObject({ isolation: "worktree", setup_command: "npm ci" });
});

test("edits that cross are shown, and an agent is renamed and removed", async ({ page, server }) => {
  const { button, dialog, confirm } = await open(page, server);
  await page.goto(`${server.origin}/#/agents?id=dev`);
  const instructions = async () =>
    (await overview(server)).agents.find(({ id }) => id === "dev")?.instructions;
  await page.getByLabel("Instructions").fill("Mine");
  await changeDev(server, { instructions: "Theirs" });
  await expect(page.getByRole("alert")).toContainText("Theirs");
  await page.getByLabel("Name").press("Enter");
  expect(await instructions()).toBe("Theirs");
  await button("Keep my edits").click();
  await button("Save").click();
  await expect.poll(instructions).toBe("Mine");

  await button("Change the handle").click();
  await dialog.getByLabel("Handle").fill("coder");
  await confirm("Save");
  await expect(page.getByRole("heading", { name: "Settings of @coder" })).toBeVisible();

  const schedule = { type: "once", at: "2099-01-01T00:00:00Z" };
  await server.call("agenda/save", { id: "later", conversation, prompt: "Look", schedule });
  await page.goto(`${server.origin}/#/schedules`);
  await button("Edit").click();
  await server.call("agenda/remove", { id: "later" });
  await confirm("Save");
  await expect(dialog.getByRole("alert")).toContainText("has been removed");
  await confirm("Cancel");

  await page.goto(`${server.origin}/#/agents?id=coder`);
  await button("Remove agent").click();
  await confirm("Remove agent");
  await expect(page.getByRole("navigation", { name: "Agents" }).getByRole("link")).toHaveCount(3);
  await page.goto(`${server.origin}/#/chat?id=${conversation}`);
  await expect(page.getByText("has no agent left")).toBeVisible();
});

test("tasks are edited and deleted, and a failed one is not among the done", async ({ page, server }) => {
  const { follow, button, dialog, confirm } = await open(page, server);
  await server.call("tasks/create", { conversation, task: { id: "a", title: "Frist" } });
  await server.call("tasks/create", { conversation, task: { id: "b", title: "Second", after: [1] } });
  await server.call("tasks/change", { conversation, change: { id: "c", task: 1, step: { type: "fail" } } });
  await follow("Tasks");
  const column = (name: string) => page.getByRole("region", { name });
  await expect(column("Done").getByRole("article")).toHaveCount(0);
  await expect(column("To do")).toContainText("#1 has failed");

  await button("Edit").last().click();
  await dialog.getByLabel("Title").fill("First");
  await confirm("Save");
  await expect(column("Failed")).toContainText("First");
  await fitsAPhone(page);
  await button("Edit").last().click();
  await button("Delete task").click();
  await confirm("Delete task");
  await expect(page.getByRole("article")).toHaveText([/^#2 SecondNobody/]);
});

test("a search finds titles, and says when there is more", async ({ page, server }) => {
  const { button } = await open(page, server, { title: "Checkout" });
  for (let id = 1; id <= 52; id++)
    await server.call("messages/send", { id: `${id}`, conversation, text: "calculateTotalPrice" });
  await page.goto(`${server.origin}/#/search?q=TotalPrice`);
  await expect(page.getByText("These are the first 50")).toBeVisible();
  await button("Show more").click();
  await expect(page.locator(".hit")).toHaveCount(52);
  await page.getByRole("searchbox").fill("checkout");
  await expect(page.locator(".hit")).toHaveText([/Conversation title.*Checkout/]);
});

import type { Page } from "@playwright/test";
import type { Schemas } from "../../pages/team/api";
import { Computer } from "./computer";
import { expect, partsOf, test } from "./fixtures";
import type { Server } from "./server";

const ASK: Schemas["Ask"] = {
  code: "K7M2PQ",
  tool: "bash",
  input: "git reset --hard",
  directory: "/projects/shop",
  reason: "`git reset --hard` would discard the edits in 3 files.",
  rules: ["git.discard"],
  held_until: "2099-01-01T00:00:00Z",
  expires_at: "2099-01-01T00:00:00Z",
  can_always_allow: false,
};

function judged(input: string, more: Partial<Schemas["Ruling"]> = {}): Schemas["TurnEvent"] {
  return {
    type: "judged",
    ruling: { call: input, tool: "bash", input, verdict: "allowed", rules: [], ...more },
  };
}

async function turnIn(server: Server, computer: Computer, settings: Schemas["CreateConversation"]) {
  await server.call("conversations/create", settings);
  const message = { id: settings.id, conversation: settings.id, text: "Tidy up", attachments: [] };
  await server.call("messages/send", message);
  return computer.nextTurn();
}

const storageOf = (page: Page) => page.evaluate(() => JSON.stringify(localStorage));

test("an invited person writes and approves in their own name, until the owner revokes them", async ({
  page,
  browser,
  server,
}) => {
  const turn = await turnIn(server, await Computer.pair(server), { id: "shop", agents: ["dev"] });
  const { button, log } = partsOf(page);
  await page.goto(`${server.link}#/people`);
  await button("Invite").click();
  await page.getByLabel("Name").fill("OWNER");
  await page.getByLabel("Name").press("Enter");
  await expect(page.getByRole("alert")).toContainText("has a login already");
  await page.getByLabel("Name").fill("<b>李梅</b>");
  await button("Make a link").click();
  const link = await page.locator(".to-copy code").innerText();
  await page.reload();
  await expect(page.getByRole("listitem")).toHaveText([/owner.*Owner.*Log out/, /<b>李梅<\/b>.*Member/]);
  await expect(page.locator(".to-copy")).toHaveCount(0);

  const theirs = await browser.newPage();
  const guest = partsOf(theirs);
  await theirs.goto(`${link}#/people`);
  await expect(theirs.getByText("Only the owner can invite")).toBeVisible();
  await expect(theirs.getByRole("button", { name: /Invite|Renew|Revoke/ })).toHaveCount(0);
  await theirs.goto(`${server.origin}/#/chat?id=shop`);
  await guest.send("Go ahead");
  await turn.report({ type: "approval_asked", ask: ASK });
  await expect(async () => {
    await theirs.locator(".approval .primary").click({ timeout: 5000 });
    await expect(guest.log.locator(".answered")).toContainText("You approved", { timeout: 5000 });
  }).toPass();
  await turn.report(judged(ASK.input, { verdict: "approved", code: ASK.code }));

  await page.goto(`${server.origin}/#/chat?id=shop`);
  await expect(log.locator(".from-person").last()).toContainText(/Go ahead.*<b>李梅<\/b>/);
  await expect(log.locator(".answered")).toContainText("<b>李梅</b> approved");
  await page.goto(`${server.origin}/#/verdicts`);
  await expect(page.getByRole("article")).toHaveText([/Approved.*git reset --hard.*<b>李梅<\/b> approved/]);

  await guest.field.fill("a private draft");
  await page.goto(`${server.origin}/#/people`);
  await button("Revoke").click();
  await page.getByRole("dialog").getByRole("button", { name: "Revoke" }).click();
  await expect(theirs.getByRole("heading", { name: "Log in" })).toBeVisible();
  await expect(page.getByRole("listitem").last()).toContainText("Revoked");
  expect(await storageOf(theirs)).not.toContain("a private draft");

  await button("Renew").click();
  await page.getByRole("dialog").getByRole("button", { name: "Renew" }).click();
  await theirs.goto(`${await page.locator(".to-copy code").innerText()}#/chat?id=shop`);
  await expect(guest.log).toContainText("was stopped, because the login");
  await guest.field.fill("another draft");
  expect(await storageOf(theirs)).toContain("another draft");
  await theirs.goto(`${server.origin}/#/people`);
  await guest.button("Log out").click();
  await theirs.getByRole("dialog").getByRole("button", { name: "Log out" }).click();
  await expect(theirs.getByRole("heading", { name: "Log in" })).toBeVisible();
  expect(await storageOf(theirs)).not.toContain("another draft");
});

test("drafts and unsent messages wait for the person who wrote them", async ({ page, context, server }) => {
  await server.call("conversations/create", { id: "shop" });
  const { link } = await server.call<Schemas["Invitation"]>("people/invite", { name: "Mei" });
  const stored = async () =>
    (await server.call<Schemas["Timeline"]>("messages/list", { conversation: "shop" })).messages.map(
      ({ author, text }) => `${author.type === "person" && author.name}: ${text}`,
    );
  const { field, log, send } = partsOf(page);
  const owner = `Bearer ${new URL(server.link).searchParams.get("token")}`;
  await page.route("**/api/messages/send", (route) =>
    route.request().headers().authorization === owner ? route.abort() : route.continue(),
  );
  await page.goto(`${server.link}#/chat?id=shop`);
  await send("unsent");
  await expect(log.locator(".unsent")).toBeVisible();
  await field.fill("a draft");

  // The first tab follows the login, while it is still trying to send.
  const other = await context.newPage();
  await other.goto(link);
  await expect(field).toBeEmpty();
  await expect(log).not.toContainText("unsent");
  await send("hello");
  await expect.poll(stored).toEqual(["Mei: hello"]);
  await field.fill("her draft");

  await page.unrouteAll({ behavior: "wait" });
  await other.goto(server.link);
  await expect(field).toHaveValue("a draft");
  await expect.poll(stored).toEqual(["Mei: hello", "owner: unsent"]);
  await page.goto(`${link}#/chat?id=shop`);
  await expect(field).toHaveValue("her draft");
});

test("verdicts from two computers are searched, filtered and paged", async ({ page, server }) => {
  const first = await turnIn(server, await Computer.pair(server), {
    id: "a",
    title: "Shop",
    agents: ["dev"],
  });
  const other = await Computer.pair(server, { host_name: "builder" });
  const { computers } = await server.call<Schemas["Overview"]>("overview", {});
  const computer = computers.find(({ status }) => status.host_name === "builder")?.id;
  const second = await turnIn(server, other, { id: "b", title: "Plan", agents: ["planner"], computer });
  const [rows, field, { button }] = [page.getByRole("article"), page.getByRole("searchbox"), partsOf(page)];
  const choose = (name: string, label: string) =>
    page.getByRole("combobox", { name }).selectOption({ label });
  await page.goto(`${server.link}#/verdicts`);
  await expect(page.getByText("No verdicts yet")).toBeVisible();

  const denial = {
    verdict: "denied" as const,
    reason: "It would lose <i>work</i>.",
    rules: ["files.outside"],
  };
  await first.report(judged("rm -rf ~/文档/季度报告", denial));
  await second.report(...Array.from({ length: 55 }, (_, number) => judged(`echo ${number}`)));
  await second.reply("Counted.");
  await expect(rows).toHaveCount(50);
  await button("Older").click();
  await expect(rows).toHaveCount(6);

  for (const words of ["季度", "FILES.outside", "lose -rf"]) {
    await field.fill("nothing like it");
    await expect(page.getByText("No verdict matches")).toBeVisible();
    await field.fill(words);
    await expect(rows).toHaveText([/Denied.*季度报告.*<i>work<\/i>.*laptop/]);
  }
  await field.clear();
  for (const [name, one, any] of [
    ["Verdict", "Denied", "Any verdict"],
    ["Computer", "laptop", "Any computer"],
    ["Agent", "Developer", "Any agent"],
  ] as const) {
    await expect(rows).toHaveCount(50);
    await choose(name, one);
    await expect(rows).toHaveCount(1);
    await choose(name, any);
  }
  await choose("Time", "Between…");
  await page.getByLabel("To", { exact: true }).fill("2001-01-01T00:00");
  await expect(page.getByText("No verdict matches")).toBeVisible();
  await choose("Time", "Last hour");
  await field.fill("rm");
  await page.reload();
  await expect(rows).toHaveCount(1);

  await page.setViewportSize({ width: 360, height: 700 });
  expect(await page.locator(".scroller").evaluate((it) => it.scrollWidth - it.clientWidth)).toBe(0);
  await rows.getByRole("link", { name: "Shop" }).click();
  await expect(page).toHaveURL(/#\/chat\?id=a/);
  await expect(page.getByRole("log")).toContainText("Tidy up");
});

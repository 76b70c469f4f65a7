import type { Page } from "@playwright/test";
import type { Schemas } from "../../pages/team/api";
import { Computer } from "./computer";
import { expect, partsOf, test } from "./fixtures";
import type { Server } from "./server";

const conversation = "talk";

async function open(page: Page, server: Server, settings: object = {}) {
  await server.call("conversations/create", { id: conversation, title: "Talk", ...settings });
  await page.goto(`${server.link}#/chat?id=${conversation}`);
  return partsOf(page);
}

async function storedTexts(server: Server) {
  const { messages } = await server.call<Schemas["Timeline"]>("messages/list", { conversation });
  return messages.map(({ text }) => text);
}

test("a reply streams in, and goes on after a reload", async ({ page, server }) => {
  const computer = await Computer.pair(server);
  const { log, send, field, button } = await open(page, server);
  await send("Explain");
  const turn = await computer.nextTurn();
  await turn.report({ type: "text", delta: "First half, " });
  await expect(log.locator(".reply")).toHaveText("First half,");

  await field.fill("not yet sent");
  await page.reload();
  await expect(field).toHaveValue("not yet sent");
  await turn.report({ type: "text", delta: "second half.\n```rust\nfn main" });
  await expect(log.locator(".reply p")).toHaveText("First half, second half.");
  await expect(log.locator(".hljs-keyword")).toHaveText("fn");

  await button("Stop").click();
  await expect(log.locator(".run > summary")).toContainText("Stopped");
});

test("the view follows a reply until the person scrolls up", async ({ page, server }) => {
  const computer = await Computer.pair(server);
  const { log, send, field, button } = await open(page, server);
  const filler = "More.\n\n".repeat(40);
  await send("Explain");
  const turn = await computer.nextTurn();
  await turn.call("say", { id: "early", text: `${filler}**注意：**这里` });
  await expect(log.getByText("注意：", { exact: true })).toBeInViewport();
  await field.pressSequentially("a long draft ".repeat(20));
  await turn.report({ type: "text", delta: `${filler}Middle.\n\n` });
  await expect(log.getByText("Middle.")).toBeInViewport();

  await log.evaluate((scroller) => scroller.scrollTo(0, 0));
  await turn.reply(`${filler}End.`);
  await expect(log.getByText("End.")).toBeAttached();
  await expect(log.getByText("Explain")).toBeInViewport();
  await button("Go to the latest message").click();
  await expect(log.getByText("End.")).toBeInViewport();
});

test("unsent messages outlast a reload and a restart, and arrive once", async ({ page, server }) => {
  const { log, send } = await open(page, server);
  // The server gets the first message, but the page never hears so.
  await page.route("**/api/messages/send", (route) =>
    route
      .fetch()
      .then(() => route.abort())
      .catch(() => {}),
  );
  await send("one");
  await send("two");
  await expect.poll(() => storedTexts(server)).toEqual(["one"]);
  await page.reload();
  await expect(log.locator(".unsent")).toContainText("two");
  await page.unrouteAll({ behavior: "wait" });
  await expect.poll(() => storedTexts(server)).toEqual(["one", "two"]);

  await server.stop();
  await expect(page.getByText("Reconnecting")).toBeVisible();
  await send("three");
  await server.start();
  await expect.poll(() => storedTexts(server)).toEqual(["one", "two", "three"]);
  await server.call("messages/send", { id: "other", conversation, text: "four" });
  await expect(log.locator(".typed")).toHaveText(["one", "two", "three", "four"]);
});

test("Enter in a composition does not send, and Enter in the list of mentions chooses", async ({
  page,
  server,
}) => {
  const { field } = await open(page, server, { agents: ["dev", "reviewer"] });
  await field.pressSequentially("@rev");
  await field.press("Enter");
  const input = await page.context().newCDPSession(page);
  await input.send("Input.imeSetComposition", { text: "nihao", selectionStart: 5, selectionEnd: 5 });
  await input.send("Input.dispatchKeyEvent", { type: "rawKeyDown", key: "Enter", windowsVirtualKeyCode: 13 });
  await input.send("Input.insertText", { text: "你好" });
  // Safari's order: the composition has ended when its Enter arrives.
  await input.send("Input.dispatchKeyEvent", {
    type: "rawKeyDown",
    key: "Enter",
    windowsVirtualKeyCode: 229,
  });
  await expect(field).toHaveValue("@reviewer 你好");

  await field.press("Enter");
  await expect.poll(() => storedTexts(server)).toEqual(["@reviewer 你好"]);
  await page.getByLabel("Language").selectOption("zh-CN");
  await expect(page.getByRole("button", { name: "发送" })).toBeVisible();
});

test("model output and file names are inert", async ({ page, server }) => {
  const markup = '<img src=x onerror="alert(1)">';
  const computer = await Computer.pair(server);
  computer.answers.diff = {
    files: [
      {
        path: `${markup}\u202etxt.sh`,
        change: "added",
        additions: 1,
        deletions: 0,
        patch: `@@ -0,0 +1 @@\n+${markup}\n`,
      },
    ],
  };
  const { log, send, follow } = await open(page, server);
  await send("Hello");
  const turn = await computer.nextTurn();
  await turn.report({ type: "tool_call", call: "1", tool: "Bash", input: `echo ${markup}\u001b[2K` });
  await expect(log.locator(".step")).toContainText(`echo ${markup}ESC[2K`);
  for (const [id, text] of [">".repeat(50_000), "*a _b [c](".repeat(20_000)].entries())
    await turn.call("say", { id: `${id}`, text });
  await turn.reply(
    [
      markup,
      "<script>alert(1)</script>",
      "[run](javascript:alert(1)) [here](/api/x) [safe](https://example.com/)",
      "![picture](https://example.com/a.png)",
    ].join("\n\n"),
  );

  await expect(log).toContainText("<script>alert(1)</script>");
  await expect(log.getByRole("link")).toHaveText(["safe", "picture"]);
  await expect(page.locator("main").locator("img, script")).toHaveCount(0);
  await follow("Changes");
  await expect(page.locator(".file")).toContainText(`${markup}U+202Etxt.sh`);
  await expect(page.locator("main img")).toHaveCount(0);
});

test("files are pasted, dropped or chosen, and bad ones are refused by name", async ({ page, server }) => {
  const { log, field, button } = await open(page, server);
  await field.evaluate((target) => {
    const holding = (name: string, content: BlobPart) => {
      const transfer = new DataTransfer();
      transfer.items.add(new File([content], name));
      return transfer;
    };
    target.dispatchEvent(
      new ClipboardEvent("paste", { bubbles: true, clipboardData: holding("<b>pasted.txt", "a") }),
    );
    for (const dataTransfer of [
      holding("huge.log", new Uint8Array((25 << 20) + 1)),
      holding("tool.exe", "MZ\0"),
    ]) {
      target.dispatchEvent(new DragEvent("drop", { bubbles: true, dataTransfer }));
    }
  });
  const buffer = await page.screenshot({ clip: { x: 0, y: 0, width: 40, height: 40 } });
  await page.locator("[type=file]").setInputFiles({ name: "shot.png", mimeType: "image/png", buffer });
  await expect(page.getByRole("alert")).toHaveText([/huge\.log.*25 MiB/, /tool\.exe.*only text/]);
  await expect(page.locator(".chip:not([aria-busy])")).toHaveCount(2);

  await page.reload();
  await button("Send").click();
  await expect(log.getByRole("img", { name: "shot.png" })).toHaveJSProperty("naturalWidth", 40);
  const download = page.waitForEvent("download");
  await log.locator("article").getByRole("button", { name: "<b>pasted.txt" }).click();
  expect((await download).suggestedFilename()).toContain("pasted.txt");
});

test("a long conversation opens at its end, loads on scroll, and is reached by search", async ({
  page,
  server,
}) => {
  await server.call("conversations/create", { id: conversation });
  for (let number = 1; number <= 220; number++) {
    await server.call("messages/send", {
      id: `m${number}`,
      conversation,
      text: number === 40 ? "翠鸟在河边" : `Line ${number}.`,
    });
  }
  const { log, follow, button } = partsOf(page);
  await page.goto(server.link);
  await page.getByRole("link", { name: "99+ unread" }).click();
  await expect(log.getByText("Line 220.")).toBeInViewport();
  await expect(log.locator("article")).toHaveCount(50);
  await expect(page.getByRole("link", { name: "unread" })).toHaveCount(0);

  await log.evaluate((scroller) => scroller.scrollTo(0, 0));
  await expect(log.locator("article")).toHaveCount(100);
  await expect(log.getByText("Line 171.")).toBeInViewport();

  await follow("Search");
  await page.getByRole("searchbox").fill("翠鸟");
  await page.getByRole("link", { name: "翠鸟在河边" }).click();
  await expect(log.getByText("翠鸟在河边")).toBeInViewport();
  await log.evaluate((scroller) => scroller.scrollTo(0, scroller.scrollHeight));
  await expect(log.getByText("Line 100.")).toBeAttached();
  await button("Go to the latest message").click();
  await expect(log.getByText("Line 220.")).toBeInViewport();
});

test("a failure gives advice and a retry, and a refused merge its reason", async ({ page, server }) => {
  const computer = await Computer.pair(server);
  computer.answers.diff = {
    branch: "work",
    target: "main",
    files: [{ path: "a.png", change: "added", additions: 0, deletions: 0 }],
  };
  computer.answers.merge = { type: "refused", reason: "your edits are in the way", files: ["a.png"] };
  const { log, send, follow, button } = await open(page, server, { isolation: "worktree" });
  await send("Hello");
  await (await computer.nextTurn()).fail({
    category: "auth",
    summary: "It is not logged in.",
    actions: ["Log in."],
  });
  await expect(log).toContainText("Log in.");
  await button("Try again").click();
  await (await computer.nextTurn()).reply("Back again.");
  await expect(log).toContainText("Back again.");

  await follow("Changes");
  await button("Merge").click();
  await expect(page.getByRole("alert")).toHaveText(/Your edits are in the way.*a\.png/);

  computer.answers.diff = {
    branch: "work",
    target: "main",
    files: [{ path: ".npmrc", change: "modified", additions: 1, deletions: 1, is_secret: true }],
    left_out: [{ path: "server.key", reason: "secret" }],
    obstacle: { type: "conflict", into: "main", files: ["src/app.js"] },
  };
  await button("Refresh").click();
  await expect(page.getByRole("alert")).toHaveText(/conflicts with main.*src\/app\.js/);
  await expect(page.getByRole("main")).toContainText("server.key holds a secret");
  await expect(page.getByRole("main")).toContainText("its contents are not shown");
  await expect(button("Merge")).toBeDisabled();
});

test("tasks, agents and computers are managed from the page", async ({ page, server }) => {
  await Computer.pair(server);
  const { follow, button } = await open(page, server);
  const dialog = page.getByRole("dialog");
  await follow("Tasks");
  await button("Add task").click();
  await dialog.getByLabel("Title").fill("Write the notes");
  await dialog.getByLabel("Owner").selectOption("dev");
  await dialog.getByLabel("Title").press("Enter");
  await button("Move…").click();
  await dialog.getByLabel("Step").selectOption("done");
  await button("Mark as done").click();
  await expect(page.getByRole("region", { name: "Done" })).toContainText("Write the notes");

  await page.goto(`${server.origin}/#/agents?id=dev`);
  await page.getByLabel("Reasoning effort").fill("high");
  await expect(page.getByText("Claude Code ignores the reasoning effort")).toBeVisible();
  await page.getByRole("textbox", { name: "Memory" }).fill("Likes tea.");
  await page.reload();
  for (const name of ["Settings of @dev", "Memory"]) {
    await page.getByRole("region", { name }).getByRole("button", { name: "Save", exact: true }).click();
  }
  await expect(button("Saved")).toHaveCount(2);
  await page.reload();
  await expect(page.getByLabel("Reasoning effort")).toHaveValue("high");
  await expect(page.getByRole("textbox", { name: "Memory" })).toHaveValue("Likes tea.");

  await follow("Computers");
  await button("Pair a computer").click();
  await expect(page.getByText("king-ai agent computer --pair 'king-ai://pair?")).toBeVisible();
  await button("Revoke").click();
  await dialog.getByRole("button", { name: "Revoke" }).click();
  await expect(page.getByRole("region", { name: "laptop" })).toContainText("Revoked");
});

test("a computer that has not listed its engines yet is not said to have none", async ({ page, server }) => {
  await Computer.pair(server, { engines: [] });
  const { log, send } = await open(page, server);
  await send("Hello");
  await expect(log).toContainText("Hello");
  await expect(page.getByText("No coding CLI is installed")).toBeHidden();
  await page.getByRole("link", { name: "Computers" }).first().click();
  await expect(page.getByRole("region", { name: "laptop" })).toContainText("Workspaces");
  await expect(page.getByText("No coding CLI is installed")).toBeHidden();
});

test.describe("with no engine", () => {
  test.use({ verb: "up" });

  test("the page says what to install", async ({ page, server }) => {
    await page.goto(server.link);
    await expect(page.getByRole("region", { name: "No coding CLI is installed" })).toContainText(
      "npm install",
    );
    expect(page.url()).not.toContain("token");
  });
});

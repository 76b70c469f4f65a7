import type { Schemas } from "../../pages/team/api";
import { Computer } from "./computer";
import { expect, partsOf, test } from "./fixtures";

test("a page without the focus announces each thing once, and takes an answered card back", async ({
  page,
  server,
}) => {
  await page.addInitScript(() => {
    const note = (text: string) => {
      document.body.dataset.notified = `${document.body.dataset.notified ?? ""}${text}; `;
    };
    class Recorder {
      static permission = "default";
      static requestPermission = async () => "granted";
      constructor(title: string, { body }: NotificationOptions) {
        note(`${title}: ${body}`);
      }
      close() {
        note("closed");
      }
    }
    Object.assign(window, { Notification: Recorder });
  });
  const computer = await Computer.pair(server);
  await server.call("conversations/create", { id: "talk", title: "Talk" });
  await page.goto(`${server.link}#/chat?id=talk`);
  const { log, send, button } = partsOf(page);
  await button("Turn on notifications").click();
  await expect(button("Turn on notifications")).toBeHidden();
  await send("Hello");
  await (await computer.nextTurn()).reply("Seen with the focus");
  await expect(log).toContainText("Seen with the focus");
  await expect(button("Stop")).toBeHidden();

  await send("Clean up");
  await page.evaluate(() => Object.assign(document, { hasFocus: () => false }));
  const turn = await computer.nextTurn();
  const later = new Date(Date.now() + 3_600_000).toISOString();
  const ask = {
    code: "K7M2PQ",
    tool: "bash",
    input: "git reset --hard",
    directory: "/projects/shop",
    reason: "It would discard edits.",
    rules: [],
    held_until: later,
    expires_at: later,
    can_always_allow: false,
  };
  await turn.report({ type: "approval_asked", ask }, { type: "approval_asked", ask });
  const { open_cards } = await server.call<Schemas["Overview"]>("overview", {});
  await server.call("cards/settle", { card: open_cards[0]?.id, decision: "refuse" });
  await turn.report({ type: "tool_result", call: "1", output: "", is_error: true, verdict: "denied" });
  await turn.reply("Done");

  await expect(page.locator("body")).toHaveAttribute(
    "data-notified",
    "Approval needed: Talk; closed; A call was denied: Talk; Work is finished: Talk; ",
  );
});

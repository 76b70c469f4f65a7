import { Computer } from "./computer";
import { expect, partsOf, test } from "./fixtures";

test("a finished turn is undone after a look at the plan", async ({ page, server }) => {
  const computer = await Computer.pair(server);
  const actions = [
    { subject: ".env", removes: false, yields_to_force: false },
    { subject: "made.js", removes: true, yields_to_force: false },
  ];
  const plan = { is_done: false, has_work: true, action_count: 2, actions };
  computer.answers.undo = plan;
  await server.call("conversations/create", { id: "talk", title: "Talk" });
  await page.goto(`${server.link}#/chat?id=talk`);
  const { log, send, button } = partsOf(page);
  await send("Tidy up");
  const turn = await computer.nextTurn();
  await turn.report({ type: "tool_call", call: "1", tool: "bash", input: "./tidy" });
  await expect(log).toContainText("./tidy");
  await expect(button("Undo this turn")).toHaveCount(0);
  await turn.reply("Tidied.");

  await button("Undo this turn").click();
  const dialog = page.getByRole("dialog");
  await expect(dialog.getByRole("region", { name: "Will be removed" })).toContainText("made.js");
  computer.answers.undo = { ...plan, is_done: true };
  await button("Restore").click();
  await expect(dialog.getByRole("region", { name: "Restored", exact: true })).toContainText(".env");
  await button("Close").click();
  await expect(log).toContainText(/undid a turn of/);
});

import { Computer } from "./computer";
import { expect, partsOf, test } from "./fixtures";

test("a run card lists the run's skills and names their snapshot", async ({ page, server }) => {
  const computer = await Computer.pair(server);
  await page.goto(server.link);
  const { log, send } = partsOf(page);
  await send("Ship it");
  const turn = await computer.nextTurn();
  const id = "skills-0123456789abcdef";
  const path = `/home/dev/.king-ai/agents/dev/.king-ai/skill-snapshots/${id}`;
  const skills = [
    { name: `<b>release</b>-${"long-".repeat(12)}`, sha256: "ab".repeat(32), is_learned: false },
    { name: "tidy-up", sha256: "cd".repeat(32), is_learned: true },
  ];
  await turn.report({ type: "skills", snapshot: { id, path, skills } });
  await turn.reply("Shipped.");
  await expect(log).toContainText("Shipped.");

  await page.setViewportSize({ width: 360, height: 700 });
  await page.reload();
  await log.locator(".run > summary").press("Enter");
  await log.getByText("2 skills").press("Enter");
  await expect(log.locator(".skills li")).toHaveText([
    /^<b>release<.*(ab){6}$/,
    "tidy-upIts owncdcdcdcdcdcd",
  ]);
  await expect(log.getByText(path)).toBeInViewport({ ratio: 1 });
});

// `tests/team/chinese.rs` scripts the model.

import type { Schemas } from "../../pages/team/api";
import { isChinese, ON_A_PHONE } from "../chinese";
import { expect, test } from "./fixtures";

test.use({ ...ON_A_PHONE, verb: "up" });

const VIEWS = "jobs search study decisions agents computers schedules usage signals verdicts people".split(
  " ",
);

test("what the server, the computer and the guard say is in Chinese", async ({ page, server }) => {
  const log = page.getByRole("log");
  const send = (id: string, text: string) => server.call("messages/send", { id, conversation: "shop", text });
  const { agents } = await server.call<Schemas["Overview"]>("overview", {});
  const dev = agents.find(({ id }) => id === "dev");
  await server.call("agents/save", { agent: { ...dev, reasoning_effort: "high" } });
  await server.call("conversations/create", { id: "shop", title: "商店", agents: ["dev"] });
  await page.goto(`${server.link}#/chat?id=shop`);

  await send("first", "加一句问候");
  await expect(log).toContainText("向守卫下达");
  await expect(log).toContainText("推理强度“high”被忽略");
  await expect(log.getByRole("button", { name: "拒绝", exact: true })).toBeVisible();
  await isChinese(page, "team-card");
  // A card that has just moved ignores a click.
  await expect(async () => {
    const refuse = log.getByRole("button", { name: "拒绝", exact: true });
    if (await refuse.isVisible()) await refuse.click({ timeout: 5000 });
    await expect(log).toContainText("问候已加好", { timeout: 5000 });
  }).toPass();

  const saved = (await server.call<Schemas["Overview"]>("overview", {})).agents.find(
    ({ id }) => id === "dev",
  );
  await server.call("agents/save", { agent: { ...saved, engine: "grok" } });
  await send("second", "再来一次");
  await expect(log).toContainText("安装命令");
  await isChinese(page, "team-failure");

  for (const tab of ["changes", "tasks"]) {
    await page.goto(`${server.origin}/#/chat?id=shop&tab=${tab}`);
    await isChinese(page, `team-${tab}`);
  }
  for (const view of VIEWS) {
    await page.goto(`${server.origin}/#/${view}`);
    await isChinese(page, `team-${view}`);
  }

  await page.getByRole("button", { name: "邀请" }).click();
  await page.getByRole("textbox").fill("system");
  await page.keyboard.press("Enter");
  await expect(page.getByText("是服务器自身通知所用的名称")).toBeVisible();
  await isChinese(page, "team-refusal");
});

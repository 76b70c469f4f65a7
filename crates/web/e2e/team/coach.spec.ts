// `tests/team/coach` scripts the model: `lesson.json`, a reply with one broken card, and the developer's.

import type { Locator, Route } from "@playwright/test";
import { expect, partsOf, test } from "./fixtures";

test.use({ verb: "up" });

const SPOKEN =
  "That’s a well-chosen topic! Living abroad broadens your horizons, although you don’t feel at home right away. What would you miss most about Chengdu?";
const ANNOTATIONS = /wordCards|meaningZh|replyMarkdown|眼界/i;

test("a learner reads, looks up and listens to a real engine's lesson", async ({ page, server }) => {
  const { log, send, follow, button } = partsOf(page);
  const lessons = log.locator(".lesson");
  const [first, second] = [lessons.nth(0), lessons.nth(1)];
  const play = (lesson: Locator) => lesson.locator("> footer .play");
  const spoken: string[] = [];
  let meet = (route: Route) => route.continue();
  await page.route("**/gui/tts", (route) => {
    spoken.push(route.request().postDataJSON().text);
    return meet(route);
  });
  await page.goto(server.link);

  await test.step("highlights", async () => {
    await follow("IELTS coach");
    await page.getByRole("button", { name: "Small talk" }).click();
    await expect(first.locator("mark.core")).toHaveText([
      "That’s",
      "Living ",
      "abroad",
      " broadens",
      "you don’t feel",
      "would you miss",
    ]);
    await expect(first.locator("mark.phrase")).toHaveText([
      "a well-chosen topic",
      "your horizons",
      "at home",
      "right away",
    ]);
    await expect(first.locator("strong")).toHaveText("abroad");
    await expect(page.getByRole("complementary", { name: "Legend" })).toContainText("Clause core");
    await expect(log.locator(".run > summary")).toContainText("Done");
    await expect(page.locator("body")).not.toContainText(ANNOTATIONS);
  });

  await test.step("word cards", async () => {
    const card = page.getByRole("dialog");
    await button("horizons").click();
    for (const fact of ["眼界；视野", "名词", "/həˈraɪznz/", "ho · ri · zons"])
      await expect(card).toContainText(fact);
    const answered = page.waitForResponse("**/gui/tts");
    await card.getByRole("button", { name: "Listen" }).click();
    expect((await answered).headers()["content-type"]).toBe("audio/wav");
    await expect(card.locator(".play")).toHaveText("Listen");
    expect(spoken.splice(0)).toEqual(["horizons"]);

    await page.keyboard.press("Escape");
    await button("Chengdu").click();
    await expect(card).toHaveText(/^ChengduListenThe coach gave no card for this word\.$/);
  });

  await test.step("a broken card costs only itself", async () => {
    await send("The food.");
    await expect(second).toContainText("Sichuan food is hard to replace.");
    await expect(second.locator("mark.core").first()).toHaveText("Sichuan food is");
  });

  await test.step("failed, loading, playing, stopped", async () => {
    const refusal = { error: "local_voice_failed", details: "espeak-ng failed: out of breath" };
    meet = (route) => route.fulfill({ status: 502, json: refusal });
    await play(first).click();
    await expect(first.getByRole("alert")).toContainText("out of breath");
    await expect(play(first)).toHaveText("Try again");

    const held = new Promise<Route>((resolve) => {
      meet = async (route) => resolve(route);
    });
    await play(first).click();
    await expect(play(first)).toHaveText("Loading…");
    await expect(first.getByRole("alert")).toBeHidden();
    await (await held).continue();
    await expect(play(first)).toHaveText("Stop");
    await play(first).click();
    await expect(play(first)).toHaveText("Listen", { timeout: 3000 });
    expect(spoken.splice(0)).toEqual([SPOKEN, SPOKEN]);
  });

  await test.step("one at a time, and from memory", async () => {
    meet = (route) => route.continue();
    await play(second).click();
    await expect(play(second)).toHaveText("Stop");
    await play(first).click();
    expect(await play(second).textContent()).toBe("Listen");
    await expect(play(first)).toHaveText("Stop");
    expect(spoken).toHaveLength(1);
  });

  await test.step("search", async () => {
    await follow("Search");
    await page.getByRole("searchbox").fill("horizons");
    await expect(page.locator(".hit")).toHaveCount(1);
    await expect(page.locator("body")).not.toContainText(ANNOTATIONS);
    await page.getByRole("searchbox").fill("眼界");
    await expect(page.locator(".empty")).toBeVisible();
  });

  await test.step("other agents have no buttons", async () => {
    await follow("New conversation");
    await send("Hello");
    await expect(log).toContainText("Nothing is broken.");
    await expect(log.locator(".play, .word")).toHaveCount(0);
  });
});

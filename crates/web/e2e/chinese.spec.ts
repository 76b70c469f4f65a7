import { isChinese, ON_A_PHONE } from "./chinese";
import { expect, test, watch } from "./fixtures";

test.use(ON_A_PHONE);

test("every view is in Chinese", async ({ page, machine }) => {
  await machine.hook("UserPromptSubmit", { prompt: "整理购物车" });
  for (const command of [
    "npm test",
    "rm notes/todo.md",
    "git reset --hard",
    "clawsentry pause 1h",
    "cat .env",
  ])
    await machine.call(command);
  await watch(page, machine);
  await expect(page.getByRole("article").first()).toBeVisible();

  for (const link of await page.getByRole("navigation").getByRole("link").all()) {
    await link.click();
    await expect(link).toHaveAttribute("aria-current", "page");
    await isChinese(page, `guard-${new URL(page.url()).hash.slice(2)}`);
  }

  await page.getByRole("textbox").first().fill("git reset --hard");
  await page.keyboard.press("Enter");
  await expect(page.getByText("src/app.js").first()).toBeVisible();
  await isChinese(page, "guard-verdict");

  await page.evaluate(() => location.assign("#/activity"));
  await page.locator(".entry", { hasText: "clawsentry pause" }).click();
  await isChinese(page, "guard-entry");
});

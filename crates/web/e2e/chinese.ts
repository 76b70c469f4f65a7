import { join } from "node:path";
import { expect, type Page } from "@playwright/test";

export const ON_A_PHONE = { viewport: { width: 360, height: 740 }, locale: "zh-CN" };

/** Names have fewer words, and the tests give all their own text in Chinese. */
const ENGLISH_SENTENCE = /[A-Za-z][a-z]*(?:[,;]? [a-z]+){3,}/g;

/** Outside code, the view has no English sentence. With `KINGSENTRY_SCREENSHOTS`, a picture goes to that folder. */
export async function isChinese(page: Page, name: string) {
  await expect(page.getByText("加载中")).toHaveCount(0);
  const prose = await page.evaluate(() => {
    const body = document.body.cloneNode(true) as HTMLElement;
    for (const code of body.querySelectorAll("code, pre, textarea, noscript")) code.replaceWith("。");
    return body.textContent;
  });
  const folder = process.env.KINGSENTRY_SCREENSHOTS;
  if (folder) await page.screenshot({ path: join(folder, `${name}.png`), fullPage: true });
  expect.soft(prose.match(ENGLISH_SENTENCE), name).toBeNull();
}

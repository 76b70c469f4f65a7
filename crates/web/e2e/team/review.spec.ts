// `tests/team/page.rs` scripts the model, and checks the repository afterwards.

import { appendFileSync } from "node:fs";
import { join } from "node:path";
import type { Page } from "@playwright/test";
import type { Schemas } from "../../pages/team/api";
import { expect, fitsAPhone, partsOf, test } from "./fixtures";

test.use({ verb: "up" });

const JOBS = { greet: "Add a greeting", rival: "Stub the greeting", notes: "Write release notes" };

test("a morning's review: comment, fix, merge, discard", async ({ page, server }) => {
  const { follow, button } = partsOf(page);
  for (const text of Object.values(JOBS)) {
    server.run("run", "--check", "git diff --check HEAD~", text);
    const statuses = async () =>
      (await server.call<Schemas["JobSummaries"]>("jobs/list", {})).jobs.map(({ status }) => status);
    await expect.poll(async () => new Set(await statuses())).toEqual(new Set(["ready"]));
  }
  const group = (name: string) => page.getByRole("region", { name }).getByRole("listitem");
  const main = page.getByRole("main");
  await page.goto(`${server.link}#/jobs`);
  await expect(group("To review")).toHaveText([
    /Add a greeting.*1 file\+3.*Check passed.*tokens/,
    /Stub/,
    /notes/,
  ]);

  await follow(JOBS.greet);
  await button("Comment on line 2").click();
  await page.keyboard.type("Spell it with two.");
  await page.reload();
  await expect(page.getByRole("textbox", { name: "Comment on line 2" })).toHaveValue("Spell it with two.");
  await looksRight(page, "comment");
  await button("Send to the agent").click();
  await expect(page.locator(".patch")).toContainText("Hello");
  await expect(page.locator(".comment")).toHaveCount(0);
  await expect(page.locator(".check")).toContainText(/Check passed(?! on)/);
  await button("Merge").click();
  await expect(main).toContainText("Merged into main as");

  await page.goto(`${server.origin}/#/jobs`);
  await expect(group("Needs you")).toHaveText([/Stub the greeting.*conflicts with main/]);
  await follow(JOBS.rival);
  await expect(button("Ask the agent to resolve it")).toBeVisible();
  await expect(button("Merge")).toBeDisabled();
  await looksRight(page, "conflict");
  await button("Discard").click();
  await expect(main).toContainText("This work is discarded.");
  await looksRight(page, "discarded");

  await follow("Next job");
  await expect(page.locator(".file")).toContainText("NOTES.md");
  const { jobs } = await server.call<Schemas["JobSummaries"]>("jobs/list", {});
  const conversation = jobs.find(({ title }) => title === JOBS.notes)?.id;
  const { folder } = await server.call<Schemas["Diff"]>("conversations/diff", { conversation });
  if (!folder) throw new Error("the job has no worktree");
  appendFileSync(join(folder, "NOTES.md"), "By hand\n");
  await page.goto(`${server.origin}/#/jobs`);
  await expect(group("To review")).toHaveText([/notes.*Check passed on an earlier state/]);
  await follow(JOBS.notes);
  await expect(page.locator(".check")).toContainText("Check passed on an earlier state");
  await looksRight(page, "outdated");
  await button("Merge").click();
  await expect(page.getByRole("dialog")).toContainText("the work has changed since its check");
  await page.keyboard.press("Escape");
  await button("Discard").click();
  await follow("All jobs");
  await group("Finished").filter({ hasText: JOBS.rival }).getByRole("button", { name: "Undo" }).click();
  await expect(group("Needs you")).toHaveText([/Stub the greeting/]);
  await expect(group("Finished")).toHaveText([/Add a greeting.*Merged/, /notes.*Discarded/]);
  await looksRight(page, "jobs");
});

/** Nothing overflows on a phone, in either language. With `KINGSENTRY_SCREENSHOTS`, pictures go to that folder. */
async function looksRight(page: Page, name: string) {
  const folder = process.env.KINGSENTRY_SCREENSHOTS;
  for (const language of ["zh-CN", "en"]) {
    await page.setViewportSize({ width: 1200, height: 760 });
    await page.locator(".preferences select").first().selectOption(language);
    if (folder) await page.screenshot({ path: join(folder, `${name}-${language}.png`) });
    await fitsAPhone(page);
    if (folder) await page.screenshot({ path: join(folder, `${name}-${language}-phone.png`) });
  }
  await page.setViewportSize({ width: 1200, height: 760 });
}

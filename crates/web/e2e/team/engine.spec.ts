// `tests/team/page.rs` scripts the model, and checks the files afterwards.

import { readFileSync } from "node:fs";
import { join } from "node:path";
import { setting } from "../setting";
import { expect, partsOf, test } from "./fixtures";

test.use({ verb: "up" });

test("a real engine changes a file, is stopped from harm, and runs what is approved", async ({
  page,
  server,
}) => {
  const { log, send, follow } = partsOf(page);
  const appFile = () => readFileSync(join(setting.project, "src/app.js"), "utf8");
  const edited = appFile();
  await page.goto(server.link);

  await send("Add a greeting");
  await expect(log.locator(".markdown strong")).toHaveText("greeting");
  await expect(log.locator(".run > summary")).toContainText("Done");
  await follow("Changes");
  await expect(page.locator(".file")).toHaveText(/greeting\.txt.*hello/);

  await follow("Chat");
  await send("Start again");
  const card = log.getByRole("region", { name: "Needs your approval" });
  await expect(card).toContainText("checkout -- src/app.js");
  await expect(log.locator(".step", { hasText: "rm -rf" })).toContainText("Denied");
  expect(appFile()).toBe(edited);

  // A card that has just moved ignores a click.
  await expect(async () => {
    if (await card.isVisible())
      await card.getByRole("button", { name: "Approve once" }).click({ timeout: 5000 });
    await expect(log).toContainText("You approved", { timeout: 5000 });
  }).toPass();
  await expect(log).toContainText("The edits are gone.");
  await expect(log.locator(".step", { hasText: "checkout" })).toContainText("Approved");
  expect(appFile()).not.toBe(edited);
});

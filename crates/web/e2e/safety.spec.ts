import { expect, goTo, REFUSAL, test, watch } from "./fixtures";

const MARKUP = `<img src=/x onerror=document.write(1)><b id=planted>bold</b>`;
const HOSTILE = `${MARKUP} \u001b[2J \u202egnp.exe \u200b \r`;
const SHOWN = `${MARKUP} ESC[2J U+202Egnp.exe U+200B CR`;

test("hostile text is shown as it is, and does nothing", async ({ page, machine }) => {
  const session = { session_id: `a/b?c#d ${MARKUP}` };
  await machine.hook("UserPromptSubmit", { prompt: HOSTILE, ...session });
  await machine.hook("PostToolUse", { tool_name: HOSTILE, tool_output: HOSTILE, ...session });
  await machine.hook("constructor", { title: HOSTILE, ...session });
  expect(await machine.call(`echo '${HOSTILE}'; git reset --hard`, session)).toContain(REFUSAL);
  expect(await machine.call(`echo '${HOSTILE}'; rm -rf ~`, session)).toContain(REFUSAL);
  await watch(page, machine);

  async function expectInert(heading: string) {
    await expect(page.getByRole("heading", { name: heading }).first()).toBeVisible();
    await expect(page.getByRole("main")).toContainText(SHOWN);
    for (const row of await page.locator(".entry > summary").all()) await row.click();
    await expect(page.locator("main img, #planted")).toHaveCount(0);
    const text = (await page.getByRole("main").textContent()) ?? "";
    expect([..."\u001b\u202e\u200b\r"].filter((control) => text.includes(control))).toEqual([]);
  }
  await expectInert("Stopped");
  for (const view of ["Approvals", "Activity", "Alerts", "Sessions"]) {
    await goTo(page, view);
    await expectInert(view);
  }
  await page.getByRole("link", { name: "gnp.exe" }).click();
  await expectInert("Timeline");
});

test("the token leaves the address, and only the right one logs in", async ({ page, machine }) => {
  await page.goto(`${machine.origin}/ui?token=wrong`);
  await expect(page.getByRole("alert")).toContainText("does not accept that token");
  expect(await machine.isWatched()).toBe(false);

  await page.getByLabel("paste the link").fill(machine.loginLink);
  await page.keyboard.press("Enter");
  await expect(page.getByText("Watching")).toBeVisible();
  await page.getByRole("button", { name: "Log out" }).click();
  await expect.poll(() => machine.isWatched()).toBe(false);

  await watch(page, machine);
  expect(page.url()).not.toContain("token");
  await page.goto(`${machine.origin}/ui?token=stale`);
  await expect(page.getByText("Watching")).toBeVisible();
});

test("the page says when the gateway is gone, and catches up when it is back", async ({ page, machine }) => {
  await watch(page, machine, "activity");
  await machine.call("echo before");
  await expect(page.getByText("echo before")).toBeVisible();

  await machine.killGateway();
  await expect(page.getByRole("alert")).toContainText("The gateway does not answer");
  await machine.call("echo meanwhile");
  await machine.startGateway();

  await expect(page.getByText("echo meanwhile")).toBeVisible();
  await expect(page.getByText("echo before")).toHaveCount(1);
  await expect(page.getByRole("alert")).toHaveCount(0);
  expect(await machine.isWatched()).toBe(true);
});

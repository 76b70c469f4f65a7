import { cardFor, expect, goTo, REFUSAL, setVisibility, test, watch } from "./fixtures";

test("a hidden tab holds no call, but announces it and can approve one retry", async ({ page, machine }) => {
  await page.addInitScript(() => {
    class Recorder {
      static permission = "granted";
      constructor(title: string, { body }: NotificationOptions) {
        document.body.dataset.notified = `${title}: ${body}`;
      }
      close() {}
    }
    Object.assign(window, { Notification: Recorder });
  });
  await watch(page, machine);
  await expect(page.getByRole("heading", { level: 1 })).not.toHaveText("Overview");
  await setVisibility(page, "hidden");
  await expect.poll(() => machine.isWatched()).toBe(false);
  const command = machine.removalOf("hidden.md");

  expect(await machine.call(command)).toContain(REFUSAL);

  await expect(page).toHaveTitle(/^\(1\) /);
  await expect(page.locator("body")).toHaveAttribute(
    "data-notified",
    `A call needs your approval: ${command}`,
  );
  await cardFor(page, command).button("Approve retry").click();
  await expect(cardFor(page, command)).toContainText("Ask the agent to try again");
  expect(await machine.call(command)).toBe("");
  expect(await machine.call(command)).toContain(REFUSAL);

  await setVisibility(page, "visible");
  await expect.poll(() => machine.isWatched()).toBe(true);
});

test("cards keep their places under the pointer, so a second click approves nothing else", async ({
  page,
  machine,
}) => {
  await watch(page, machine, "approvals");
  const [first, second] = [machine.removalOf("first.md"), machine.removalOf("second.md")];
  const firstAnswer = machine.call(first);
  await cardFor(page, first).button("Approve").hover();
  const secondAnswer = machine.call(second);
  // In the page and not in the window, since Playwright may scroll while it waits for a button.
  const topOfSecond = () =>
    cardFor(page, second).evaluate((card) => card.getBoundingClientRect().top + scrollY);
  const top = await topOfSecond();

  await cardFor(page, first).button("Approve").click();
  expect(await firstAnswer).toBe("");
  // Well past the time after which an answered card leaves a list that nobody points at.
  await page.waitForTimeout(4000);
  await page.mouse.down();
  await page.mouse.up();

  expect(await topOfSecond()).toBe(top);
  await cardFor(page, second).button("Refuse").click();
  expect(await secondAnswer).toContain(REFUSAL);
});

test("a button that has just moved ignores a click", async ({ page, machine }) => {
  await watch(page, machine, "approvals");
  const command = machine.removalOf("moved.md");
  const answer = machine.call(command);
  const approve = cardFor(page, command).button("Approve");
  await expect(approve).toBeEnabled();

  await approve.evaluate((button) => {
    document.body.style.paddingTop = "60px";
    button.dispatchEvent(new MouseEvent("click", { bubbles: true, detail: 1 }));
  });

  await cardFor(page, command).button("Refuse").click();
  expect(await answer).toContain(REFUSAL);
});

test("a call can be approved with the keyboard alone", async ({ page, machine }) => {
  await watch(page, machine);
  const command = machine.removalOf("keys.md");
  const answer = machine.call(command);
  const approve = cardFor(page, command).button("Approve");
  await expect(approve).toBeEnabled();

  await expect(async () => {
    await page.keyboard.press("Tab");
    await expect(approve).toBeFocused({ timeout: 50 });
  }).toPass({ intervals: [0] });
  await expect(approve).toHaveCSS("outline-style", "solid");
  await page.keyboard.press("Enter");

  expect(await answer).toBe("");
});

test("always allowing lasts until it is revoked", async ({ page, machine }) => {
  await watch(page, machine);
  const command = machine.removalOf("always.md");
  const answer = machine.call(command);

  await cardFor(page, command).button("Always allow in this project").click();
  await expect(page.getByRole("dialog")).toContainText("always.md");
  await page.getByRole("dialog").getByRole("button", { name: "Always allow" }).click();
  expect(await answer).toBe("");
  expect(await machine.call(command)).toBe("");

  await goTo(page, "Approvals");
  await page.getByRole("button", { name: "Revoke" }).click();
  await expect(page.getByText("Nothing is always allowed")).toBeVisible();
  const asksAgain = machine.call(command);
  await cardFor(page, command).button("Refuse").click();
  expect(await asksAgain).toContain(REFUSAL);
});

test("a double click acts once in every list", async ({ page, machine }) => {
  const codeOf = async (name: string) =>
    /approve (\w+)`/.exec(await machine.call(machine.removalOf(name)))?.[1] ?? "";
  for (const name of ["a", "b", "c"]) {
    await machine.clawsentry("approve", await codeOf(`once-${name}.md`));
    await machine.clawsentry("approve", "--always", await codeOf(`always-${name}.md`));
    await codeOf(`waiting-${name}.md`);
    await machine.call(`rm -rf ~ # ${name}`);
  }
  await watch(page, machine, "approvals");

  for (const name of ["Withdraw", "Revoke", "Refuse", "Acknowledge"]) {
    if (name === "Acknowledge") await goTo(page, "Alerts");
    const buttons = page.getByRole("button", { name, exact: true });
    await expect(buttons).toHaveCount(3);
    await buttons.first().click();
    await expect(buttons).toHaveCount(2);
    // The second click comes when the next row has moved under the pointer.
    await page.mouse.down({ clickCount: 2 });
    await page.mouse.up({ clickCount: 2 });
    await page.reload();
    await expect(buttons).toHaveCount(2);
  }

  await goTo(page, "Approvals");
  await page.getByRole("button", { name: "Refuse all" }).click();
  await expect(page.getByText("No call is waiting")).toBeVisible();
});

test("a card appears in each of seven visible windows", async ({ context, machine }) => {
  const pages = await Promise.all(Array.from({ length: 7 }, () => context.newPage()));
  for (const page of pages) await watch(page, machine, "approvals");
  const command = machine.removalOf("windows.md");
  const answer = machine.call(command);

  for (const page of pages) await expect(cardFor(page, command)).toBeVisible();
  await machine.clawsentry("refuse", "--all");
  expect(await answer).toContain(REFUSAL);
});

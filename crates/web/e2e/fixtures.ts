import { test as base, expect, type Page } from "@playwright/test";
import { faultsIn } from "./faults";
import { Machine } from "./machine";

export { expect };

export const REFUSAL = "[ClawSentry]";

/** Every test also fails if a request leaves the origin, a script throws or the content policy is broken. */
export const test = base.extend<{ machine: Machine }>({
  machine: async ({ context }, use) => {
    const machine = new Machine();
    // The home has hand-written hooks, under whose unknown timeout no call would be held.
    for (const cli of ["kimi-cli", "claude-code"]) await machine.clawsentry("init", cli, "--setup");
    await machine.startGateway();
    const faults = faultsIn(context, machine.origin);
    await use(machine);
    await machine.shutDown();
    expect(faults).toEqual([]);
  },
});

/** Logs in, and waits until the gateway knows that someone is watching. */
export async function watch(page: Page, machine: Machine, view = "overview") {
  await page.goto(`${machine.loginLink}#/${view}`);
  await expect.poll(() => machine.isWatched()).toBe(true);
}

export function goTo(page: Page, view: string) {
  return page.getByRole("navigation", { name: "Views" }).getByRole("link", { name: view }).click();
}

export function cardFor(page: Page, command: string) {
  const card = page.getByRole("article", { name: command, exact: true });
  return Object.assign(card, { button: (name: string) => card.getByRole("button", { name, exact: true }) });
}

/** A headless browser shows every tab, so this tells the page what a real one would. */
export function setVisibility(page: Page, state: DocumentVisibilityState) {
  return page.evaluate((value) => {
    Object.defineProperty(document, "visibilityState", { value, configurable: true });
    Object.defineProperty(document, "hidden", { value: value === "hidden", configurable: true });
    document.dispatchEvent(new Event("visibilitychange"));
  }, state);
}

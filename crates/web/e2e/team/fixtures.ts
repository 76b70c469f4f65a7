import { test as base, expect, type Page } from "@playwright/test";
import { faultsIn } from "../faults";
import { Server } from "./server";

export { expect };

export const test = base.extend<{ verb: "up" | "server"; server: Server }>({
  verb: ["server", { option: true }],
  server: async ({ context, verb }, use) => {
    const server = new Server(verb);
    await server.start();
    const faults = faultsIn(context, server.origin);
    await use(server);
    await server.stop();
    expect(faults).toEqual([]);
  },
});

export function partsOf(page: Page) {
  const field = page.getByRole("textbox", { name: "Message" });
  return {
    field,
    log: page.getByRole("log"),
    button: (name: string) => page.getByRole("button", { name, exact: true }),
    follow: (name: string) => page.getByRole("link", { name, exact: true }).click(),
    async send(text: string) {
      await field.fill(text);
      await field.press("Enter");
    },
  };
}

export async function fitsAPhone(page: Page) {
  await page.setViewportSize({ width: 360, height: 740 });
  const overflow = () => page.locator(".scroller").evaluate((view) => view.scrollWidth - view.clientWidth);
  await expect.poll(overflow).toBe(0);
}

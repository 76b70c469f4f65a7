// No test: `cargo xtask bench --only pages` starts both servers, and prints the figures that this writes.

import { writeFileSync } from "node:fs";
import { type Browser, type Page, test } from "@playwright/test";
import { setting } from "./setting";

const { DASHBOARD, TEAM_PAGE, FIGURES = "" } = setting.environment;
const ROUNDS = 3;
const CONVERSATION = `${TEAM_PAGE}#/chat?id=long`;

/** Each view's address, and what shows that it has its data. */
const VIEWS: [name: string, address: string, selector: string][] = [
  ["Dashboard: overview", `${DASHBOARD}#/overview`, ".overview:has(.entry):has(.share)"],
  ["Dashboard: a search of the activity", `${DASHBOARD}#/activity?q=run-42`, ".entry"],
  ["Dashboard: sessions", `${DASHBOARD}#/sessions`, ".item"],
  ["Dashboard: alerts", `${DASHBOARD}#/alerts`, ".alert"],
  ["Team: the conversation", CONVERSATION, ".typed"],
  ["Team: jobs", `${TEAM_PAGE}#/jobs`, ".job"],
  ["Team: a search", `${TEAM_PAGE}#/search?q=green`, ".hit"],
];

test("the figures", async ({ browser }) => {
  const figures: [string, number][] = [];
  for (const [name, address, selector] of VIEWS) {
    figures.push([name, await median(() => firstView(browser, address, selector))]);
  }
  const page = await browser.newPage();
  await page.goto(CONVERSATION);
  figures.push(["Team: from Enter until the message is stored and shown", await median(() => send(page))]);
  writeFileSync(FIGURES, JSON.stringify(figures));
});

async function median(measure: () => Promise<number>): Promise<number> {
  const times: number[] = [];
  while (times.length < ROUNDS) times.push(await measure());
  return times.sort((one, other) => one - other)[Math.floor(ROUNDS / 2)] ?? Number.NaN;
}

/** With an empty cache, from the first request. */
async function firstView(browser: Browser, address: string, selector: string): Promise<number> {
  const page = await browser.newPage();
  await page.goto(address, { waitUntil: "commit" });
  const time = await paintOf(page, selector);
  await page.close();
  return time;
}

async function send(page: Page): Promise<number> {
  const field = page.getByRole("textbox", { name: "Message" });
  await field.fill("One more");
  await page.locator(".typed").evaluateAll((messages) => {
    for (const message of messages) message.setAttribute("data-earlier", "");
  });
  const start = await page.evaluate(() => performance.now());
  await page.keyboard.press("Enter");
  return (await paintOf(page, ".typed:not([data-earlier], .unsent *)")) - start;
}

/** The page's clock after the first frame that has an element for `selector`. */
function paintOf(page: Page, selector: string): Promise<number> {
  return page.evaluate(async (selector) => {
    do await new Promise(requestAnimationFrame);
    while (!document.querySelector(selector));
    await new Promise((painted) => setTimeout(painted));
    return performance.now();
  }, selector);
}

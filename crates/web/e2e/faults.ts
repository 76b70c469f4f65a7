import type { BrowserContext } from "@playwright/test";

/** A list that grows when a request leaves the origin, a script throws or the content policy is broken. */
export function faultsIn(context: BrowserContext, origin: string): string[] {
  const faults: string[] = [];
  context.on("request", (request) => {
    if (new URL(request.url()).origin !== origin) faults.push(`a request to ${request.url()}`);
  });
  context.on("weberror", (thrown) => faults.push(`${thrown.error()}`));
  context.on("console", (message) => {
    if (/Content Security Policy|Trusted/.test(message.text())) faults.push(message.text());
  });
  return faults;
}

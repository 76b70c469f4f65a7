import { join } from "node:path";
import { defineConfig } from "@playwright/test";
import { setting } from "./e2e/setting";

export default defineConfig({
  testDir: "e2e",
  outputDir: join(setting.scratch, "results"),
  workers: 1,
  forbidOnly: true,
  reporter: "list",
  // Far above what any step needs, so that a busy machine does not fail a test.
  timeout: 180_000,
  expect: { timeout: 60_000 },
  use: {
    locale: "en-US",
    launchOptions: { executablePath: setting.chromium, args: ["--disable-gpu", "--disable-quic"] },
  },
});

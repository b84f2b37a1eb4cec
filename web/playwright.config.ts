import { defineConfig } from "@playwright/test";

import { chromiumOptions } from "./tests/chromium.js";

export default defineConfig({
  testDir: "tests",
  fullyParallel: true,
  workers: 2,
  timeout: 120_000,
  expect: { timeout: 15_000 },
  reporter: "list",
  use: {
    viewport: { width: 1280, height: 800 },
    actionTimeout: 15_000,
    // The same engine, without the window that the whole browser builds around each test's page.
    launchOptions: chromiumOptions("chromium-headless-shell"),
  },
});

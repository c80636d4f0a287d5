import { defineConfig } from "@playwright/test";

export default defineConfig({
  workers: 1,
  forbidOnly: Boolean(process.env.CI),
  reporter: "list",
  // Tests wait on conditions. These limits are generous so that a loaded machine does not fail them.
  timeout: 300_000,
  expect: { timeout: Number(process.env.LANGSTAGE_TEST_TIMEOUT ?? 60_000) },
  projects: [
    { name: "tests", testDir: "test", testMatch: "*.test.ts" },
    { name: "screenshots", testDir: "test", testMatch: "screenshots.ts" },
    { name: "benchmark", testDir: "benchmark", testMatch: "*.ts" },
  ],
});

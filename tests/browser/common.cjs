// What the browser tests share. `.ci/browser-tests` sets PAT and CHROMIUM.

const assert = require("node:assert/strict");
const { spawnSync } = require("node:child_process");
const path = require("node:path");
const { after } = require("node:test");
const { chromium } = require("playwright-core");

const PROJECT = path.join(__dirname, "../..");

let launched;
after(async () => (await launched)?.close());

/** Runs `pat` in the project's folder, and gives `{status, stdout, stderr}`. */
function pat(...args) {
  return spawnSync(process.env.PAT, args, { cwd: PROJECT, encoding: "utf8", maxBuffer: 1 << 28 });
}

/** A blank tab that closes with the test, and fails it if a page has an error. `options` are Playwright's. */
async function newTab(test, options = {}) {
  launched ??= chromium.launch({ executablePath: process.env.CHROMIUM, args: ["--disable-gpu"] });
  const tab = await (await launched).newPage(options);
  const errors = [];
  tab.on("pageerror", (error) => errors.push(error.stack));
  tab.on("console", (message) => message.type() === "error" && errors.push(message.text()));
  test.after(async () => {
    await tab.close();
    assert.deepEqual(errors, []);
  });
  return tab;
}

module.exports = { PROJECT, newTab, pat };

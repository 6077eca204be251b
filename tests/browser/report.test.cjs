// Drives the pages that `--report` and `--export html` write.

const assert = require("node:assert/strict");
const fs = require("node:fs");
const os = require("node:os");
const path = require("node:path");
const { after, test } = require("node:test");
const { pathToFileURL } = require("node:url");
const { newTab, pat } = require("./common.cjs");

const folder = fs.mkdtempSync(path.join(os.tmpdir(), "pat-report-"));
after(() => fs.rmSync(folder, { recursive: true }));

const JUGS = ["check", "examples/water_jugs.zschema", "--set", "small=3", "--set", "big=5"];
const ON_TRUST = ["check", "examples/vending_on_trust.zschema", "examples/features/purchase.feature"];

function saved(name, text) {
  fs.writeFileSync(path.join(folder, name), text);
  return path.join(folder, name);
}

/** Opens a page, which must ask for nothing else. */
async function opened(t, file, options) {
  const [tab, url, requests] = [await newTab(t, options), pathToFileURL(file).href, []];
  tab.on("request", (request) => requests.push(request.url()));
  t.after(() => assert.deepEqual(requests, [url]));
  await tab.goto(url);
  return tab;
}

/** Opens a command's report. Each goes to the same file, so a page that was not replaced would be noticed. */
async function report(t, args, code, options) {
  const file = path.join(folder, "report.html");
  const { status, stderr } = pat(...args, "--report", file);
  assert.equal(status, code, stderr);
  return opened(t, file, options);
}

const texts = (tab, selector) => tab.locator(selector).allTextContents();
const press = (tab, name) => tab.getByRole("button", { name }).first().click();
const make = (tab, call) => tab.locator(".calls button", { hasText: call }).click();

async function shows(tab, selector, ...expected) {
  assert.deepEqual(await texts(tab, selector), expected);
}

test("a finding marks its lines in the feature and the schema", async (t) => {
  const tab = await report(t, ON_TRUST, 1);
  await shows(tab, "#verdict", "✕Failed");
  const marked = await texts(tab, ".marked");
  assert.ok(marked.includes("operation Buy(snack)") && marked.includes("    And the credit covers cookie"));
  await shows(tab, ".steps code", "start", 'Buy("chocolate")');
  await tab.getByText("outcome not checked").first().click();
  assert.ok((await texts(tab, ".marked.warning")).includes("    Then a cookie lands in the tray"));
  await shows(tab, ".marked.failed");
});

test("the keyboard steps through a trace, and each step's changes are marked", async (t) => {
  const tab = await report(t, JUGS, 1);
  await shows(tab, ".command", "pat check --set small=3 --set big=5");
  await press(tab, "Step through the trace: 6 steps");
  await shows(tab, ".changed");
  await tab.keyboard.press("ArrowRight");
  await shows(tab, "ins", '"big": 5');
  await shows(tab, "del", '"big": 0');
  for (let step = 0; step < 9; step++) await tab.keyboard.press("ArrowRight");
  await shows(tab, ".position", "Step 6 of 6");
  await shows(tab, ".remark.failed code", "not wanted in ran(level)");
  assert.equal(await tab.locator(".state.current.broken").count(), 1);
  await tab.keyboard.press("ArrowLeft");
  await shows(tab, ".remark");
});

test("a reader can leave a trace, and come back to it", async (t) => {
  const tab = await report(t, JUGS, 1);
  await press(tab, "Step through");
  await tab.locator(".calls .planned").click();
  await shows(tab, ".position", "Step 1 of 6");
  await make(tab, 'Fill("small")');
  await shows(tab, ".steps code", "start", 'Fill("big")', 'Fill("small")');
  await press(tab, "Reset");
  await shows(tab, ".position", "Step 0 of 6");
  await tab.getByLabel("Whole graph").check();
  assert.equal(await tab.locator(".state").count(), 16);
});

test("a lasso goes round its loop", async (t) => {
  const schema = `schema Spinner
state at
init at = 0
operation Turn()
  require at < 3
  ensure at' == if at == 2 then 1 else at + 1
end
weakly fair Turn
eventually at == 3
`;
  const tab = await report(t, ["check", saved("spinner.zschema", schema)], 1);
  await shows(tab, ".loop .number", "2", "3");
  await shows(tab, ".marked", "eventually at == 3");
  await shows(tab, ".remark", "The run goes back to step 2, for ever.");
  await press(tab, "Next");
  await shows(tab, ".position", "Step 2 of 3");
  await shows(tab, "ins", "2");
});

test("a refinement's trace ends with the call that is refused", async (t) => {
  const tab = await report(t, ["refine", "examples/refine/loans_limited.zschema", "examples/refine/loans.zschema"], 1);
  await shows(tab, ".source h3", "Concrete schema", "Abstract schema");
  await shows(tab, ".steps .failed code", 'BorrowBook("Middlemarch", "first member")');
  await shows(tab, ".remark.failed code", "map_get(tally, member) < 2");
});

test("an export says why a call is disabled, and steps by its buttons and its graph", async (t) => {
  const { stdout } = pat("explore", "examples/models/turnstile.patlang", "--export", "html");
  const tab = await opened(t, saved("turnstile.html", stdout));
  await shows(tab, "#verdict");
  await shows(tab, ".stop", "Disabled: still lockedPush");
  await press(tab, "Coin");
  await shows(tab, ".stop");
  await shows(tab, ".changed ins", "false");
  await tab.locator('[data-state="0"]').click();
  await shows(tab, ".steps code", "start", "Coin", "Push");
});

test("an object keeps its name along a path", async (t) => {
  const tab = await report(t, ["explore", "examples/models/accounts.patlang"], 0);
  const balances = async () => (await texts(tab, ".values tr")).slice(1).map((row) => row.split("was")[0]);
  for (const call of ["Open", "Open", 'Deposit("Account#1", 20)', 'Deposit("Account#2", 10)']) await make(tab, call);
  assert.deepEqual((await balances()).sort(), ['Account#1{"balance": 20}', 'Account#2{"balance": 10}']);
  await shows(tab, ".changed th", "Account#2");
  await make(tab, "Open");
  await shows(tab, ".changed th", "accounts", "Account#3");
});

test("coverage from the graph is what --coverage counts", async (t) => {
  const check = ["check", "examples/properties/alternating_bit.zschema"];
  const counted = await texts(await report(t, [...check, "--coverage"], 0), "#coverage tr");
  assert.ok(counted.length > 5);
  await shows(await report(t, check, 0), "#coverage tr", ...counted);
});

test("a long trace in an endless model is all there, and coverage admits that it is partial", async (t) => {
  const model = `model("Counter")
state("n", 0)
action("Up", [], |s| do s.n = s.n + 1 end)
invariant("small", |s| do return s.n < 5000 end)
`;
  const tab = await report(t, ["explore", saved("counter.patlang", model)], 1);
  await shows(tab, ".position", "Step 5000 of 5000");
  await press(tab, "Back");
  await shows(tab, ".calls button.planned", `Up → ${(await texts(tab, ".state.broken text"))[0].split(" ")[0]}`);
  assert.ok((await tab.locator(".state").count()) < 20);
  assert.match((await texts(tab, "#coverage .subject"))[0], /only the/);
});

test("a search that stops early, or never starts, does not pass", async (t) => {
  const bounded = await report(t, [...ON_TRUST.slice(0, 2), "--max-states", "5"], 3);
  await shows(bounded, "#verdict", "?No verdict");
  await shows(bounded, ".passed");
  await shows(await report(t, ["check", "missing.zschema"], 2), "#verdict", "✕Could not run");
  await report(t, JUGS, 1);
  await shows(await report(t, ["explore", "missing.patlang"], 2), "#verdict", "✕Could not run");
});

test("a spec's failure is beside its invariant", async (t) => {
  const invariant = (id, expected) => `invariant libc.${id}:
  description: The absolute value
  category: numbers
  kind: call_eq
  function: abs
  args: [-7]
  expected: ${expected}
`;
  const spec = `spec: libc\nbackend: ctypes(c)\n${invariant("right", 7)}${invariant("wrong", 8)}`;
  const tab = await report(t, ["spec", "verify", saved("libc.zspec.zsdl", spec)], 1);
  await shows(tab, "#banner li", "1 failed", "1 passed");
  await shows(tab, ".marked", "invariant libc.wrong:");
});

test("users' text stays text", async (t) => {
  const text = "</script><b>&amp;<!--<script>";
  const schema = `schema Echo
# ${text}
state said
init said = ""
domain word = set_of("${text}")
operation Say(word)
  require said != "${text}"
  ensure said' == word
end
`;
  const feature = `Feature: ${text}\n  Scenario: ${text}\n    When ${text}\n`;
  const tab = await report(t, ["check", saved("<b>(.zschema", schema), saved("echo.feature", feature)], 1);
  await press(tab, "Say");
  for (const place of ["#findings", ".listing", ".values", ".steps", ".stop", "#coverage", "#printed"]) {
    assert.ok(
      (await texts(tab, place)).every((shown) => shown.includes(text)),
      place,
    );
    assert.ok(await tab.locator(place).count(), place);
  }
  const named = saved("named.patlang", `model("</title>${text}")\naction("Wait", [], |s| { 0 })\n`);
  const other = await opened(t, saved("named.html", pat("explore", named, "--export", "html").stdout));
  assert.equal(await other.title(), `</title>${text}`);
  assert.equal((await tab.locator("b").count()) + (await other.locator("b").count()), 0);
});

test("a narrow, dark page does not scroll sideways", async (t) => {
  const tab = await report(t, ON_TRUST, 1, { viewport: { width: 340, height: 700 }, colorScheme: "dark" });
  assert.equal(await tab.evaluate(() => document.documentElement.scrollWidth), 340);
  assert.match(await tab.evaluate(() => getComputedStyle(document.body).backgroundColor), /^rgb\(\d\d, \d\d, \d\d\)/);
});

test("without scripts, a page has the printed report", async (t) => {
  const tab = await report(t, JUGS, 1, { javaScriptEnabled: false });
  assert.equal(`${await tab.locator("pre").innerText()}\n`, pat(...JUGS).stdout);
});

test("a report is not written over a feature", () => {
  const feature = saved("kept.feature", "Feature: Kept\n");
  assert.equal(pat("check", "examples/vending.zschema", "--report", feature).status, 2);
  assert.equal(fs.readFileSync(feature, "utf8"), "Feature: Kept\n");
});

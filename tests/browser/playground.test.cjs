// Builds the playground, serves it, and uses it as a visitor would.

const assert = require("node:assert/strict");
const { execFileSync, spawnSync } = require("node:child_process");
const { once } = require("node:events");
const fs = require("node:fs");
const http = require("node:http");
const os = require("node:os");
const path = require("node:path");
const { after, before, test } = require("node:test");

const { PROJECT, newTab } = require("./common.cjs");

const SITE = path.join(PROJECT, "playground/dist");
const TYPES = { ".css": "text/css", ".html": "text/html", ".js": "text/javascript", ".wasm": "application/wasm" };
const MARKUP = "</script><b>é";

const server = http.createServer((request, response) => {
  const name = path.basename(request.url) || "index.html";
  response.setHeader("Content-Type", TYPES[path.extname(name)] ?? "text/plain");
  response.end(fs.readFileSync(path.join(SITE, name)));
});

before(async () => {
  execFileSync(path.join(PROJECT, "playground/build"), { stdio: ["ignore", "ignore", "inherit"] });
  await once(server.listen(0, "127.0.0.1"), "listening");
});
after(() => server.close());

/** Once the run has ended: what it printed, and its exit code or else why it has none. */
async function outcome(tab) {
  await tab.waitForSelector("#status:not(.running, .idle)", { timeout: 120_000 });
  return { printed: await tab.textContent("#output"), ending: await tab.textContent("#detail") };
}

/** The same from native `pat`, for a command line that is run in a copy of examples/. */
function native(command) {
  const cwd = fs.mkdtempSync(path.join(os.tmpdir(), "pat-"));
  fs.cpSync(path.join(PROJECT, "examples"), cwd, { recursive: true });
  const { stdout, status } = spawnSync("sh", ["-c", `"$PAT" ${command} 2>&1`], { cwd, encoding: "utf8" });
  fs.rmSync(cwd, { recursive: true });
  return { printed: stdout, ending: `exit code ${status}` };
}

async function open(t, fragment = "a-tour-of-patlang") {
  const tab = await newTab(t);
  await tab.goto(`http://127.0.0.1:${server.address().port}/#${fragment}`);
  await outcome(tab);
  return tab;
}

async function type(tab, text) {
  await tab.click(".cm-content");
  await tab.keyboard.press("ControlOrMeta+a");
  await tab.keyboard.insertText(text);
}

async function run(tab, command) {
  if (command) await tab.fill("#command", command);
  await tab.click("#run");
  return outcome(tab);
}

async function runScript(tab, script) {
  await type(tab, script);
  return run(tab);
}

test("every entry of the menu prints what native pat prints", async (t) => {
  const entries = JSON.parse(fs.readFileSync(path.join(SITE, "menu.json")));
  const tab = await open(t);
  assert.equal(await tab.locator("#menu optgroup option").count(), entries.length);
  for (const { id, command, about } of entries) {
    await tab.selectOption("#menu", id);
    await tab.locator("#about", { hasText: about }).waitFor();
    const expected = native(command);
    assert.deepEqual(await outcome(tab), expected, id);
    assert.match(expected.ending, /[01]$/, id);
  }
});

test("random walks are those of native pat", async (t) => {
  const command = "check water_jugs.zschema --set small=3 --set big=5 --simulate 50 --seed 7";
  assert.deepEqual(await run(await open(t, "water-jugs"), command), native(command));
});

test("Cancel stops an endless loop, however much it prints, and the next run works", async (t) => {
  const tab = await open(t);
  for (const body of ["", 'print("again")']) {
    await type(tab, `print("one")\nprint("two")\nwhile true do ${body} end`);
    await tab.click("#run");
    await tab.locator("#output").getByText("two").waitFor();
    await tab.click("#cancel");
    assert.equal((await outcome(tab)).ending, "no verdict");
    assert.deepEqual(await runScript(tab, "print(6 * 7)"), { printed: "42\n", ending: "exit code 0" });
  }
});

test("a long search shows its progress", async (t) => {
  const tab = await open(t, "library-loans");
  await type(tab, "schema Counter\nstate n\ninit n = 0\noperation Count()\n  ensure n' == n + 1\nend\n");
  await tab.click("#run");
  await tab.locator(".running #detail").getByText(/states/).waitFor();
});

test("a very long output keeps its start and its end", async (t) => {
  const { printed } = await runScript(await open(t), "for n in range(1, 100000) do print(n) end");
  assert.match(printed, /^1\n2\n[^]*characters are left out[^]*\n99999\n100000\n$/);
});

test("markup stays text in output, arguments, errors and file names, and a link carries it", async (t) => {
  const tab = await open(t);
  await type(tab, `print(argv()[0])\nwrite_file("<b>.txt", "x")\nfail("${MARKUP}")`);
  const first = await run(tab, `tour.patlang '${MARKUP}'`);
  assert.ok(first.printed.startsWith(`${MARKUP}\nerror: ${MARKUP}\n`), first.printed);
  assert.deepEqual(await tab.locator("#tabs button").allTextContents(), ["tour.patlang", "<b>.txt"]);
  assert.equal(await tab.locator("main b").count(), 0);

  await tab.context().grantPermissions(["clipboard-read", "clipboard-write"]);
  await tab.click("#share");
  await tab.getByText("Copied").waitFor();
  const other = await newTab(t);
  await other.goto(await tab.evaluate(() => navigator.clipboard.readText()));
  await other.getByText("Ready", { exact: true }).waitFor();
  assert.deepEqual(await run(other), first);
});

test("a link that is cut short says so", async (t) => {
  assert.equal(await (await open(t, "text=eJyrVkrOz81NzEtR")).textContent("#state"), "This link is damaged");
});

test("an edit withdraws the verdict, and Back returns to the edited text", async (t) => {
  const tab = await open(t);
  await type(tab, "print(1)");
  assert.equal(await tab.textContent("#state"), "Edited");
  await tab.selectOption("#menu", "ancestors");
  await outcome(tab);
  await tab.goBack();
  await tab.getByText("Ready", { exact: true }).waitFor();
  assert.equal((await run(tab)).printed, "1\n");
});

test("a script can include a file that was added, and an error leads to its line", async (t) => {
  const tab = await open(t);
  await type(tab, 'include "parts/half.patlang"\nprint(half(3))');
  tab.once("dialog", (dialog) => dialog.accept("parts/half.patlang"));
  await tab.click("#add");
  assert.equal((await runScript(tab, "\nfn half(n) { n / 0 }")).ending, "exit code 1");
  await tab.getByRole("button", { name: "tour.patlang:2" }).click();
  assert.equal(await tab.textContent(".cm-activeLine"), "print(half(3))");
});

test("a report that a run writes is shown as a page, until the next run", async (t) => {
  const tab = await open(t, "an-html-report");
  await tab.frameLocator("#page iframe").getByRole("heading", { name: "WaterJugs" }).first().waitFor();
  await run(tab, "check water_jugs.zschema");
  assert.deepEqual(await tab.locator("#tabs button").allTextContents(), ["water_jugs.zschema"]);
});

test("the clock runs, and a file can be written over", async (t) => {
  const script = `let start = now_ms()\nsleep_ms(20)\nwrite_file("tour.patlang", now_ms() - start >= 20)`;
  const tab = await open(t);
  assert.deepEqual(await runScript(tab, script), { printed: "", ending: "exit code 0" });
  assert.equal(await tab.textContent(".cm-content"), "true");
});

test("what the browser cannot do ends the run with a reason", async (t) => {
  const tab = await open(t);
  await type(tab, fs.readFileSync(path.join(PROJECT, "examples/models/turnstile.patlang"), "utf8"));
  const conformance = await run(tab, "explore tour.patlang --conform python");
  assert.match(conformance.printed, /WebAssembly has none/);
  assert.equal(conformance.ending, "exit code 2");

  await tab.fill("#command", "tour.patlang");
  assert.match((await runScript(tab, "list_repeat(0, pow(2, 29))")).printed, /cannot have more than/);
  assert.match((await runScript(tab, "fn f(n) { 1 + f(n) }\nf(0)")).printed, /stack overflow/);
  assert.match((await runScript(tab, "fn f(n) { try_call(|| { f(n) }) }\nf(0)")).ending, /stack/);
  assert.equal((await runScript(tab, "print(1)")).printed, "1\n");
});

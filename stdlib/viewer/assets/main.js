// Reads the page's record, and puts the viewer together.

import { coverageTable, graphCoverage } from "./coverage.js";
import { html } from "./dom.js";
import { STATUSES, findingLists, statusSign, worstFirst } from "./findings.js";
import { placeReader, sourcePanes } from "./sources.js";
import { graphStepper } from "./stepper.js";

/** @import { Finding, Page, Status } from "./page.js" */

/** By exit code. @type {[Status, string][]} */
const VERDICTS = [
  ["passed", "Passed"],
  ["failed", "Failed"],
  ["failed", "Could not run"],
  ["unknown", "No verdict"],
];

/**
 * @param {Page} page
 * @param {Finding[]} findings
 */
function banner({ command, title, code }, findings) {
  const names = html("div", {}, html("p", { class: "command" }, command), html("h1", {}, title));
  if (code === null) return html("header", { id: "banner" }, names);
  const [status, word] = VERDICTS[code];
  const tallies = Object.entries(STATUSES).map(([kind, [, adjective]]) => {
    const count = findings.filter((finding) => finding.status === kind).length;
    return count > 0 && kind !== "note" && html("li", { class: kind }, `${count.toLocaleString("en")} ${adjective}`);
  });
  const verdict = html("p", { id: "verdict" }, statusSign(status), word);
  return html("header", { id: "banner", class: status }, names, html("div", {}, verdict, html("ul", {}, tallies)));
}

/** @param {Page} page */
function showPage(page) {
  const readPlaces = placeReader(page.sources);
  const findings = worstFirst(page.sections.flatMap((section) => section.findings));
  for (const { title, text, sequel, places } of findings) {
    places.unshift(...readPlaces([title, text, sequel].join("\n")).filter((part) => typeof part !== "string"));
  }
  const sources = sourcePanes(page.sources, findings);
  const stepper = page.graph && graphStepper(page.graph);
  const coverage = page.coverage ?? (page.graph && graphCoverage(page.graph));

  /** @type {import("./findings.js").Actions} */
  const actions = {
    readPlaces,
    select({ places, status, title, run }) {
      sources.mark(places, status);
      if (run) stepper?.load(title, run);
      else stepper?.load();
    },
    showPlace({ places, status }, place) {
      sources.mark([place, ...places], status);
      sources.element.querySelector(`.marked[data-line="${place.line}"]`)?.scrollIntoView({ block: "nearest" });
    },
    showRun({ title }, run) {
      stepper?.load(title, run, 0);
      stepper?.element.focus({ preventScroll: true });
      stepper?.element.scrollIntoView();
    },
  };
  const worst = findings.filter(({ status }) => status === findings[0].status);
  const opened = worst.slice(0, 10).find(({ run }) => run) ?? worst[0];
  const lists = findingLists(page.sections, actions, opened);

  const printed = /** @type {HTMLDetailsElement} */ (document.getElementById("printed"));
  [printed.open, printed.hidden] = [false, page.code === null];
  const review =
    findings.length > 0 && html("div", { id: "review" }, lists, page.sources.length > 0 && sources.element);
  const main = html("main", {}, review, stepper?.element, coverage && coverageTable(coverage), printed);
  document.body.prepend(banner(page, findings), main);
  if (opened) actions.select(opened);
  else stepper?.load();
}

showPage(JSON.parse(document.getElementById("page")?.textContent ?? ""));

// Lists the findings, the worst first.

import { appendSome, counted, html, withCode } from "./dom.js";

/** @import { Finding, Place, Run, Section, Status } from "./page.js" */
/**
 * @typedef {object} Actions
 * @property {(text: string) => (string | Place)[]} readPlaces
 * @property {(finding: Finding) => void} select
 * @property {(finding: Finding, place: Place) => void} showPlace
 * @property {(finding: Finding, run: Run) => void} showRun
 */

const FINDINGS_LISTED = 100;

/** Each status's sign and word, from the worst to the best. @type {Record<Status, [string, string]>} */
export const STATUSES = {
  failed: ["✕", "failed"],
  unknown: ["?", "undecided"],
  warning: ["!", "to review"],
  skipped: ["–", "skipped"],
  passed: ["✓", "passed"],
  note: ["i", "noted"],
};

/** @param {Finding | undefined} finding */
const rank = (finding) => Object.keys(STATUSES).indexOf(finding?.status ?? "note");

/** @param {Finding[]} findings */
export function worstFirst(findings) {
  return findings.toSorted((one, other) => rank(one) - rank(other));
}

/** @param {Status} status */
export function statusSign(status) {
  return html("span", { class: `sign ${status}`, role: "img", "aria-label": STATUSES[status][1] }, STATUSES[status][0]);
}

/**
 * A report's lines. Those that are indented or quote a file keep their spacing.
 * @param {string} text
 * @param {Finding} finding
 * @param {Actions} actions
 */
function paragraphs(text, finding, actions) {
  return text
    .split("\n")
    .filter(Boolean)
    .map((line) => {
      const isVerbatim = /^ |^\S.*:\d+ \| /.test(line);
      const parts = actions.readPlaces(line).flatMap((part) => {
        if (typeof part === "string") return isVerbatim ? part : withCode(part);
        const name = `${part.path.replace(/.*\//, "")}:${part.line}`;
        return html(
          "button",
          { class: "place", title: part.path, click: () => actions.showPlace(finding, part) },
          name,
        );
      });
      return html("p", { class: isVerbatim ? "verbatim" : undefined }, parts);
    });
}

/** @param {Run} run */
function runInvitation({ steps, loop }) {
  if (steps.length === 0) return "See the state";
  const ending = loop === null || loop === steps.length ? "" : `, ending in a loop of ${steps.length - loop}`;
  return `Step through the trace: ${counted(steps.length, "step")}${ending}`;
}

/**
 * @param {Finding} finding
 * @param {Actions} actions
 * @param {boolean} isOpen
 */
function findingElement(finding, actions, isOpen) {
  const { status, label, title, text, run, sequel } = finding;
  const words = html("span", {}, label && html("small", {}, label), withCode(title));
  const body = html(
    "div",
    { class: "body" },
    paragraphs(text, finding, actions),
    run && html("button", { class: "primary", click: () => actions.showRun(finding, run) }, runInvitation(run)),
    paragraphs(sequel, finding, actions),
  );
  if (!body.hasChildNodes() && finding.places.length === 0) {
    return html("div", { class: `finding ${status}` }, html("div", { class: "summary" }, statusSign(status), words));
  }
  const summary = html(
    "summary",
    { class: "summary", click: () => actions.select(finding) },
    statusSign(status),
    words,
  );
  return html("details", { class: `finding ${status}`, name: "finding", open: isOpen }, summary, body);
}

/**
 * @param {Section[]} sections
 * @param {Actions} actions
 * @param {Finding | undefined} opened
 */
export function findingLists(sections, actions, opened) {
  const sorted = sections.map(({ title, findings }) => ({ title, findings: worstFirst(findings) }));
  sorted.sort((one, other) => rank(one.findings[0]) - rank(other.findings[0]));
  const draw = (/** @type {Finding} */ finding) => findingElement(finding, actions, finding === opened);
  return appendSome(html("div", { id: "findings" }), sorted, FINDINGS_LISTED, ({ title, findings }) => {
    const card = html("section", { class: "card" }, title && html("header", {}, html("h2", {}, title)));
    return appendSome(card, findings, FINDINGS_LISTED, draw);
  });
}

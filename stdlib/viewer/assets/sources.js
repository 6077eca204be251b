// Shows the files that were checked, a pane for each kind, and marks the lines that findings are about.

import { centre, html, refill } from "./dom.js";

/** @import { Finding, Place, Source } from "./page.js" */

// A longer file shows this many lines on each side of the line of interest.
const LINES_AROUND = 1500;
const LEXEMES = /("(?:[^"\\]|\\.)*")|((?:^|\s)#.*)|(^\s*(?:Scenario Outline:|[\p{L}_]+(?::|(?= |$))))/gu;
const LEXEME_KINDS = ["string", "comment", "keyword"];

/** @param {string} line */
function highlighted(line) {
  // Splitting keeps each group, so the parts come in fours: plain text, and then one for each kind.
  return line.split(LEXEMES).map((part, index) => {
    return part && index % 4 ? html("span", { class: LEXEME_KINDS[(index % 4) - 1] }, part) : part;
  });
}

/**
 * The function that splits a text into its words and the places, written `FILE:LINE`, that it names in these files.
 * @param {Source[]} sources
 */
export function placeReader(sources) {
  const paths = sources.map(({ path }) => path.replace(/[^\w]/g, "\\$&"));
  const pattern = new RegExp(`(?<![\\w/.-])(${paths.join("|") || "(?!)"}):(\\d+)`);
  return (/** @type {string} */ text) => {
    const parts = text.split(pattern);
    return parts.flatMap(
      /** @returns {(string | Place)[]} */ (part, index) => {
        return [[part], [{ path: part, line: Number(parts[index + 1]) }], []][index % 3];
      },
    );
  };
}

/**
 * @param {Source[]} files Of one kind.
 * @param {Map<string, string>} flags The status of each `FILE:LINE` that has one.
 */
function sourcePane(files, flags) {
  const listing = html("div", { class: "listing", tabindex: 0, role: "group", "aria-label": `${files[0].kind} text` });
  const options = files.map(({ path }) => html("option", { value: path }, path));
  const menu = html("select", { "aria-label": `${files[0].kind} file`, change: () => draw() }, options);
  /** @type {{ places: Place[], status: string }} */
  let marked = { places: [], status: "" };

  function draw() {
    const { path, text } = files[menu.selectedIndex];
    const wanted = marked.places.filter((place) => place.path === path).map(({ line }) => line);
    const lines = text
      .replace(/^\uFEFF/, "")
      .trimEnd()
      .split(/\r\n?|\n/);
    const first = Math.max(0, (wanted[0] ?? 0) - LINES_AROUND);
    const rows = lines.slice(first, first + 2 * LINES_AROUND).map((line, index) => {
      const number = first + index + 1;
      const kind = wanted.includes(number) ? `marked ${marked.status}` : flags.get(`${path}:${number}`);
      return html("div", { class: kind, "data-line": number }, html("code", {}, highlighted(line)));
    });
    const omitted = lines.length - rows.length;
    refill(listing, rows, omitted > 0 && html("p", { class: "quiet" }, `${omitted} lines are not shown.`));
    centre(listing, rows[wanted[0] - first - 1]);
  }

  /**
   * @param {Place[]} places
   * @param {string} status
   */
  function mark(places, status) {
    marked = { places, status };
    menu.value = places.find((place) => files.some(({ path }) => path === place.path))?.path ?? menu.value;
    draw();
  }
  const heading = html(
    "header",
    {},
    html("h3", {}, files[0].kind),
    files.length > 1 ? menu : html("code", {}, files[0].path),
  );
  return { element: html("section", { class: "card source" }, heading, listing), mark };
}

/**
 * The panes' element, and the function that marks some places in them and scrolls to the first in each.
 * @param {Source[]} sources
 * @param {Finding[]} findings The worst first.
 */
export function sourcePanes(sources, findings) {
  const faults = findings.filter(({ status }) => status === "failed" || status === "warning").reverse();
  const flags = new Map(
    faults.flatMap(({ places, status }) => places.map(({ path, line }) => [`${path}:${line}`, status])),
  );
  const kinds = [...new Set(sources.map(({ kind }) => kind))];
  const panes = kinds.map((kind) =>
    sourcePane(
      sources.filter((source) => source.kind === kind),
      flags,
    ),
  );
  return {
    element: html(
      "div",
      { id: "sources" },
      panes.map(({ element }) => element),
    ),
    mark: (/** @type {Place[]} */ places, /** @type {string} */ status) =>
      panes.forEach((pane) => pane.mark(places, status)),
  };
}

// Tabulates how often each operation ran, and what stopped it.

import { appendSome, counted, html } from "./dom.js";

/** @import { Coverage, Graph } from "./page.js" */

/** Counts the calls that a graph lists. @param {Graph} graph @returns {Coverage} */
export function graphCoverage(graph) {
  const counts = graph.calls.map(() => 0);
  for (const { calls } of graph.states) {
    // The outcomes of a call that has a choice stand side by side, and count once.
    calls?.forEach(([call], index) => {
      if (graph.calls[calls[index - 1]?.[0]]?.text !== graph.calls[call].text) counts[call]++;
    });
  }
  const operations = graph.operations.map((name) => {
    /** @type {Map<string, number>} */
    const reasons = new Map();
    let [tried, ran] = [0, 0];
    graph.calls.forEach(({ op, outcome, reason = "" }, call) => {
      if (op !== name || counts[call] === 0) return;
      tried += counts[call];
      if (outcome === "enabled") ran += counts[call];
      else reasons.set(reason, (reasons.get(reason) ?? 0) + counts[call]);
    });
    return { name, tried, ran, refusals: [...reasons].map(([reason, count]) => ({ reason, count })) };
  });
  const listed = counted(graph.states.filter(({ calls }) => calls).length, "state");
  return {
    scope: graph.whole ? "every reachable state" : `only the ${listed} whose calls are on this page`,
    operations,
  };
}

/** @param {Coverage} coverage */
export function coverageTable({ scope, operations }) {
  const rows = operations.map(({ name, tried, ran, refusals }) => {
    const meter = html("meter", { value: ran, max: tried || 1, "aria-label": `Calls of ${name} that ran` });
    const reasons = appendSome(html("div"), refusals, 12, ({ reason, count }) => {
      return html("div", { class: "refusal" }, html("span", {}, count.toLocaleString("en")), html("code", {}, reason));
    });
    const share = html("td", {}, meter, `${ran.toLocaleString("en")} of ${counted(tried, "call")}`);
    return html(
      "tr",
      { class: ran ? undefined : "warning" },
      html("th", { scope: "row" }, name),
      share,
      html("td", {}, reasons),
    );
  });
  const headings = ["Operation", "Ran in", "Stopped by"].map((word) => html("th", { scope: "col" }, word));
  const heading = html(
    "div",
    {},
    html("h2", {}, "Coverage"),
    html("p", { class: "subject" }, `Counted over ${scope}.`),
  );
  const table = html("table", {}, html("thead", {}, html("tr", {}, headings)), html("tbody", {}, rows));
  return html("section", { id: "coverage", class: "card" }, html("header", {}, heading), table);
}

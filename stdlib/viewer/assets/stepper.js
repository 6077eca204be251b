// Steps through a walk: its steps, the state and what the last step changed, the calls from there, and the graph.

import { appendSome, centre, html, refill, withCode } from "./dom.js";
import { graphDrawing } from "./drawing.js";
import { Walk, members } from "./walk.js";

/** @import { Call, Graph, Run, Step } from "./page.js" */

const STEPS_LISTED = 100;
const CALLS_LISTED = 24;
const STOPS = {
  disabled: "Disabled",
  bounded: "Past a bound",
  error: "Error",
  enabled: "Enabled, but what follows is not on this page",
};

/**
 * A value, with the members that another lacks inside this tag.
 * @param {string} text
 * @param {string} other
 * @param {"ins" | "del"} tag
 */
function difference(text, other, tag) {
  const [own, others] = [members(text), members(other)];
  const known = new Set([...others, ", "]);
  const isSame = (/** @type {string} */ part, /** @type {number} */ index) =>
    text.startsWith("[") ? others[index] === part || /^(, |\])$/.test(part) : known.has(part);
  return own.map((part, index) => (isSame(part, index) ? part : html(tag, {}, part)));
}

/** @param {Walk} walk */
function valueRows(walk) {
  const [after, before] = [walk.valuesAt(walk.at), walk.valuesAt(Math.max(0, walk.at - 1))];
  return [...new Set([...after.keys(), ...before.keys()])].map((name) => {
    const [now, was] = [after.get(name), before.get(name)];
    const heading = html("th", { scope: "row" }, name);
    if (now === was) return html("tr", {}, heading, html("td", {}, now));
    const past = html(
      "div",
      { class: "was" },
      was === undefined ? "new" : ["was ", ...difference(was, now ?? "", "del")],
    );
    const present = now === undefined ? "gone" : difference(now, was ?? "", "ins");
    return html("tr", { class: "changed" }, heading, html("td", {}, present, past));
  });
}

/** What there is to say of the latest step, and of the state. @param {Walk} walk */
function remarks(walk) {
  const { graph, run, at, state } = walk;
  const call = walk.callBefore(at);
  const { broken } = graph.states[state];
  /** @type {(kind: string, words: string, code?: string) => Element} */
  const remark = (kind, words, code) => html("p", { class: `remark ${kind}` }, words, code && html("code", {}, code));
  const renamed = [...walk.namingAt(at).names].filter(([canonical, own]) => canonical !== own);
  const aliases = renamed.map(([canonical, own]) => `${own} as ${canonical}`).join(", ");
  const isLast = at === run.steps.length && run.loop !== null;
  return [
    call &&
      call.outcome !== "enabled" &&
      remark("failed", `${call.text} did not run. ${STOPS[call.outcome]}: `, call.reason),
    broken && remark("failed", "This state breaks an invariant: ", broken),
    isLast && run.loop === at && remark("warning", "The run stays here: nothing more happens."),
    isLast && run.loop !== at && remark("warning", `The run goes back to step ${(run.loop ?? 0) + 1}, for ever.`),
    call?.result !== undefined && remark("", "The call gives ", call.result),
    aliases && remark("note", "Here the graph has ", aliases),
  ];
}

/**
 * @param {Walk} walk
 * @param {(at: number) => void} goTo
 */
function stepItems(walk, goTo) {
  const { steps, loop } = walk.run;
  const [first, last] = [Math.max(0, walk.at - STEPS_LISTED), Math.min(steps.length, walk.at + STEPS_LISTED)];
  return Array.from({ length: last - first + 1 }, (_, offset) => {
    const at = first + offset;
    const call = walk.callBefore(at);
    const [before, after] = [walk.valuesAt(Math.max(0, at - 1)), walk.valuesAt(at)];
    const changed = [...after.keys()].filter((name) => after.get(name) !== before.get(name));
    const isFault = (call && call.outcome !== "enabled") || walk.graph.states[walk.stateAt(at)].broken;
    const button = html(
      "button",
      { class: isFault ? "failed" : undefined, "aria-current": at === walk.at && "step", click: () => goTo(at) },
      html("span", { class: "number" }, String(at)),
      html("span", {}, html("code", {}, call?.text ?? "start"), html("small", {}, changed.join(", "))),
    );
    const opening = loop !== null && at === loop + 1 && html("div", { class: "loop-title" }, "↻ again and again");
    return html("li", { class: loop !== null && at > loop ? "loop" : undefined }, opening, button);
  });
}

/**
 * A button for each call that can be made, and the others under their reasons.
 * @param {Walk} walk
 * @param {(step: Step) => void} take
 */
function callLists(walk, take) {
  const { graph } = walk;
  const { calls, broken } = graph.states[walk.state];
  const note = (/** @type {string} */ words) => html("p", { class: "quiet" }, words);
  if (!calls) return [note(broken ? "A search goes no further than a broken state." : "They are not on this page.")];

  /** @type {Step[]} */
  const open = [];
  /** @type {Map<string, Call[]>} */
  const stopped = new Map();
  for (const [number, to] of calls) {
    const call = walk.callAt(walk.at, number);
    const key = JSON.stringify([call.op, call.outcome, call.reason]);
    if (to !== null) open.push({ call: number, to });
    else if (!stopped.get(key)?.push(call)) stopped.set(key, [call]);
  }
  const planned = walk.next === null ? undefined : walk.run.steps[walk.next - 1];
  const buttons = appendSome(html("div", { class: "calls" }), open, CALLS_LISTED, (step) => {
    const { text, result } = walk.callAt(walk.at, step.call);
    const isPlanned = step.call === planned?.call && step.to === planned.to;
    const outcome = html("small", {}, `${result === undefined ? "" : ` gives ${result}`} → S${step.to}`);
    return html("button", { class: isPlanned ? "planned" : undefined, click: () => take(step) }, text, outcome);
  });
  const reasons = appendSome(html("div", { class: "stops" }), [...stopped.values()], CALLS_LISTED, (group) => {
    const { outcome, reason } = group[0];
    const names = appendSome(html("div", { class: "calls" }), group, CALLS_LISTED, ({ text }) =>
      html("span", {}, text),
    );
    return html(
      "div",
      { class: `stop ${outcome}` },
      html("p", {}, STOPS[outcome], reason && [": ", html("code", {}, reason)]),
      names,
    );
  });
  const tried = new Set(calls.map(([call]) => graph.calls[call].op));
  const untried = graph.operations.filter((name) => !tried.has(name));
  return [
    !calls.some(([call]) => graph.calls[call].outcome === "enabled") && note("No call is enabled here."),
    buttons,
    reasons,
    untried.length > 0 && note(`No inputs to try here: ${untried.join(", ")}`),
  ];
}

/**
 * The stepper's element, and the function that puts a run in it: by default, one with no steps yet.
 * @param {Graph} graph
 */
export function graphStepper(graph) {
  const empty = (/** @type {number} */ start) => ({ start, steps: [], loop: null });
  let walk = new Walk(graph, empty(graph.starts[0]));
  /** @param {() => unknown} change */
  const changing = (change) => () => {
    change();
    draw();
  };
  const goTo = (/** @type {number | null} */ at) => changing(() => (walk.at = Math.max(0, at ?? walk.at)))();
  const [goBack, goOn] = [() => goTo(walk.at - 1), () => goTo(walk.next)];

  const drawing = graphDrawing(graph, (state) => changing(() => walk.visit(state))(), draw);
  const back = html("button", { click: goBack, "aria-keyshortcuts": "ArrowLeft" }, "← Back");
  const forward = html("button", { click: goOn, "aria-keyshortcuts": "ArrowRight" }, "Next →");
  const reset = html("button", { click: changing(() => (walk = new Walk(graph, walk.original))) }, "Reset");
  const options = graph.starts.map((start) => html("option", { value: start }, `Start at S${start}`));
  const restart = changing(() => Object.assign(walk, { run: empty(Number(starts.value)), at: 0 }));
  const starts = html("select", { "aria-label": "Initial state", change: restart }, options);
  const [subject, position] = [html("p", { class: "subject" }), html("span", { class: "position", role: "status" })];
  const steps = html("ol", { class: "steps", "aria-label": "Steps" });
  const [values, calls] = [html("div", { class: "details" }), html("div", { class: "details" })];
  const controls = html("div", { class: "controls" }, position, options.length > 1 && starts, reset, back, forward);
  const heading = html("header", {}, html("div", {}, html("h2", {}, "Step through"), subject), controls);
  const body = html("div", { class: "panes" }, steps, values, calls, drawing.element);
  const element = html("section", { id: "stepper", class: "card", tabindex: -1 }, heading, body);

  element.addEventListener("keydown", (event) => {
    const move = { ArrowLeft: goBack, ArrowRight: goOn }[event.key];
    if (!move || event.altKey || /** @type {Element} */ (event.target).matches(".canvas, select")) return;
    event.preventDefault();
    move();
  });

  function draw() {
    const hadFocus = element.contains(document.activeElement);
    const isOwn = walk.run !== walk.original;
    refill(position, `Step ${walk.at} of ${walk.run.steps.length}`, isOwn && ", on your own path");
    [back.disabled, forward.disabled, reset.disabled] = [walk.at === 0, walk.next === null, !isOwn];
    starts.value = String(walk.run.start);
    refill(steps, stepItems(walk, goTo));
    const table = html("table", { class: "values" }, html("tbody", {}, valueRows(walk)));
    refill(values, html("h3", {}, `State S${walk.state}`), remarks(walk), table);
    refill(
      calls,
      html("h3", {}, "Calls from here"),
      callLists(walk, (step) => changing(() => walk.take(step))()),
    );
    centre(steps, steps.querySelector("[aria-current]"));
    drawing.show(walk);
    // The button that was pressed may be gone or disabled, and the keyboard must not lose its place.
    if (hadFocus && !element.querySelector(":focus:not(:disabled)")) element.focus({ preventScroll: true });
  }

  /**
   * @param {string} title
   * @param {Run} run
   */
  function load(title = "Pick a call to make it.", run = empty(graph.starts[0]), at = run.steps.length) {
    walk = new Walk(graph, run);
    refill(subject, withCode(title));
    goTo(at);
  }
  return { element, load };
}

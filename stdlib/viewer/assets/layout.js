// Chooses what to draw of a graph, all of it or the states round the reader's place, and has dagre lay that out.

import { members } from "./walk.js";

/** @import { Graph } from "./page.js" */
/** @import { Walk } from "./walk.js" */
/** @typedef {ReturnType<typeof laidOut>} Plan */
/** @typedef {{ from: number, to: number, calls: Set<number> }} Arrow All the calls from one state to another. */

const WHOLE = { states: 60, arrows: 160 };
const PART = { steps: 4, successors: 6, sideTurns: 2, leastStates: 7 };
const SPACING = { nodesep: 12, edgesep: 12, ranksep: 36, marginx: 14, marginy: 14 };
export const TEXT = { width: 7.3, height: 16, columns: 36, valueLines: 4, callLines: 3 };

/**
 * @param {Arrow[]} arrows
 * @param {number} from
 * @param {number} call
 * @param {number} to
 */
function addCall(arrows, from, call, to) {
  const known = arrows.find((arrow) => arrow.from === from && arrow.to === to);
  if (known) known.calls.add(call);
  else arrows.push({ from, to, calls: new Set([call]) });
}

/** Every arrow, or null if there are too many to read. @param {Graph} graph */
export function allArrows(graph) {
  if (graph.states.length > WHOLE.states) return null;
  /** @type {Arrow[]} */
  const arrows = [];
  graph.states.forEach(({ calls }, from) =>
    calls?.forEach(([call, to]) => to !== null && addCall(arrows, from, call, to)),
  );
  return arrows.length > WHOLE.arrows ? null : arrows;
}

/** The nearest steps of a walk, the calls from where it stands, and a few turns off those. @param {Walk} walk */
export function nearArrows(walk) {
  /** @type {Arrow[]} */
  const arrows = [];
  const { graph, run } = walk;
  const states = new Set([walk.state]);
  for (let at = Math.max(0, walk.at - PART.steps); at < Math.min(run.steps.length, walk.at + PART.steps); at++) {
    const { call, to } = run.steps[at];
    if (graph.calls[call].outcome === "enabled") addCall(arrows, walk.stateAt(at), call, to);
    states.add(walk.stateAt(at)).add(to);
  }
  const passed = new Set(states);
  const most = states.size + PART.successors;
  for (const [call, to] of graph.states[walk.state].calls ?? []) {
    if (to === null || (states.size === most && !states.has(to))) continue;
    states.add(to);
    addCall(arrows, walk.state, call, to);
  }
  const onRun = new Set([run.start, ...run.steps.map(({ to }) => to)]);
  for (const from of states) {
    if (from === walk.state || (!passed.has(from) && states.size >= PART.leastStates)) continue;
    const room = states.size + PART.sideTurns;
    for (const [call, to] of graph.states[from].calls ?? []) {
      if (to === null || states.has(to) || onRun.has(to) || states.size === room) continue;
      states.add(to);
      addCall(arrows, from, call, to);
    }
  }
  return arrows;
}

/**
 * @param {string[]} lines
 * @param {number} most
 */
function abridged(lines, most) {
  const kept = lines.length > most ? [...lines.slice(0, most - 1), `and ${lines.length - most + 1} more`] : lines;
  return kept.map((line) => (line.length > TEXT.columns ? `${line.slice(0, TEXT.columns - 1)}…` : line));
}

/**
 * @param {string[]} lines
 * @param {number} padding
 */
function boxFor(lines, padding) {
  const columns = Math.max(...lines.map((line) => line.length));
  return { lines, width: columns * TEXT.width + 2 * padding, height: lines.length * TEXT.height + 1.5 * padding };
}

/**
 * A value as a state's box has it. Of a map with the same keys as before, that is just the entries that changed.
 * @param {[string, string]} value
 * @param {string | undefined} before
 */
function valueLine([name, text], before = "") {
  const [own, others] = [members(text), members(before)];
  const keyOf = (/** @type {string} */ entry) => entry.slice(0, entry.lastIndexOf(": ") + 1);
  const changed = own.filter((part, index) => part !== others[index]);
  const isUpdate =
    own.length === others.length &&
    own.every((part, index) => {
      return part === others[index] || (keyOf(part) !== "" && keyOf(part) === keyOf(others[index]));
    });
  return isUpdate && own.length > 3 ? `${name} … ${changed.join(", ")}` : `${name} = ${text}`;
}

/**
 * A state's name, its values, and the calls that leave it as it is.
 * @param {Graph} graph
 * @param {number} id
 * @param {number[]} known Values that need not be shown.
 * @param {Arrow | undefined} loop
 */
function stateLines(graph, id, known, loop) {
  const { values, broken } = graph.states[id];
  const before = new Map(known.map((value) => graph.values[value]));
  const fresh = values.filter((value) => !known.includes(value)).map((value) => graph.values[value]);
  return [
    `S${id}${graph.starts.includes(id) ? " · start" : ""}${broken ? " · broken" : ""}`,
    ...abridged(
      fresh.map((value) => valueLine(value, before.get(value[0]))),
      TEXT.valueLines,
    ),
    ...abridged(loop ? [`↻ ${[...loop.calls].map((call) => graph.calls[call].text).join(", ")}`] : [], 1),
  ];
}

/**
 * @param {Graph} graph
 * @param {Map<number, number[]>} states Each with the values that its box need not show.
 * @param {Arrow[]} arrows
 * @param {string} direction
 */
function laidOut(graph, states, arrows, direction) {
  const { graphlib, layout } = Reflect.get(globalThis, "dagre");
  const plan = new graphlib.Graph().setGraph({ rankdir: direction, ...SPACING });
  for (const [id, known] of states) {
    const loop = arrows.find(({ from, to }) => from === id && to === id);
    plan.setNode(`S${id}`, boxFor(stateLines(graph, id, known, loop), 8));
  }
  for (const { from, to, calls } of arrows.filter(({ from, to }) => from !== to)) {
    const lines = abridged(
      [...calls].map((call) => graph.calls[call].text),
      TEXT.callLines,
    );
    plan.setEdge(`S${from}`, `S${to}`, { ...boxFor(lines, 2), labelpos: "c" });
  }
  layout(plan);
  return plan;
}

/**
 * The whole graph, the way round that best fits a canvas. A value that is the same in every state is left out.
 * @param {Graph} graph
 * @param {Arrow[]} arrows
 * @param {Element} canvas
 */
export function wholeLayout(graph, arrows, canvas) {
  const { states } = graph;
  const shared = states[0].values.filter((value) => states[1] && states.every(({ values }) => values.includes(value)));
  const plans = ["LR", "TB"].map((way) => laidOut(graph, new Map(states.map((_, id) => [id, shared])), arrows, way));
  return scaleToFit(plans[0], canvas) >= scaleToFit(plans[1], canvas) ? plans[0] : plans[1];
}

/**
 * @param {Plan} plan
 * @param {Element} canvas
 */
export function scaleToFit(plan, canvas) {
  return Math.min(1, canvas.clientWidth / plan.graph().width, canvas.clientHeight / plan.graph().height);
}

/**
 * A part of the graph. Each state shows only what the first arrow into it changed.
 * @param {Walk} walk
 * @param {Arrow[]} arrows
 * @param {Element} canvas
 */
export function nearLayout({ graph, state }, arrows, canvas) {
  /** @type {Map<number, number[]>} */
  const states = new Map([[arrows[0]?.from ?? state, []]]);
  for (const { from, to } of arrows) if (!states.has(to)) states.set(to, graph.states[from].values);
  return laidOut(graph, states, arrows, canvas.clientWidth > canvas.clientHeight ? "LR" : "TB");
}

// Draws a graph: all of a small one, and of a larger one the states round the reader's place. dagre lays it out.

import { centre, counted, html, refill, svg } from "./dom.js";
import { members } from "./walk.js";

/** @import { Graph } from "./page.js" */
/** @import { Walk } from "./walk.js" */
/** @typedef {{ x: number, y: number }} Point */
/** @typedef {{ from: number, to: number, calls: Set<number> }} Arrow All the calls from one state to another. */

const WHOLE = { states: 24, arrows: 48 };
const PART = { steps: 3, successors: 6 };
const SPACING = { nodesep: 12, edgesep: 12, ranksep: 36, marginx: 14, marginy: 14 };
const TEXT = { width: 7.3, height: 16, columns: 36, valueLines: 4, callLines: 3 };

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
function allArrows(graph) {
  if (graph.states.length > WHOLE.states) return null;
  /** @type {Arrow[]} */
  const arrows = [];
  graph.states.forEach(({ calls }, from) => calls?.forEach(([call, to]) => to !== null && addCall(arrows, from, call, to)));
  return arrows.length > WHOLE.arrows ? null : arrows;
}

/** The nearest steps of a walk, and the calls from where it stands. @param {Walk} walk */
function nearArrows(walk) {
  /** @type {Arrow[]} */
  const arrows = [];
  const { graph, run } = walk;
  const states = new Set([walk.state]);
  for (let at = Math.max(0, walk.at - PART.steps); at < Math.min(run.steps.length, walk.at + PART.steps); at++) {
    const { call, to } = run.steps[at];
    if (graph.calls[call].outcome === "enabled") addCall(arrows, walk.stateAt(at), call, to);
    states.add(walk.stateAt(at)).add(to);
  }
  const most = states.size + PART.successors;
  for (const [call, to] of graph.states[walk.state].calls ?? []) {
    if (to === null || (states.size === most && !states.has(to))) continue;
    states.add(to);
    addCall(arrows, walk.state, call, to);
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

/** @param {ReturnType<typeof boxFor> & Point} box */
function boxShapes({ x, y, width, height, lines }) {
  const top = y - ((lines.length - 1) * TEXT.height) / 2;
  return [
    svg("rect", { x: x - width / 2, y: y - height / 2, width, height, rx: 7 }),
    ...lines.map((line, index) => svg("text", { x, y: top + index * TEXT.height }, line)),
  ];
}

/** A curve from the first point to the last that rounds the corners between them. @param {Point[]} points */
function curve(points) {
  const bends = points.slice(1, -1).map(({ x, y }, index) => {
    const next = points[index + 2];
    const end = index === points.length - 3 ? next : { x: (x + next.x) / 2, y: (y + next.y) / 2 };
    return `Q${x},${y} ${end.x},${end.y}`;
  });
  return `M${points[0].x},${points[0].y} ${bends.join(" ")}`;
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
  const isUpdate = own.length === others.length && own.every((part, index) => {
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
    ...abridged(fresh.map((value) => valueLine(value, before.get(value[0]))), TEXT.valueLines),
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
    const lines = abridged([...calls].map((call) => graph.calls[call].text), TEXT.callLines);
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
function wholeLayout(graph, arrows, canvas) {
  const { states } = graph;
  const shared = states[0].values.filter((value) => states[1] && states.every(({ values }) => values.includes(value)));
  const plans = ["LR", "TB"].map((way) => laidOut(graph, new Map(states.map((_, id) => [id, shared])), arrows, way));
  const [across, down] = plans.map((plan) => {
    return Math.min(1, canvas.clientWidth / plan.graph().width, canvas.clientHeight / plan.graph().height);
  });
  return across >= down ? plans[0] : plans[1];
}

/**
 * A part of the graph. Each state shows only what the first arrow into it changed.
 * @param {Walk} walk
 * @param {Arrow[]} arrows
 * @param {Element} canvas
 */
function nearLayout({ graph, state }, arrows, canvas) {
  /** @type {Map<number, number[]>} */
  const states = new Map([[arrows[0]?.from ?? state, []]]);
  for (const { from, to } of arrows) if (!states.has(to)) states.set(to, graph.states[from].values);
  return laidOut(graph, states, arrows, canvas.clientWidth > canvas.clientHeight ? "LR" : "TB");
}

/**
 * The element that shows a graph, and the function that shows a walk in it.
 * @param {Graph} graph
 * @param {(state: number) => void} onPick
 */
export function graphDrawing(graph, onPick) {
  const everyArrow = allArrows(graph);
  /** @type {ReturnType<typeof laidOut>} */
  let plan;
  const marksAccepting = graph.states.some((state) => !state.accepting);
  const canvas = html("div", { class: "canvas", tabindex: 0, role: "group", "aria-label": "State graph" });
  const caption = html("span");
  const fit = html("input", { type: "checkbox", change: () => canvas.classList.toggle("fitted", fit.checked) });

  /** @param {Walk} walk */
  function show(walk) {
    const arrows = everyArrow ?? nearArrows(walk);
    plan = everyArrow ? (plan ?? wholeLayout(graph, arrows, canvas)) : nearLayout(walk, arrows, canvas);
    /** @type {number[]} */
    const states = plan.nodes().map((/** @type {string} */ name) => Number(name.slice(1)));
    const taken = new Map(walk.run.steps.map(({ call, to }, at) => [`${walk.stateAt(at)} ${call} ${to}`, at]));

    const arrowShapes = arrows.filter(({ from, to }) => from !== to).map(({ from, to, calls }) => {
      const edge = plan.edge(`S${from}`, `S${to}`);
      const isTaken = [...calls].some((call) => taken.has(`${from} ${call} ${to}`));
      const kind = isTaken ? "taken" : from === walk.state ? "open" : "other";
      const path = svg("path", { d: curve(edge.points), "marker-end": `url(#head-${kind})` });
      return svg("g", { class: `arrow ${kind}` }, path, boxShapes(edge));
    });
    const stateShapes = states.map((id) => {
      const { broken, accepting } = graph.states[id];
      const kinds = [id === walk.state && "current", broken && "broken", marksAccepting && accepting && "accepting"];
      const attributes = { class: ["state", ...kinds].filter(Boolean).join(" "), click: () => onPick(id) };
      return svg("g", { ...attributes, "data-state": id }, boxShapes(plan.node(`S${id}`)));
    });
    const heads = ["taken", "open", "other"].map((kind) => {
      const size = { markerWidth: 9, markerHeight: 8, refX: 8, refY: 4, markerUnits: "userSpaceOnUse", orient: "auto" };
      return svg("marker", { id: `head-${kind}`, class: kind, ...size }, svg("path", { d: "M0,0 9,4 0,8z" }));
    });

    const { width, height } = plan.graph();
    const held = counted(graph.states.length, "state") + (graph.whole ? "" : " on this page");
    const extent = everyArrow ? `All ${held}` : `${states.length} of ${held}, each with what its step changed`;
    refill(caption, extent, marksAccepting && ". A heavy border marks one where a run may end");
    const style = `--width: ${width}px; --height: ${height}px`;
    const picture = { style, viewBox: `0 0 ${width} ${height}`, role: "img", "aria-label": extent };
    refill(canvas, svg("svg", picture, svg("defs", {}, heads), arrowShapes, stateShapes));
    centre(canvas, canvas.querySelector(".current"));
  }

  const legend = html("figcaption", {}, caption, html("label", {}, fit, " Fit"));
  return { element: html("figure", { class: "drawing" }, canvas, legend), show };
}

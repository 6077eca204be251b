// Draws a graph as SVG, and marks the reader's walk in it.

import { centre, counted, html, refill, svg } from "./dom.js";
import { TEXT, allArrows, nearArrows, nearLayout, scaleToFit, wholeLayout } from "./layout.js";

/** @import { Arrow, Plan } from "./layout.js" */
/** @import { Graph } from "./page.js" */
/** @import { Walk } from "./walk.js" */
/** @typedef {{ x: number, y: number }} Point */

// A graph opens whole if it has no more arrows than this, and fits at this scale.
const SMALL = { arrows: 30, scale: 0.8 };

/** @param {Point & { width: number, height: number, lines: string[] }} box */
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
 * @param {Plan} plan
 * @param {Arrow[]} arrows
 * @param {Walk} walk
 */
function arrowShapes(plan, arrows, walk) {
  const taken = new Set(walk.run.steps.map(({ call, to }, at) => `${walk.stateAt(at)} ${call} ${to}`));
  const heads = ["taken", "open", "other"].map((kind) => {
    const size = { markerWidth: 9, markerHeight: 8, refX: 8, refY: 4, markerUnits: "userSpaceOnUse", orient: "auto" };
    return svg("marker", { id: `head-${kind}`, class: kind, ...size }, svg("path", { d: "M0,0 9,4 0,8z" }));
  });
  const between = arrows.filter(({ from, to }) => from !== to);
  const shapes = between.map(({ from, to, calls }) => {
    const edge = plan.edge(`S${from}`, `S${to}`);
    const isTaken = [...calls].some((call) => taken.has(`${from} ${call} ${to}`));
    const kind = isTaken ? "taken" : from === walk.state ? "open" : "other";
    const path = svg("path", { d: curve(edge.points), "marker-end": `url(#head-${kind})` });
    return svg("g", { class: `arrow ${kind}` }, path, boxShapes(edge));
  });
  return [svg("defs", {}, heads), ...shapes];
}

/**
 * The element that shows a graph, and the function that shows a walk in it.
 * @param {Graph} graph
 * @param {(state: number) => void} onPick
 * @param {() => void} redraw
 */
export function graphDrawing(graph, onPick, redraw) {
  const everyArrow = allArrows(graph);
  const marksAccepting = new Set(graph.states.map(({ accepting }) => accepting)).size > 1;
  const canvas = html("div", { class: "canvas", tabindex: 0, role: "group", "aria-label": "State graph" });
  const caption = html("span");
  const [whole, fit] = ["whole", "fit"].map((name) => html("input", { type: "checkbox", name, change: redraw }));
  /** @type {Plan} */
  let wholePlan;

  /** @param {Walk} walk */
  function show(walk) {
    if (everyArrow && everyArrow.length <= SMALL.arrows && !wholePlan) {
      wholePlan = wholeLayout(graph, everyArrow, canvas);
      whole.checked = scaleToFit(wholePlan, canvas) >= SMALL.scale;
    }
    const arrows = everyArrow && whole.checked ? everyArrow : nearArrows(walk);
    const plan = whole.checked ? (wholePlan ??= wholeLayout(graph, arrows, canvas)) : nearLayout(walk, arrows, canvas);
    const stateShapes = plan.nodes().map((/** @type {string} */ name) => {
      const id = Number(name.slice(1));
      const { broken, accepting } = graph.states[id];
      const kinds = [id === walk.state && "current", broken && "broken", marksAccepting && accepting && "accepting"];
      const attributes = { class: ["state", ...kinds].filter(Boolean).join(" "), click: () => onPick(id) };
      return svg("g", { ...attributes, "data-state": id }, boxShapes(plan.node(name)));
    });

    const { width, height } = plan.graph();
    const held = counted(graph.states.length, "state") + (graph.whole ? "" : " on this page");
    const extent = whole.checked ? `All ${held}.` : `${stateShapes.length} of ${held}, with what each step changed.`;
    refill(caption, extent, marksAccepting && " A run may end where the border is heavy.");
    const size = { style: `--width: ${width}px; --height: ${height}px`, viewBox: `0 0 ${width} ${height}` };
    const picture = svg("svg", { ...size, role: "img", "aria-label": extent }, arrowShapes(plan, arrows, walk));
    picture.append(...stateShapes);
    refill(canvas, picture);
    centre(canvas, canvas.querySelector(".current"));
  }

  const options = [everyArrow && html("label", {}, whole, " Whole graph"), html("label", {}, fit, " Fit")];
  return { element: html("figure", { class: "drawing" }, canvas, html("figcaption", {}, caption, options)), show };
}

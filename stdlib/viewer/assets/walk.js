// A reader's way through a graph. It starts as a finding's run, and leaves that wherever the reader picks another call.

/** @import { Call, Graph, Run, Step } from "./page.js" */

const STRING = /"((?:[^"\\]|\\.)*)"/g;

/**
 * Objects' canonical names change from state to state. Along a walk each keeps one name, given as a printed trace
 * gives it (see `traces.patlang`).
 * @typedef {object} Naming
 * @property {Map<string, string>} names By canonical name.
 * @property {Map<string, number>} counts The last number of each kind.
 */

/**
 * @param {Naming} naming
 * @param {string[]} created
 */
function withObjects(naming, created = []) {
  const [names, counts] = [new Map(naming.names), new Map(naming.counts)];
  for (const name of created) {
    const kind = name.split("#")[0];
    counts.set(kind, (counts.get(kind) ?? 0) + 1);
    names.set(name, `${kind}#${counts.get(kind)}`);
  }
  return { names, counts };
}

/**
 * @param {Naming} naming
 * @param {Call} call
 */
function namingAfter(naming, { created, renaming }) {
  if (!created && !renaming) return naming;
  const { names, counts } = withObjects(naming, created);
  return { names: renaming ? new Map(renaming.map(([old, now]) => [now, names.get(old) ?? old])) : names, counts };
}

/**
 * Text under a naming. A set or map of objects is sorted again, or a renaming would pass for a change.
 * @param {string} text
 * @param {Naming} naming
 */
function renamed(text, naming) {
  if (naming.names.size === 0 || !text.includes("#")) return text;
  const result = text.replace(STRING, (_, name) => `"${naming.names.get(name) ?? name}"`);
  if (!result.startsWith("{")) return result;
  const entries = members(result).filter((part) => part !== ", ");
  return `{${entries.slice(1, -1).sort().join(", ")}}`;
}

/** A printed collection's brackets, members and commas; any other value whole. @param {string} text */
export function members(text) {
  const parts = [""];
  let depth = 0;
  for (const [token] of text.matchAll(/"(?:[^"\\]|\\.)*"|, |[^]/g)) {
    if (token === "]" || token === "}") depth--;
    if (depth === 0 || (depth === 1 && token === ", ")) parts.push(token, "");
    else parts[parts.length - 1] += token;
    if (token === "[" || token === "{") depth++;
  }
  return /^[[{]/.test(text) ? parts.filter(Boolean) : [text];
}

export class Walk {
  /** @type {WeakMap<Run, Naming[]>} */
  #namings = new WeakMap();

  /**
   * @param {Graph} graph
   * @param {Run} run
   */
  constructor(graph, run) {
    this.graph = graph;
    this.original = run;
    this.run = run;
    /** How many of the steps have been taken. */
    this.at = 0;
  }

  /** @param {number} at */
  stateAt(at) {
    return at === 0 ? this.run.start : this.run.steps[at - 1].to;
  }

  get state() {
    return this.stateAt(this.at);
  }

  /** The variables' printed values after that many steps. @param {number} at */
  valuesAt(at) {
    const numbers = this.run.steps[at - 1]?.values ?? this.graph.states[this.stateAt(at)].values;
    const naming = this.namingAt(at);
    const values = numbers.map((number) => this.graph.values[number]);
    return new Map(values.map(([name, text]) => [naming.names.get(name) ?? name, renamed(text, naming)]));
  }

  /**
   * A call as it reads when it is made after that many steps.
   * @param {number} at
   * @param {number} number
   */
  callAt(at, number) {
    const call = this.graph.calls[number];
    const naming = withObjects(this.namingAt(at), call.created);
    return { ...call, text: renamed(call.text, naming), result: call.result && renamed(call.result, naming) };
  }

  /** The step that brings the walk to this point; none at the start. @param {number} at */
  callBefore(at) {
    return at > 0 ? this.callAt(at - 1, this.run.steps[at - 1].call) : undefined;
  }

  /** @param {number} at */
  namingAt(at) {
    const { graph, run } = this;
    let namings = this.#namings.get(run);
    if (!namings) {
      const objects = graph.states[run.start].values
        .map((value) => graph.values[value][0])
        .filter((name) => name.includes("#"));
      objects.sort((one, other) => one.localeCompare(other, "en", { numeric: true }));
      namings = [withObjects({ names: new Map(), counts: new Map() }, objects)];
      for (const { call } of run.steps) namings.push(namingAfter(namings[namings.length - 1], graph.calls[call]));
      this.#namings.set(run, namings);
    }
    return namings[at];
  }

  /** Where going forward leads, which from the end of a loop is its first step; null if nowhere. */
  get next() {
    const { steps, loop } = this.run;
    if (this.at < steps.length) return this.at + 1;
    return loop !== null && loop < steps.length ? loop + 1 : null;
  }

  /** Makes a call. Unless the run makes it too, the rest of the run is dropped. @param {Step} step */
  take(step) {
    const next = this.next;
    const planned = next === null ? null : this.run.steps[next - 1];
    if (next !== null && planned?.call === step.call && planned.to === step.to) {
      this.at = next;
      return;
    }
    const taken = this.run.steps.slice(0, this.at).filter(({ call }) => this.graph.calls[call].outcome === "enabled");
    this.run = { start: this.run.start, steps: [...taken, step], loop: null };
    this.at = this.run.steps.length;
  }

  /** Goes to a state: back if it has been passed, else by a shortest way from here or from a start.
   * @param {number} goal */
  visit(goal) {
    const onward = this.wayFrom(this.state, goal);
    if (onward?.length === 1) return this.take(onward[0]);
    for (let at = 0; at <= this.run.steps.length; at++) {
      if (this.stateAt(at) !== goal) continue;
      this.at = at;
      return;
    }
    if (onward) return onward.forEach((step) => this.take(step));
    for (const start of this.graph.starts) {
      const steps = this.wayFrom(start, goal);
      if (!steps) continue;
      this.run = { start, steps, loop: null };
      this.at = steps.length;
      return;
    }
  }

  /**
   * @param {number} start
   * @param {number} goal
   */
  wayFrom(start, goal) {
    /** @type {Map<number, [from: number, step: Step] | null>} */
    const ways = new Map([[start, null]]);
    for (const from of ways.keys()) {
      if (ways.has(goal)) break;
      for (const [call, to] of this.graph.states[from].calls ?? []) {
        if (to !== null && !ways.has(to)) ways.set(to, [from, { call, to }]);
      }
    }
    if (!ways.has(goal)) return null;
    const steps = [];
    for (let way = ways.get(goal); way; way = ways.get(way[0])) steps.push(way[1]);
    return steps.reverse();
  }
}

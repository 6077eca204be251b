// The record that `page.patlang` writes into a page.

export interface Page {
  title: string;
  command: string;
  /** The command's exit code, or null for an export, which gives no verdict. */
  code: number | null;
  sections: Section[];
  sources: Source[];
  graph: Graph | null;
  coverage: Coverage | null;
}

export interface Section {
  title: string;
  findings: Finding[];
}

export type Status = "failed" | "unknown" | "warning" | "skipped" | "passed" | "note";

export interface Finding {
  status: Status;
  label: string;
  title: string;
  /** What comes before the run, and after it. */
  text: string;
  sequel: string;
  places: Place[];
  run: Run | null;
}

export interface Place {
  path: string;
  line: number;
}

export interface Source {
  kind: string;
  path: string;
  text: string;
}

export interface Coverage {
  scope: string;
  operations: { name: string; tried: number; ran: number; refusals: { reason: string; count: number }[] }[];
}

/** States share their values and calls, and name each by its index here. */
export interface Graph {
  starts: number[];
  states: State[];
  /** Whether these are all the reachable states, with all their calls. */
  whole: boolean;
  operations: string[];
  values: [name: string, text: string][];
  calls: Call[];
}

export interface State {
  values: number[];
  /** Null if they are not listed. `to` is null if the call is stopped, or leads to a state that the page lacks. */
  calls: [call: number, to: number | null][] | null;
  accepting?: boolean;
  /** The invariant that is false here. */
  broken?: string;
}

export interface Call {
  op: string;
  text: string;
  outcome: "enabled" | "disabled" | "bounded" | "error";
  reason?: string;
  result?: string;
  /** The objects that it makes; and, for each that remains, its canonical name in the next state. */
  created?: string[];
  renaming?: [before: string, after: string][];
}

export interface Run {
  start: number;
  steps: Step[];
  /** The steps after this many repeat for ever. If there are none, nothing more happens. */
  loop: number | null;
}

/** A call that is stopped stays in its state. If it went wrong, it may have the `values` that it had come to. */
export interface Step {
  call: number;
  to: number;
  values?: number[];
}

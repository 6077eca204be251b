/** Texts by their paths. */
export type Files = Record<string, string>;

/** All that a run needs, and so all that a link carries. `command` is what follows `pat`. */
export interface Work {
  command: string;
  files: Files;
}

export interface Entry extends Work {
  id: string;
  group: string;
  title: string;
  about: string;
}

/** What the page asks of the worker. */
export interface Job {
  module: WebAssembly.Module;
  words: string[];
  files: Files;
}

/** `written` has the files that the run made or changed. */
export interface Exit {
  code: number;
  written: Files;
}

/** What the worker tells the page. A job ends with `exit` or `crash`. */
export type News = { output: string } | { progress: string } | { exit: Exit } | { crash: string };

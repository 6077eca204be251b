// The files, as tabs over one editor. Each keeps its own selection and history. An HTML file is shown as a page.

import { defaultKeymap, history, historyKeymap } from "@codemirror/commands";
import { bracketMatching } from "@codemirror/language";
import { EditorState } from "@codemirror/state";
import { EditorView, highlightActiveLine, keymap, lineNumbers } from "@codemirror/view";

import { create, find } from "./dom.js";
import { highlighting } from "./languages.js";

/** @import { Files } from "./types.d.ts" */

/** @param {string} path */
const isPage = (path) => path.endsWith(".html");

/**
 * The page's scripts run, but in an origin of their own.
 * @param {string} title
 * @param {string} srcdoc
 */
function sandboxed(title, srcdoc) {
  const frame = create("iframe", { title, srcdoc });
  frame.sandbox.add("allow-scripts");
  return frame;
}

export class Editor {
  /** @type {Map<string, EditorState>} */
  #states = new Map();
  #path = "";
  #onChange;
  #view = new EditorView({ parent: find("div", "editor") });

  /** @param {() => void} onChange */
  constructor(onChange) {
    this.#onChange = onChange;
  }

  /**
   * Pages are left out, since a run makes them again.
   * @returns {Files}
   */
  get files() {
    const texts = [...this.#states].filter(([path]) => !isPage(path));
    return Object.fromEntries(texts.map(([path, state]) => [path, state.doc.toString()]));
  }

  /** An old report must not pass for that of a new run. */
  closePages() {
    for (const path of [...this.#states.keys()].filter(isPage)) this.#states.delete(path);
    this.show(this.has(this.#path) ? this.#path : Object.keys(this.files)[0]);
  }

  /** @param {Files} files */
  replace(files) {
    this.#states.clear();
    this.#path = Object.keys(files)[0];
    this.put(files);
  }

  /**
   * Adds or overwrites files. Overwriting can be undone.
   * @param {Files} files
   */
  put(files) {
    for (const [path, insert] of Object.entries(files)) {
      const old = this.#states.get(path);
      const state = old?.update({ changes: { from: 0, to: old.doc.length, insert } }).state;
      this.#states.set(path, state ?? this.#newState(path, insert));
    }
    this.show(Object.keys(files).find(isPage) ?? this.#path);
  }

  /** @param {string} path */
  has(path) {
    return this.#states.has(path);
  }

  /**
   * @param {string} path
   * @param {number} [line] Where to put the cursor, from 1.
   */
  show(path, line) {
    const state = this.#states.get(path);
    if (!state) return;
    this.#path = path;
    find("div", "tabs").replaceChildren(...[...this.#states.keys()].map((path) => this.#tab(path)));
    const tab = /** @type {HTMLElement} */ (find("div", "tabs").querySelector('[aria-pressed="true"]'));
    find("div", "tabs").scrollLeft = tab.offsetLeft - tab.offsetWidth / 2;
    find("div", "editor").hidden = isPage(path);
    // A frame is made afresh, since one that is given a new page adds to the browser's history.
    find("div", "page").replaceChildren(...(isPage(path) ? [sandboxed(path, state.doc.toString())] : []));
    if (state !== this.#view.state) this.#view.setState(state);
    const anchor = line ? state.doc.line(Math.min(line, state.doc.lines)).from : undefined;
    if (anchor !== undefined) {
      this.#view.dispatch({ selection: { anchor }, effects: EditorView.scrollIntoView(anchor, { y: "center" }) });
      this.#view.focus();
    }
  }

  /** @param {string} path */
  #tab(path) {
    const onclick = () => {
      this.show(path);
      this.#view.focus();
    };
    return create("button", { ariaPressed: String(path === this.#path), onclick }, path);
  }

  /**
   * @param {string} path
   * @param {string} doc
   */
  #newState(path, doc) {
    const keep = EditorView.updateListener.of(({ state, docChanged }) => {
      this.#states.set(path, state);
      if (docChanged) this.#onChange();
    });
    // The page has Ctrl-Enter for Run.
    const keys = keymap.of([...defaultKeymap.filter(({ key }) => key !== "Mod-Enter"), ...historyKeymap]);
    const label = EditorView.contentAttributes.of({ "aria-label": path });
    const aids = [lineNumbers(), highlightActiveLine(), bracketMatching(), history(), EditorView.lineWrapping];
    return EditorState.create({ doc, extensions: [keep, keys, label, aids, highlighting(path)] });
  }
}

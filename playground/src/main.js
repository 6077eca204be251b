// Joins the parts of the page. The address always names what is on it: an entry of the menu, or else the text itself.

import { split } from "shlex";

import { create, find } from "./dom.js";
import { Editor } from "./editor.js";
import { PREFIX, pack, unpack } from "./link.js";
import { Runner } from "./runner.js";
import { Status } from "./status.js";
import { Terminal } from "./terminal.js";

/** @import { Entry, Exit, Work } from "./types.d.ts" */

/** Browsers refuse a page that rewrites its address at every key. */
const SAVE_DELAY_MS = 400;
const COPIED_MS = 1500;

const [menu, command] = [find("select", "menu"), find("input", "command")];
const [runner, editor, status] = [new Runner(), new Editor(edited), new Status()];
const terminal = new Terminal(editor);
/** @type {Entry[]} */
const entries = await (await fetch("menu.json")).json();
/** @type {ReturnType<typeof setTimeout> | undefined} */
let pendingSave;
let isEditedSinceRun = false;

function edited() {
  isEditedSinceRun = true;
  status.outdate();
  saveSoon();
}

function saveSoon() {
  clearTimeout(pendingSave);
  pendingSave = setTimeout(save, SAVE_DELAY_MS);
}

async function save() {
  clearTimeout(pendingSave);
  const work = { command: command.value, files: editor.files };
  const entry = entries.find(({ command, files }) => JSON.stringify({ command, files }) === JSON.stringify(work));
  history.replaceState(null, "", `#${entry?.id ?? (await pack(work))}`);
}

function run() {
  terminal.clear();
  editor.closePages();
  runner.cancel();
  isEditedSinceRun = false;
  let words;
  try {
    words = split(command.value);
  } catch {
    return status.show("warning", "Could not run", "the command has a quote or a backslash that is left open");
  }
  status.start();
  runner.run(words, editor.files, (news) => {
    if ("output" in news) terminal.write(news.output);
    else if ("progress" in news) status.detail(news.progress);
    else if ("exit" in news) finish(news.exit);
    else status.end("warning", "Could not finish", news.crash);
  });
}

/** @param {Exit} exit */
function finish({ code, written }) {
  status.exit(code);
  if (isEditedSinceRun) {
    status.outdate();
  } else if (Object.keys(written).length > 0) {
    editor.put(written);
    saveSoon();
  }
}

function cancel() {
  if (!runner.isRunning) return;
  runner.cancel();
  status.end("unknown", "Cancelled", "no verdict");
}

/**
 * @param {Work} work
 * @param {string} id Of its entry in the menu, if it has one.
 * @param {string} about
 */
function present(work, id, about) {
  runner.cancel();
  [menu.value, command.value, find("p", "about").textContent] = [id, work.command, about];
  editor.replace(work.files);
  terminal.clear();
  status.show("idle", "Ready");
}

/** An example runs at once. Text from a link waits until its reader asks. */
async function followAddress() {
  clearTimeout(pendingSave);
  const fragment = location.hash.slice(1);
  if (fragment.startsWith(PREFIX)) {
    try {
      present(await unpack(fragment), "", "This text came in the link. Run it when you are ready.");
    } catch {
      present({ command: "main.patlang", files: { "main.patlang": "" } }, "", "");
      status.show("warning", "This link is damaged", "it may have been cut short");
    }
    return;
  }
  const entry = entries.find(({ id }) => id === fragment) ?? entries[0];
  present(entry, entry.id, entry.about);
  status.show("idle", "Loading");
  await Promise.allSettled([runner.ready]);
  if (menu.value === entry.id && !runner.isRunning) run();
}

function addFile() {
  const path = prompt("A name for the new file", "main.patlang")?.trim();
  if (!path) return;
  if (!editor.has(path)) editor.put({ [path]: "" });
  editor.show(path, 1);
  edited();
}

async function share() {
  const button = find("button", "share");
  await save();
  try {
    await navigator.clipboard.writeText(location.href);
    button.textContent = "Copied";
    setTimeout(() => (button.textContent = "Copy link"), COPIED_MS);
  } catch {
    // A page that is served without HTTPS has no clipboard.
    prompt("Copy this link", location.href);
  }
}

for (const label of new Set(entries.map(({ group }) => group))) {
  const options = entries.filter(({ group }) => group === label).map(({ title, id }) => new Option(title, id));
  menu.append(create("optgroup", { label }, ...options));
}
// Back then returns to the work that was on the page.
menu.onchange = async () => {
  await save();
  history.pushState(null, "", `#${menu.value}`);
  followAddress();
};
command.oninput = edited;
find("form", "prompt").onsubmit = (event) => {
  event.preventDefault();
  run();
};
find("button", "cancel").onclick = cancel;
find("button", "add").onclick = addFile;
find("button", "share").onclick = share;
addEventListener("keydown", (event) => {
  if (event.key === "Enter" && (event.ctrlKey || event.metaKey)) {
    event.preventDefault();
    run();
  }
  if (event.key === "Escape") cancel();
});
addEventListener("popstate", followAddress);
followAddress();

// The files that `pat` sees. They are in the worker's memory, and last for one run.

import { Directory, File, PreopenDirectory, wasi } from "@bjorn3/browser_wasi_shim";

/** @import { Files } from "./types.d.ts" */

export class Disk extends PreopenDirectory {
  /** @param {Files} files */
  constructor(files) {
    super("/", new Map());
    this.given = files;
    for (const [path, text] of Object.entries(files)) {
      const names = path.split("/");
      for (let depth = 1; depth < names.length; depth++) this.path_create_directory(names.slice(0, depth).join("/"));
      const { entry } = this.dir.create_entry_for_path(path, false);
      if (!(entry instanceof File)) throw new Error(`\`${path}\` cannot be the name of a file`);
      entry.data = new TextEncoder().encode(text);
    }
  }

  /**
   * There are no links. `include` finds a file's one true path by asking this, and needs POSIX's answers.
   * @param {string} path
   */
  path_readlink(path) {
    return { ret: this.path_lookup(path, 0).ret || wasi.ERRNO_INVAL, data: null };
  }

  /** @returns {Files} */
  written() {
    return Object.fromEntries(textsIn(this.dir, "").filter(([path, text]) => text !== this.given[path]));
  }
}

/**
 * @param {Directory} folder
 * @param {string} prefix
 * @returns {[path: string, text: string][]}
 */
function textsIn(folder, prefix) {
  return [...folder.contents].flatMap(([name, entry]) =>
    entry instanceof Directory
      ? textsIn(entry, `${prefix}${name}/`)
      : [[prefix + name, new TextDecoder("utf-8", { ignoreBOM: true }).decode(/** @type {File} */ (entry).data)]],
  );
}

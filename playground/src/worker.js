// Runs the `pat` command, built for WASI, once for each job. Every run has a fresh instance, and so fresh memory.

import { ConsoleStdout, File, OpenFile, WASI } from "@bjorn3/browser_wasi_shim";

import { Disk } from "./disk.js";
import { Outlet } from "./outlet.js";

/** @import { Exit, Job, News } from "./types.d.ts" */

/** @param {News} news */
const tell = (news) => postMessage(news);

/**
 * @param {Job} job
 * @param {Outlet} outlet
 * @returns {Promise<Exit>}
 */
async function run({ module, words, files }, outlet) {
  const [disk, terminal] = [new Disk(files), new ConsoleStdout((bytes) => outlet.write(bytes))];
  const system = new WASI(["pat", ...words], [], [new OpenFile(new File([])), terminal, terminal, disk], {
    debug: false,
  });
  const memory = () => system.inst.exports.memory.buffer;
  const instance = await WebAssembly.instantiate(module, {
    wasi_snapshot_preview1: {
      ...system.wasiImport,
      /** The shim's own counts UTF-16 units for bytes. @type {(count: number, size: number) => number} */
      args_sizes_get(count, size) {
        new DataView(memory()).setUint32(count, system.args.length, true);
        new DataView(memory()).setUint32(size, new TextEncoder().encode(system.args.join("\0")).length + 1, true);
        return 0;
      },
    },
    page: {
      /** @type {(start: number, length: number) => void} */
      show_progress(start, length) {
        tell({ progress: new TextDecoder().decode(new Uint8Array(memory(), start >>> 0, length)) });
      },
    },
  });
  const code = system.start(/** @type {WebAssembly.Instance & Parameters<WASI["start"]>[0]} */ (instance));
  return { code, written: disk.written() };
}

addEventListener("message", (/** @type {MessageEvent<Job>} */ { data: job }) => {
  const outlet = new Outlet((output) => tell({ output }));
  run(job, outlet)
    .finally(() => outlet.close())
    .then(
      (exit) => tell({ exit }),
      (error) => tell({ crash: error.message }),
    );
});

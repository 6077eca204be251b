// Calls JavaScript for pat and reports what happened. It judges nothing.
//
// Requests and replies are lines of JSON on descriptor 3; driver.patlang describes them.
"use strict";

// Under `node -e` whatever the top level declares is global, and the code under test would see it.
(() => {
  // These are taken now, since that code may replace them.
  const { existsSync, readFileSync, readSync, realpathSync, writeSync } = require("node:fs");
  const Module = require("node:module");
  const { delimiter, dirname, isAbsolute, join, resolve } = require("node:path");
  const { setImmediate: nextTurn } = require("node:timers/promises");
  const { inspect, types } = require("node:util");
  const { parse, stringify } = JSON;

  const CHANNEL = 3;
  const MAX_TEXT = 500;
  /** An ES module is never freed, so a process loads only so many generations of them. */
  const MAX_GENERATIONS = 200;
  const LONE_SURROGATES = /\p{Surrogate}/gu;

  const [hooks] = process.argv.splice(1);
  const home = process.cwd();
  const libraryFolders = (process.env.NODE_PATH ?? "").split(delimiter).filter(Boolean).map((path) => resolve(path));
  const requireFromHome = Module.createRequire(join(home, "pat"));

  /** What pat holds by number. @type {unknown[]} */
  const kept = [];
  /** Goes up with each reset that follows an import. */
  let generation = 0;
  let hasImported = false;
  let hasHooks = false;

  // ---- Values

  /** @param {any} data @returns {any} */
  function decode(data) {
    if (Array.isArray(data)) return data.map(decode);
    if (data === null || typeof data !== "object") return data;
    if ("object" in data) return kept[data.object];
    if ("dict" in data) return Object.fromEntries(decode(data.dict));
    if ("bytes" in data) return Buffer.from(data.bytes, "base64");
    if ("float" in data) return Number(data.float.replace("inf", "Infinity"));
    return decode(data.tuple ?? data.set);
  }

  /** @param {unknown} value */
  function printable(value) {
    const text = typeof value === "string" ? value : inspect(value, { breakLength: Infinity, depth: 1 });
    return text.slice(0, MAX_TEXT).replace(LONE_SURROGATES, "\ufffd");
  }

  /** @param {unknown} value */
  function keep(value) {
    return { object: kept.push(value) - 1, text: printable(value) };
  }

  /** @param {any} json @returns {unknown} */
  function encodeJson(json) {
    if (typeof json === "string" && json.search(LONE_SURROGATES) >= 0) return keep(json);
    if (Array.isArray(json)) return json.map(encodeJson);
    return json === null || typeof json !== "object" ? json : { dict: encodeJson(Object.entries(json)) };
  }

  /** The value as `JSON.stringify` sees it, unless that would pass it off as `null` or `{}`. @param {unknown} value */
  function encode(value) {
    const text = stringify(value) ?? "null";
    const opaque = [types.isPromise, types.isMap, types.isSet, types.isRegExp, types.isNativeError];
    if (text === "null" && ["number", "function", "symbol"].includes(typeof value)) return keep(value);
    if (text === "{}" && (value instanceof Error || opaque.some((test) => test(value)))) return keep(value);
    return encodeJson(parse(text));
  }

  // ---- Modules

  /** @param {string} name */
  function packageOf(name) {
    return name.split("/", name.startsWith("@") ? 2 : 1).join("/");
  }

  /** @param {string} name */
  function isPath(name) {
    return name.startsWith(".") || isAbsolute(name);
  }

  /** @param {string} folder */
  function isPackage(folder) {
    return existsSync(join(folder, "package.json"));
  }

  /** @param {string} folder */
  function manifest(folder) {
    return parse(readFileSync(join(folder, "package.json"), "utf8"));
  }

  /** Where the package is installed, if it is. @param {string} name */
  function packageFolder(name) {
    const folders = isPath(name) ? [] : (requireFromHome.resolve.paths(name) ?? []);
    return folders.map((folder) => join(folder, packageOf(name))).find(isPackage);
  }

  /** `import(name)`, as a file in `folder` would do it. @param {string} name @param {string} folder */
  function importFrom(name, folder) {
    const file = join(folder, `pat-generation=${generation}`);
    const importer = /** @type {any} */ (new Module(file));
    importer._compile("module.exports = (name) => import(name);", file);
    return importer.exports(name);
  }

  /** Node's own `import()` ignores NODE_PATH. A package there can import itself by name, or else by its file.
   * @param {string} name */
  async function importModule(name) {
    if (generation > 0 && !hasHooks) Module.register(`data:text/javascript,${encodeURIComponent(hooks)}`);
    [hasHooks, hasImported] = [generation > 0, true];
    const folder = packageFolder(name);
    const isOnNodePath = libraryFolders.some((root) => folder === join(root, packageOf(name)));
    if (!folder || !isOnNodePath || Module.isBuiltin(name)) return importFrom(name, home);
    return importFrom(manifest(folder).exports ? name : requireFromHome.resolve(name), realpathSync(folder));
  }

  /** @param {string} name @returns {unknown} */
  function version(name) {
    if (Module.isBuiltin(name)) return null;
    const path = resolve(home, name);
    const folder = isPath(name) ? [path, dirname(path)].find(isPackage) : packageFolder(name);
    return folder && manifest(folder).version;
  }

  // ---- Starting afresh

  /** Whatever a module could leave its mark on, other than other modules. @type {object[]} */
  const shared = [globalThis, process, process.env, Module, require("node:fs"), require("node:events").prototype];
  /** What Node itself defines or replaces on first use, which is no module's mark. @type {Set<PropertyKey>} */
  const lazy = new Set(["_eventsCount", "allowedNodeEnvironmentFlags", "chdir", "Dir", "opendir", "opendirSync"]);
  for (const [name, { value, get }] of Object.entries(Object.getOwnPropertyDescriptors(globalThis))) {
    if (get) lazy.add(name);
    const parts = /^[A-Z]|^console$/.test(name) ? [value, value?.prototype] : [];
    shared.push(...parts.filter((part) => Object(part) === part));
  }

  function marks() {
    /** @type {unknown[]} */
    const found = [...process.eventNames(), ...process.getActiveResourcesInfo().filter((kind) => kind !== "PipeWrap")];
    for (const owner of shared) {
      for (const key of Reflect.ownKeys(owner)) {
        const { value, get } = Object.getOwnPropertyDescriptor(owner, key) ?? {};
        if ((get ?? value) !== undefined && !(lazy.has(key) && owner !== process.env)) found.push(key, get ?? value);
      }
    }
    return found;
  }

  /** @type {unknown[]} */
  let firstMarks = [];

  /** Forgets every module. Gives false if only a new process would be as good as new. */
  function reset() {
    const { cache } = requireFromHome;
    const lasts = Object.entries(cache).some(([file, module]) => {
      return file.endsWith(".node") || types.isModuleNamespaceObject(module?.exports);
    });
    for (const file of Object.keys(cache)) delete cache[file];
    kept.length = 0;
    generation += Number(hasImported);
    hasImported = false;
    process.chdir(home);
    const now = marks();
    const isUnmarked = now.length === firstMarks.length && now.every((mark, i) => Object.is(mark, firstMarks[i]));
    return isUnmarked && !lasts && generation < MAX_GENERATIONS;
  }

  // ---- Requests

  /** @param {any} target @param {string} name @param {unknown[]} args */
  function method(target, name, args) {
    if (typeof target[name] !== "function") throw new TypeError(`${name} is not a function`);
    return target[name](...decode(args));
  }

  /** @type {Record<string, (target: any, ...operands: any[]) => unknown>} */
  const STEPS = {
    load: (_, name) => requireFromHome(name),
    import: (_, name) => importModule(name),
    value: (_, data) => decode(data),
    get: (target, name) => target[name],
    call: (target, args, receiver) => Reflect.apply(target, receiver, decode(args)),
    new: (target, args) => new target(...decode(args)),
    method,
    tap: (target, name, args) => (method(target, name, args), target),
    await: (target) => target,
    chdir: (target, folder) => (process.chdir(folder), target),
    version: (_, name) => version(name),
  };

  /** @param {any} error @param {number} step */
  function describe(error, step) {
    const classes = [];
    for (let link = Object.getPrototypeOf(Object(error)); link; link = Object.getPrototypeOf(link)) {
      classes.push(printable(link.constructor?.name));
    }
    const [path, message] = [error?.code ?? "", error?.message ?? error].map(printable);
    return { step, name: classes[0] ?? "Object", path, classes, message, error: keep(error) };
  }

  /** @param {[string, ...unknown[]][]} steps @param {boolean} keeps */
  async function run(steps, keeps) {
    /** @type {unknown} */
    let value;
    /** What `value` was just read from, which is `this` if it is called. @type {unknown} */
    let receiver;
    let done = 0;
    try {
      for (const [name, ...operands] of steps) {
        const result = STEPS[name](value, ...operands, receiver);
        receiver = name === "get" ? value : undefined;
        value = name === "import" || name === "await" ? await result : result;
        done += 1;
      }
      return ["ok", keeps ? keep(value) : encode(value)];
    } catch (error) {
      return ["raised", describe(error, done)];
    }
  }

  /** pat sends no request before the last is answered, so a line ends where a read does. */
  function readRequest() {
    const chunks = [];
    do {
      const chunk = Buffer.allocUnsafe(4000);
      const count = readSync(CHANNEL, chunk);
      if (count === 0) process.exit();
      chunks.push(chunk.subarray(0, count));
    } while (chunks.at(-1)?.at(-1) !== "\n".charCodeAt(0));
    return parse(Buffer.concat(chunks).toString());
  }

  async function serve() {
    await nextTurn();
    for (;;) {
      const [kind, steps, keeps] = readRequest();
      if (firstMarks.length === 0) firstMarks = marks();
      const reply = Buffer.from(`${stringify(kind === "reset" ? ["ok", reset()] : await run(steps, keeps))}\n`);
      // An error that nothing handles ends the process here, and so is laid to the request that caused it.
      await nextTurn();
      for (let sent = 0; sent < reply.length; ) sent += writeSync(CHANNEL, reply, sent);
    }
  }

  serve();
})();

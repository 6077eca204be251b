// Calls JavaScript for pat and reports what happened. It judges nothing.
//
// Requests and replies are lines of JSON on descriptor 3; driver.patlang describes them.
"use strict";

// Under `node -e` whatever the top level declares is global, and the code under test would see it.
(() => {
  // These are taken now, since that code may replace them.
  const { readSync, writeSync } = require("node:fs");
  const { setImmediate: nextTurn } = require("node:timers/promises");
  const { inspect, types } = require("node:util");
  const { parse, stringify } = JSON;

  const CHANNEL = 3;
  const MAX_DEPTH = 100;
  const MAX_TEXT = 500;
  const LISTED = [Array.isArray, types.isTypedArray, types.isSet, types.isMap];
  const LONE_SURROGATES = /\p{Surrogate}/gu;

  // The arguments are the texts of node_loader.cjs and node_hooks.mjs, since pat leaves no files about.
  const [loaderSource] = process.argv.splice(1, 1);
  const loaded = { exports: /** @type {typeof import("./node_loader.cjs")} */ ({}) };
  require("node:vm").compileFunction(loaderSource, ["require", "module"])(require, loaded);
  const loader = loaded.exports;

  /** What pat holds by number. @type {unknown[]} */
  const kept = [];
  /** So that an object has one number, however often it is given. @type {Map<unknown, number>} */
  const numbers = new Map();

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
    if (!numbers.has(value)) numbers.set(value, kept.push(value) - 1);
    return { object: numbers.get(value), text: printable(value) };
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

  /** What an object holds, or `undefined` if it does not show that. @param {any} object @returns {unknown} */
  function contents(object) {
    if (typeof object.toJSON === "function") return object.toJSON();
    if (types.isBoxedPrimitive(object)) return object.valueOf();
    if (LISTED.some((test) => test(object))) return [...object];
    if (types.isSetIterator(object) || types.isMapIterator(object)) return [...object];
    const isPlain = [null, Object.prototype].includes(Object.getPrototypeOf(object));
    return isPlain || Object.keys(object).length > 0 ? object : undefined;
  }

  /** The whole of a value, with nothing passed off as `null` or `{}`. @param {unknown} whole @param {boolean} keeps */
  function show(whole, keeps) {
    const [around, cyclic] = [new Set(), new Set()];
    /** @param {any} value @returns {unknown} */
    function shown(value) {
      if (typeof value === "bigint") return { integer: `${value}` };
      if (Number.isNaN(value)) return { float: "nan" };
      if (value === Infinity || value === -Infinity) return { float: value > 0 ? "inf" : "-inf" };
      if (typeof value !== "object" || value === null) return encode(value);
      if (around.has(value)) cyclic.add(value);
      const inside = cyclic.has(value) || around.size > MAX_DEPTH ? undefined : contents(value);
      if (inside === undefined) return keep(value);
      around.add(value);
      const like = opened(inside);
      around.delete(value);
      return keeps ? { ...keep(value), like } : like;
    }
    /** @param {any} inside @returns {unknown} */
    function opened(inside) {
      if (Array.isArray(inside)) return inside.map(shown);
      if (typeof inside !== "object" || inside === null) return shown(inside);
      const fields = Object.entries(inside).filter(([, field]) => field !== undefined && typeof field !== "function");
      return { dict: fields.map((field) => field.map(shown)) };
    }
    return shown(whole);
  }

  // ---- Requests

  /** @param {any} target @param {string} name @param {unknown[]} args */
  function method(target, name, args) {
    if (typeof target[name] !== "function") throw new TypeError(`${name} is not a function`);
    return target[name](...decode(args));
  }

  /** @type {Record<string, (target: any, ...operands: any[]) => unknown>} */
  const STEPS = {
    load: (_, name) => loader.requireModule(name),
    import: (_, name) => loader.importModule(name),
    value: (_, data) => decode(data),
    get: (target, name) => target[name],
    call: (target, args, receiver) => Reflect.apply(target, receiver, decode(args)),
    new: (target, args) => new target(...decode(args)),
    method,
    tap: (target, name, args) => (method(target, name, args), target),
    await: (target) => target,
    chdir: (target, folder) => (process.chdir(folder), target),
    version: (_, name) => loader.version(name),
    locate: (_, name) => loader.locate(name),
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

  /** @param {[string, ...unknown[]][]} steps @param {(value: unknown) => unknown} report */
  async function run(steps, report) {
    /** @type {unknown} */
    let value;
    /** What `value` was just read from, which is `this` if it is called. @type {unknown} */
    let receiver;
    let done = 0;
    try {
      for (const [name, ...operands] of steps) {
        if (name === "load") await loader.importEsParts(operands[0]);
        const result = STEPS[name](value, ...operands, receiver);
        receiver = name === "get" ? value : undefined;
        value = name === "import" || name === "await" ? await result : result;
        done += 1;
      }
      return ["ok", report(value)];
    } catch (error) {
      return ["raised", describe(error, done)];
    }
  }

  /** @param {[string, any, any]} request */
  async function answer([kind, steps, keeps]) {
    if (kind === "reset") {
      kept.length = 0;
      numbers.clear();
      return ["ok", loader.reset()];
    }
    const canStartOver = kept.length === 0;
    const reply = await run(steps, kind === "show" ? (value) => show(value, keeps) : keeps ? keep : encode);
    return canStartOver && loader.isStale() ? ["stale", null] : reply;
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
    loader.begin();
    for (;;) {
      const request = readRequest();
      const reply = Buffer.from(`${stringify(await answer(request))}\n`);
      // An error that nothing handles ends the process here, and so is laid to the request that caused it.
      await nextTurn();
      for (let sent = 0; sent < reply.length; ) sent += writeSync(CHANNEL, reply, sent);
    }
  }

  serve();
})();

// Loads modules for the Node driver, as if each time were the first.
//
// A new process would be the simple way, and takes ten times as long. So CommonJS modules are dropped from the cache,
// and ES modules get a new URL for each *generation*. Where that cannot give a fresh start, `reset` says so.
"use strict";

const { existsSync, readFileSync, realpathSync } = require("node:fs");
const Module = require("node:module");
const { delimiter, dirname, isAbsolute, join, resolve } = require("node:path");
const { pathToFileURL } = require("node:url");
const { types } = require("node:util");
const { compileFunction } = require("node:vm");
const { parse } = JSON;

/** An ES module is never freed, so a process loads only so many generations of them. */
const MAX_GENERATIONS = 200;

const [hooks] = process.argv.splice(1);
const home = process.cwd();
const libraryFolders = (process.env.NODE_PATH ?? "").split(delimiter).filter(Boolean).map((path) => resolve(path));
const requireFromHome = Module.createRequire(join(home, "pat"));
const { cache } = requireFromHome;

/** Goes up with each reset that follows the loading of an ES module. */
let generation = 0;
let hasImported = false;
let hasHooks = false;

// ---- Finding and loading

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
  if (generation > 0 && !hasHooks) Module.register(`data:text/javascript,${encodeURIComponent(hooks)}`);
  [hasHooks, hasImported] = [generation > 0, true];
  const file = join(folder, `pat-generation=${generation}`);
  const importer = /** @type {any} */ (new Module(file));
  compile.call(importer, "module.exports = (name) => import(name);", file);
  return importer.exports(name);
}

/** Node's own `import()` ignores NODE_PATH. A package there can import itself by name, or else by its file.
 * @param {string} name */
async function importModule(name) {
  const folder = packageFolder(name);
  const isOnNodePath = libraryFolders.some((root) => folder === join(root, packageOf(name)));
  if (!folder || !isOnNodePath || Module.isBuiltin(name)) return importFrom(name, home);
  return importFrom(manifest(folder).exports ? name : requireFromHome.resolve(name), realpathSync(folder));
}

/** Whether `require` loaded it as an ES module. One that sets "module.exports" shows only by a symbol of Node's.
 * @param {NodeJS.Module | undefined} module */
function isEsModule(module) {
  const symbols = Object.getOwnPropertySymbols(module ?? {}).map((symbol) => symbol.description);
  return types.isModuleNamespaceObject(module?.exports) || symbols.includes("kRequiredModuleSymbol");
}

function requiredEsFiles() {
  return Object.keys(cache).filter((file) => isEsModule(cache[file]));
}

/** For each module, the ES modules that `require` met while loading it. @type {Map<unknown, string[]>} */
const esParts = new Map();

/** @param {string} name */
function requireModule(name) {
  const exports = requireFromHome(name);
  if (!esParts.has(name)) esParts.set(name, requiredEsFiles());
  return exports;
}

/** `require` cannot load an ES module afresh, so from the second time on it finds one that was imported for it.
 * @param {unknown} name */
async function importEsParts(name) {
  for (const file of esParts.get(name) ?? []) {
    if (file in cache) continue;
    const exports = asRequired(await importFrom(pathToFileURL(file).href, home));
    cache[file] = Object.assign(new Module(file), { filename: file, loaded: true, exports });
  }
}

/** What `require` gives for an ES module. @param {Record<string, unknown>} namespace */
function asRequired(namespace) {
  if ("module.exports" in namespace) return namespace["module.exports"];
  const flag = "default" in namespace && !("__esModule" in namespace) ? { __esModule: true } : {};
  const view = Object.create(null, { [Symbol.toStringTag]: { value: "Module" } });
  for (const key of Object.keys({ ...namespace, ...flag }).sort()) {
    Object.defineProperty(view, key, { enumerable: true, get: () => (key in namespace ? namespace[key] : true) });
  }
  return Object.preventExtensions(view);
}

/** The CommonJS files that have been run. @type {Map<string, {source: string, body?: Function}>} */
const scripts = new Map();
const loader = /** @type {any} */ (Module.prototype);
const compile = loader._compile;

/** Running a file again needs new state but not new code, so its compiled function is kept.
 * @this {NodeJS.Module} @param {string} source @param {string} file @param {unknown[]} rest */
loader._compile = function (source, file, ...rest) {
  const script = scripts.get(file);
  if (script?.source !== source) {
    const result = compile.call(this, source, file, ...rest);
    // Only Node's own compilation gives a file `import()`.
    if (!/\bimport\s*[(/]/.test(source) && !isEsModule(this)) scripts.set(file, { source });
    return result;
  }
  const parameters = ["exports", "require", "module", "__filename", "__dirname"];
  script.body ??= compileFunction(source, parameters, { filename: file });
  const require = Object.assign(this.require.bind(this), Module.createRequire(file));
  return script.body.call(this.exports, this.exports, require, this, file, dirname(file));
};

/** @param {string} name @returns {unknown} */
function version(name) {
  if (Module.isBuiltin(name)) return null;
  const path = resolve(home, name);
  const folder = isPath(name) ? [path, dirname(path)].find(isPackage) : packageFolder(name);
  return folder && manifest(folder).version;
}

// ---- Starting afresh

/** Whatever a module could leave its mark on, other than other modules. @type {object[]} */
const shared = [globalThis, process, process.env, Module, loader, requireFromHome.extensions];
shared.push(require("node:fs"), require("node:events").prototype);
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

/** Notes how things stand before any module has run. */
function begin() {
  firstMarks = marks();
}

/** Forgets every module. Gives false if only a new process would be as good as new. */
function reset() {
  const [esFiles, replaceable] = [requiredEsFiles(), [...esParts.values()].flat()];
  const hasAddon = Object.keys(cache).some((file) => file.endsWith(".node"));
  const lasts = hasAddon || esFiles.some((file) => !replaceable.includes(file));
  for (const file of Object.keys(cache)) delete cache[file];
  generation += Number(hasImported || esFiles.length > 0);
  hasImported = false;
  process.chdir(home);
  const now = marks();
  const isUnmarked = now.length === firstMarks.length && now.every((mark, i) => Object.is(mark, firstMarks[i]));
  return isUnmarked && !lasts && generation < MAX_GENERATIONS;
}

/** Whether `require` has only now met an ES module, which may share what it imports with an earlier generation. */
function isStale() {
  return generation > 0 && requiredEsFiles().length > 0;
}

/** @param {string} name */
function locate(name) {
  return packageFolder(name) ?? requireFromHome.resolve(name);
}

module.exports = { begin, importEsParts, importModule, isStale, locate, requireModule, reset, version };

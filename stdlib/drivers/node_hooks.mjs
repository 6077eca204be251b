// Lets the Node driver import a module afresh. Node keeps one instance for each URL, so every file that an import
// reaches gets the importer's generation in its own.

/** @type {import("node:module").ResolveHook} */
export async function resolve(specifier, context, next) {
  const generation = /pat-generation=\d+$/.exec(context.parentURL ?? "");
  const found = await next(specifier, context);
  if (!generation || !found.url.startsWith("file:")) return found;
  const url = new URL(found.url);
  url.searchParams.delete("pat-generation");
  url.search += `${url.search ? "&" : ""}${generation[0]}`;
  return { ...found, url: url.href };
}

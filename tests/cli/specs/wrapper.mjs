export { next as "module.exports" } from "./counter.mjs";

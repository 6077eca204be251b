// A CommonJS module that requires ES modules, which Node alone would never load twice.
exports.early = require("./counter.mjs").next;
exports.late = () => require("./wrapper.mjs")();

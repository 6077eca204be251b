// Each function leaves something behind that the next invariant must not meet.
exports.global = () => (globalThis.calls = (globalThis.calls ?? 0) + 1);
exports.prototype = () => (Array.prototype.calls = ([].calls ?? 0) + 1);
exports.environment = () => Number((process.env.CALLS = Number(process.env.CALLS ?? 0) + 1));
exports.rejection = () => void Promise.reject(new Error("unhandled"));
exports.same = (x) => x;

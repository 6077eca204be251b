// The twin of mixed_calls.patlang.
function weight(value) {
  if (typeof value === "number") return Number.isInteger(value) ? value % 100 : Math.floor(value * 2);
  if (typeof value === "boolean") return value ? 1 : 0;
  if (typeof value === "string" || Array.isArray(value)) return value.length;
  return weight(value.inner) + 1;
}

function sample(n) {
  return [n * 37, n + 0.5, n % 4 === 2, "word" + n, [n, n, n], { inner: "a rather longer text " + n }][n % 6];
}

function run(passes) {
  const values = [];
  let total = 0;
  for (let n = 0; n < 600; n++) values.push(sample(n));
  const mixers = [
    (a, b) => a + b, (a, b) => a * 3 + b, (a, b) => Math.max(a, b) + 1, (a, b) => Math.abs(a - b),
    (a, b) => a + 2 * b, (a, b) => ((a * 7) % 1009) + b, (a, b) => Math.min(a, b) + a, (a, b) => a + b * b,
  ];
  for (let pass = 1; pass <= passes; pass++) {
    for (let at = 0; at < values.length; at++) total = mixers[(at + pass) % 8](total, weight(values[at])) % 1000003;
    values[pass % 600] = sample(pass);
  }
  return total;
}

console.log(run(Number(process.argv[2])));

// The twin of fibers.patlang, on generators.
function* numbers(seed) {
  for (let n = 0; n < 200; n++) {
    seed = (seed * 2027) % 1000003;
    yield seed;
  }
}

function* passedThrough(source, keep, change) {
  for (const n of source) if (keep(n)) yield change(n);
}

let total = 0;
for (let batch = 1; batch <= Number(process.argv[2]); batch++) {
  const odd = passedThrough(numbers(batch), (n) => n % 2 === 1, (n) => n % 1000);
  for (const n of passedThrough(odd, (n) => n > 100, (n) => n * n)) total = (total * 31 + n) % 1000003;
}
console.log(total);

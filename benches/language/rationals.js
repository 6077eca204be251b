// The twin of rationals.patlang. Its fractions are pairs of doubles, which are exact at this size.
function fraction(top, bottom) {
  let [a, b] = [Math.abs(top), Math.abs(bottom)];
  while (b !== 0) [a, b] = [b, a % b];
  const common = bottom < 0 ? -a : a;
  return { top: top / common, bottom: bottom / common };
}
const times = (a, b) => fraction(a.top * b.top, a.bottom * b.bottom);
const over = (a, b) => fraction(a.top * b.bottom, a.bottom * b.top);
const minus = (a, b) => fraction(a.top * b.bottom - b.top * a.bottom, a.bottom * b.bottom);

function determinant(rows) {
  const n = rows.length;
  let product = fraction(1, 1);
  for (let column = 0; column < n; column++) {
    const pivot = rows[column][column];
    if (pivot.top === 0) return 0;
    product = times(product, pivot);
    for (let row = column + 1; row < n; row++) {
      const factor = over(rows[row][column], pivot);
      for (let at = column; at < n; at++) rows[row][at] = minus(rows[row][at], times(factor, rows[column][at]));
    }
  }
  return product.top;
}

let [seed, total] = [1, 0];
for (let round = Number(process.argv[2]); round > 0; round--) {
  const rows = [];
  for (let row = 0; row < 5; row++) {
    const cells = [];
    for (let column = 0; column < 5; column++) {
      seed = (seed * 2027) % 1000003;
      cells.push({ top: (seed % 9) + 1, bottom: 1 });
    }
    rows.push(cells);
  }
  total = (total * 31 + Math.abs(determinant(rows))) % 1000003;
}
console.log(total);

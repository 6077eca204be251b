// The twin of big_integers.patlang.
function piChecksum(count) {
  let [q, r, t, k, total, found] = [1n, 0n, 1n, 0n, 0, 0];
  while (found < count) {
    k += 1n;
    r = (r + 2n * q) * (2n * k + 1n);
    t *= 2n * k + 1n;
    q *= k;
    if (q > r) continue;
    const digit = (3n * q + r) / t;
    if (digit !== (4n * q + r) / t) continue;
    total = (total * 31 + Number(digit)) % 1000003;
    found += 1;
    r = (r - digit * t) * 10n;
    q *= 10n;
  }
  return total;
}

function powerModulo(base, exponent, modulus) {
  let result = 1n;
  while (exponent > 0n) {
    if (exponent % 2n === 1n) result = (result * base) % modulus;
    base = (base * base) % modulus;
    exponent /= 2n;
  }
  return result;
}

const count = Number(process.argv[2]);
const prime = 2n ** 127n - 1n;
let total = 0n;
for (let base = 2; base <= count; base++) total = (total + powerModulo(BigInt(base), prime - 2n, prime)) % prime;
console.log(`${piChecksum(count)} ${total}`);

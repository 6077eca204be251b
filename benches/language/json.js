// The twin of json.patlang.
function order(seed) {
  const items = [];
  for (let n = 1; n <= (seed % 4) + 1; n++) {
    items.push({ code: "item-" + ((seed + n) % 997), count: n, price: (seed % 400) + 0.25 });
  }
  return { id: seed, customer: "customer number " + (seed % 89), is_paid: seed % 3 === 0, items };
}

let total = 0;
for (let round = 1; round <= Number(process.argv[2]); round++) {
  const orders = [];
  for (let n = 1; n <= 1000; n++) orders.push(order(((round * 1000 + n) * 2027) % 1000003));
  const text = JSON.stringify(orders);
  for (const entry of JSON.parse(text)) {
    if (!entry.is_paid) continue;
    for (const item of entry.items) total = (total + item.count * Math.floor(item.price) + item.code.length) % 1000003;
  }
  total += text.length;
}
console.log(total);

// The twin of maps_and_sets.patlang.
function survey(seed) {
  const [edges, degrees] = [new Map(), new Map()];
  for (let edge = 0; edge < 30000; edge++) {
    seed = (seed * 2027) % 1000003;
    const [from, to] = [seed % 10007, seed % 9973];
    if (edges.has(from)) edges.get(from).push(to);
    else edges.set(from, [to]);
    degrees.set("node" + (to % 500), (degrees.get("node" + (to % 500)) ?? 0) + 1);
  }
  const seen = new Set([seed % 10007]);
  let [frontier, levels] = [[seed % 10007], 0];
  while (frontier.length > 0) {
    const found = [];
    for (const node of frontier) {
      for (const next of edges.get(node) ?? []) {
        if (!seen.has(next)) {
          seen.add(next);
          found.push(next);
        }
      }
    }
    [frontier, levels] = [found, levels + 1];
  }
  return seen.size + levels + degrees.get("node7");
}

let total = 0;
for (let seed = 1; seed <= Number(process.argv[2]); seed++) total = (total * 31 + survey(seed)) % 1000003;
console.log(total);

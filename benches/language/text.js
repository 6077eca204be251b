// The twin of text.patlang.
const LEVELS = ["info", "warning", "error", "debug"];
const PLACES = ["/orders/recent", "/café/menu", "/users/profile/picture", "/"];

function logText(seed) {
  let text = "";
  for (let line = 0; line < 2000; line++) {
    seed = (seed * 2027) % 1000003;
    text += `  ${LEVELS[seed % 4]} | GET ${PLACES[(seed % 7) % 4]}?page=${seed % 50} | took ${seed % 900} ms \n`;
  }
  return text;
}

function digest(text) {
  const kept = [];
  for (const line of text.trim().split("\n")) {
    const [level, request, timing] = line.split("|").map((part) => part.trim());
    if (level.startsWith("debug") || !request.includes("page")) continue;
    const address = request.slice(4, request.indexOf("?")).replaceAll("/", ".");
    kept.push(level.toUpperCase() + address + ":" + timing.split(" ")[1]);
  }
  kept.sort();
  return kept.join(",").length + kept[100].length;
}

let total = 0;
for (let seed = 1; seed <= Number(process.argv[2]); seed++) total = (total * 31 + digest(logText(seed))) % 1000003;
console.log(total);

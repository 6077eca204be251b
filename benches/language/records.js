// The twin of records.patlang. It changes the hero in place.
function command(seed) {
  switch (seed % 5) {
    case 0:
      return ["move", (seed % 7) - 3, (seed % 11) - 5];
    case 1:
      return ["hit", { damage: seed % 13, isCritical: seed % 3 === 0 }];
    case 2:
      return ["heal", seed % 17];
    case 3:
      return ["loot", ["gold", seed % 100]];
    default:
      return ["rest"];
  }
}

function perform(hero, order) {
  if (order[0] === "move") hero.place = { x: hero.place.x + order[1], y: hero.place.y + order[2] };
  else if (order[0] === "hit") hero.health = Math.max(0, hero.health - (order[1].isCritical ? 2 : 1) * order[1].damage);
  else if (order[0] === "heal") hero.health = Math.min(100, hero.health + order[1]);
  else if (order[0] === "loot" && order[1][0] === "gold") hero.gold = (hero.gold + order[1][1]) % 1000003;
  else if (order[0] === "rest") hero.rests += 1;
}

const hero = { place: { x: 0, y: 0 }, health: 100, gold: 0, rests: 0 };
let seed = 1;
for (let turn = Number(process.argv[2]); turn > 0; turn--) {
  seed = (seed * 2027) % 1000003;
  perform(hero, command(seed));
}
console.log(`${hero.place.x} ${hero.place.y} ${hero.health} ${hero.gold} ${hero.rests}`);

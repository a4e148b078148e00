const fs = require("node:fs");
const { createHash } = require("node:crypto");
const { RULES } = require("./rules.js");

const FIRST_SEED = 500;

function play(seed) {
  const rolls = createHash("sha256").update(String(seed)).digest();
  let health = RULES.raider.health;
  for (const roll of rolls.subarray(0, RULES.guard.volleys)) {
    if (roll / 256 >= RULES.raider.dodgeChance) health -= RULES.guard.damage;
  }
  return health;
}

if (!fs.existsSync("raids.csv")) fs.writeFileSync("raids.csv", "seed,won,health\n");
for (let seed = FIRST_SEED; seed < FIRST_SEED + 25; seed++) {
  const health = play(seed);
  fs.appendFileSync("raids.csv", `${seed},${health > 0},${health}\n`);
}
console.log("Done, see raids.csv");

// Plays the game without a person, for sweepgate.
// With --seed=N it plays one game. Without, it plays one for each line of its input (`serve: true`).
import { createHash } from "node:crypto";
import { createInterface } from "node:readline";

// Plays one game from a fresh state. Each field of the result becomes a metric.
async function play(seed, knobs) {
  Math.random = seededRandom(seed);
  // A stand-in. Replace it: import your game, start a new one, and choose moves until it ends.
  const roll = () => 1 + Math.floor(Math.random() * 6);
  let [hero, enemy, turns] = [20, knobs.enemy_hp ?? 20, 0];
  while (hero > 0 && enemy > 0) {
    enemy -= roll();
    hero -= roll();
    turns += 1;
  }
  return { won: hero > 0, turns };
}

// Math.random takes no seed. This gives five numbers for each hash of the seed and a counter.
function seededRandom(seed) {
  let [drawn, bytes] = [0, Buffer.alloc(0)];
  return () => {
    if (drawn % 5 === 0) bytes = createHash("sha256").update(`${seed} ${drawn}`).digest();
    return bytes.readUIntLE(6 * (drawn++ % 5), 6) / 2 ** 48;
  };
}

async function report(seed, knobs) {
  console.log("RESULT", JSON.stringify({ seed, ...(await play(seed, knobs)) }));
}

function numberOrText(value) {
  try {
    return JSON.parse(value);
  } catch {
    return value;
  }
}

const pairs = process.argv.slice(2).map((word) => word.match(/^--(.*?)=(.*)$/s));
const { seed, ...knobs } = Object.fromEntries(
  pairs.filter(Boolean).map(([, name, value]) => [name, numberOrText(value)]),
);
if (seed !== undefined) {
  await report(seed, knobs);
} else {
  for await (const line of createInterface({ input: process.stdin })) {
    const request = JSON.parse(line);
    await report(request.seed, request.knobs);
  }
}

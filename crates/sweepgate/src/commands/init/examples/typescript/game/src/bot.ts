import { travel } from "./journey.js";

declare const console: { log(line: string): void };

const FIRST_SEED = 1;
const GAMES = 200;

/** Hashes a counter, so that neighbouring seeds give unrelated numbers. */
function generator(seed: number): () => number {
  const mix = (value: number): number => {
    const once = Math.imul(value ^ (value >>> 16), 0x85ebca6b);
    const twice = Math.imul(once ^ (once >>> 13), 0xc2b2ae35);
    return (twice ^ (twice >>> 16)) >>> 0;
  };
  let counter = mix(seed);
  return () => mix(++counter) / 2 ** 32;
}

for (let seed = FIRST_SEED; seed < FIRST_SEED + GAMES; seed++) {
  console.log(JSON.stringify({ seed, ...travel(generator(seed)) }));
}

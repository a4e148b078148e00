import { CARAVAN, DESERT, HAZARDS } from "./balance.js";

export interface Journey {
  arrived: boolean;
  days: number;
}

/** `random` gives numbers from 0 to 1. */
export function travel(random: () => number): Journey {
  let water: number = CARAVAN.supplies.water;
  let miles = 0;
  let days = 0;
  while (miles < DESERT.miles && water > 0) {
    days += 1;
    miles += CARAVAN.milesPerDay;
    water -= CARAVAN.supplies.waterPerDay;
    if (random() < DESERT.oasis.chance) water += DESERT.oasis.water;
    for (const hazard of Object.values(HAZARDS)) {
      if (random() < hazard.chance) {
        water -= hazard.waterLost;
        miles -= hazard.milesLost;
      }
    }
  }
  return { arrived: miles >= DESERT.miles, days };
}

export interface Hazard {
  chance: number;
  waterLost: number;
  milesLost: number;
}

export const CARAVAN = {
  milesPerDay: 20,
  supplies: { water: 40, waterPerDay: 2 },
} as const;

export const DESERT = { miles: 300, oasis: { chance: 0.1, water: 8 } } as const;

export const HAZARDS: Record<string, Hazard> = {
  storm: { chance: 0.2, waterLost: 3, milesLost: 15 },
  raiders: { chance: 0.1, waterLost: 6, milesLost: 0 },
};

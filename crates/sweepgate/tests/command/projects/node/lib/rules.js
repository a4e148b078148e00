exports.RULES = {
  raider: { health: 30, dodgeChance: 0.2 },
  guard: { damage: 5, volleys: 7 },
};

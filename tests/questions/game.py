"""A game with every shape of result: python3 game.py FIRST_SEED COUNT KNOBS_FILE"""

import json
import random
import sys

STRENGTH = {"ant": 1, "bee": 2, "cat": 4}
CARDS = {"axe": 0.2, "bow": 0.0, "cap": -0.15, "dud": 0.0}


def climb(dice, knobs):
    skill = {"novice": 0.0, "expert": 0.12}[knobs.get("bot", "novice")]
    weapon = dice.choice(["bow", "sword", "sword", "wand"])
    hp, offered, picked = [], [], []
    alive = True
    while alive and len(hp) < 5:
        offered.append(dice.sample(sorted(CARDS), 2))
        if (card := dice.choice(offered[-1])) != "dud":
            picked.append(card)
        power = sum(CARDS[card] for card in set(picked)) / 2
        alive = dice.random() < 0.86 + skill + power - 0.015 * knobs.get("level", 1)
        hp.append(dice.randint(1, 50) if alive else 0)
    return {
        "won": alive,
        "time_s": round(dice.lognormvariate(3, 0.5), 3),
        "weapon": weapon,
        "floor": len(hp),
        "death_cause": None if alive else dice.choice(["pit", "rat", "rat"]),
        "hp": hp,
        "damage": {kind: dice.randint(1, 99) for kind in dice.sample(["fire", "ice", "acid"], 2)},
        "offered": offered,
        "picked": picked,
    }


def duel(dice, first, second):
    edge = 1.3 * STRENGTH[first]
    roll = dice.random() * (edge + STRENGTH[second])
    return {"result": 0.5 if dice.random() < 0.1 else float(roll < edge)}


def rows(seed, knobs):
    dice = random.Random(seed)
    match knobs["mode"]:
        case "climb":
            played = [climb(dice, knobs)]
        case "attempts":
            played = [climb(dice, knobs) for _ in range(dice.randint(1, 4))]
        case "copies":
            played = [{"won": seed < 18, "time_s": seed}] * 12
        case "duel":
            played = [duel(dice, knobs["p1"], knobs["p2"])]
        case "queue":
            left, right = dice.choices(sorted(STRENGTH), weights=[3, 2, 1], k=2)
            played = [{"left": left, "right": right, **duel(dice, left, right)}]
    return [{"seed": seed, **row} for row in played]


if __name__ == "__main__":
    first, count = int(sys.argv[1]), int(sys.argv[2])
    with open(sys.argv[3]) as file:
        knobs = json.load(file)
    for seed in range(first, first + count):
        for row in rows(seed, knobs):
            print(json.dumps(row))

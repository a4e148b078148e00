"""A knight fights an ogre. Run it as: python3 duel.py --seed 1 --potions 2"""

import argparse
import json
import random

parser = argparse.ArgumentParser()
parser.add_argument("--seed", type=int, required=True)
parser.add_argument("--potions", type=int, default=1)
parser.add_argument("--ogre_hp", type=int, default=40)
options = parser.parse_args()

dice = random.Random(options.seed)


def roll(sides: int) -> int:
    # Only random() is promised to give the same numbers in every version of Python.
    return 1 + int(dice.random() * sides)


knight_hp, ogre_hp, potions, rounds = 30, options.ogre_hp, options.potions, 0
while knight_hp > 0 and ogre_hp > 0:
    rounds += 1
    attack, blow = roll(10), roll(8)
    if knight_hp <= 8 and potions > 0:
        knight_hp, potions = knight_hp + 10, potions - 1
    else:
        ogre_hp -= attack
    if ogre_hp > 0:
        knight_hp -= blow

print(json.dumps({"won": knight_hp > 0, "rounds": rounds, "hp_left": max(knight_hp, 0)}))

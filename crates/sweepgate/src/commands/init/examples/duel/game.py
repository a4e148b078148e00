"""Two heroes trade blows until one falls. Run it as: python3 game.py --p1 knight --p2 rogue"""

import argparse
import json
import random
from dataclasses import dataclass


@dataclass
class Hero:
    hp: int
    die: int  # A blow deals 1 to this much.
    blows: int = 1  # Blows in a turn.
    armour: int = 0  # Taken off each blow that is not magic.
    magic: bool = False
    rage: int = 0  # Added to each blow once half of the hero's health is gone.


def roster(knobs: argparse.Namespace) -> dict[str, Hero]:
    return {
        "knight": Hero(knobs.knight_hp, die=18, armour=knobs.armour),
        "rogue": Hero(knobs.rogue_hp, die=8, blows=3),
        "mage": Hero(knobs.mage_hp, die=24, magic=True),
        "berserker": Hero(knobs.berserker_hp, die=18, rage=knobs.rage),
    }


def play(seed: int, knobs: argparse.Namespace) -> dict[str, int]:
    dice = random.Random(seed)
    by_name = roster(knobs)
    heroes = [by_name[knobs.p1], by_name[knobs.p2]]
    hp = [heroes[0].hp, heroes[1].hp + knobs.second_shield]
    turns = 0
    while min(hp) > 0:
        me, you = turns % 2, 1 - turns % 2
        hero = heroes[me]
        rage = hero.rage if 2 * hp[me] <= hero.hp else 0
        armour = 0 if hero.magic else heroes[you].armour
        for _ in range(hero.blows):
            # Only random() is promised to give the same numbers in every version of Python.
            roll = 1 + int(dice.random() * hero.die)
            hp[you] -= max(roll + rage - armour, 0)
        turns += 1
    return {"seed": seed, "winner": 1 if hp[0] > 0 else 2, "turns": turns}


def main() -> None:
    parser = argparse.ArgumentParser()
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--runs", type=int, default=1)
    parser.add_argument("--p1", default="knight", help="the hero who strikes first")
    parser.add_argument("--p2", default="knight")
    parser.add_argument("--knight_hp", type=int, default=60)
    parser.add_argument("--rogue_hp", type=int, default=55)
    parser.add_argument("--mage_hp", type=int, default=55)
    parser.add_argument("--berserker_hp", type=int, default=60)
    parser.add_argument("--armour", type=int, default=2, help="the knight's")
    parser.add_argument("--rage", type=int, default=8, help="the berserker's")
    parser.add_argument("--second_shield", type=int, default=0, help="extra health for p2")
    knobs = parser.parse_args()
    for seed in range(knobs.seed, knobs.seed + knobs.runs):
        print(json.dumps(play(seed, knobs)))


if __name__ == "__main__":
    main()

"""A bot fights up a tower and adds a card to its deck after each floor: python3 game.py"""

import argparse
import json
import random
from typing import NamedTuple

MAX_HP = 90
ENERGY = 3
HAND = 5


class Card(NamedTuple):
    name: str
    cost: int
    damage: int = 0
    block: int = 0
    heal: int = 0  # Negative for a card that hurts its player.


class Enemy(NamedTuple):
    name: str
    hp: int
    die: int  # It hits for 1 to this much, and for one more in each later turn.


STARTER = [Card("strike", 1, damage=6)] * 5 + [Card("guard", 1, block=5)] * 4
TOWER = [
    Enemy("rat", 24, 10),
    Enemy("slime", 32, 12),
    Enemy("bandit", 34, 16),
    Enemy("ogre", 50, 16),
    Enemy("wraith", 36, 22),
    Enemy("golem", 60, 14),
    Enemy("witch", 44, 22),
    Enemy("dragon", 66, 20),
]


def rewards(knobs: argparse.Namespace) -> list[Card]:
    cards = [
        Card("slash", 1, damage=8),
        Card("bash", 2, damage=16),
        Card("parry", 1, damage=4, block=4),
        Card("wall", 1, block=8),
        Card("charge", 2, damage=13, block=3),
        Card("leech", 1, damage=knobs.leech_damage, heal=knobs.leech_heal),
        Card("frenzy", 1, damage=knobs.frenzy_damage, heal=-knobs.frenzy_hurt),
        Card("meteor", 3, damage=knobs.meteor_damage),
        Card("crown", 1, damage=8),  # A slash that is also worth points.
    ]
    return [card for card in cards if card.name != knobs.banned]


def below(dice: random.Random, limit: int) -> int:
    # Only random() is promised to give the same numbers in every version of Python.
    return int(dice.random() * limit)


def draw(dice: random.Random, pile: list[Card], count: int) -> list[Card]:
    return [pile.pop(below(dice, len(pile))) for _ in range(count)]


def appeal(card: Card) -> int:
    """What the bot sees in a card: the points that it promises for 6 energy, harm aside."""
    return 6 * (card.damage + card.block + max(card.heal, 0)) // card.cost


def fight(dice: random.Random, deck: list[Card], hp: int, enemy: Enemy) -> tuple[int, str]:
    """Returns the health that is left, and what last took some."""
    enemy_hp, turn = enemy.hp, 0
    pile: list[Card] = []
    while True:
        if len(pile) < HAND:
            pile = list(deck)
        energy, incoming = ENERGY, 1 + below(dice, enemy.die) + turn
        for card in sorted(draw(dice, pile, HAND), key=appeal, reverse=True):
            if card.cost > energy or (card.damage == 0 and incoming < 4):
                continue
            energy -= card.cost
            enemy_hp -= card.damage
            incoming -= card.block
            hp = min(hp + card.heal, MAX_HP)
            if hp <= 0 or enemy_hp <= 0:
                return hp, card.name
        hp -= max(incoming, 0)
        if hp <= 0:
            return hp, enemy.name
        turn += 1


def choose(dice: random.Random, offer: list[Card], ahead: bool) -> Card:
    """The most appealing card, give or take a whim. Only a bot that is ahead plays for points."""

    def liking(card: Card) -> int:
        points = 0 if card.name != "crown" else 30 if ahead else -30
        return appeal(card) + points + below(dice, 24)

    return max(offer, key=liking)


def play(seed: int, knobs: argparse.Namespace) -> dict[str, object]:
    # Separate streams, so that a change to the rewards leaves the first fights as they were.
    combat, loot = random.Random(2 * seed), random.Random(2 * seed + 1)
    deck, hp, pool = list(STARTER), MAX_HP, rewards(knobs)
    offered, picked, health = [], [], []
    for enemy in TOWER:
        hp, cause = fight(combat, deck, hp, enemy)
        health.append(max(hp, 0))
        if hp <= 0 or enemy is TOWER[-1]:
            break
        offer = draw(loot, list(pool), 3)
        deck.append(choose(loot, offer, ahead=MAX_HP - hp < 3 * len(health)))
        offered.append([card.name for card in offer])
        picked.append(deck[-1].name)
    return {
        "seed": seed,
        "won": hp > 0,
        "floor": len(health),
        "death_cause": None if hp > 0 else cause,
        "hp": health,
        "offered": offered,
        "picked": picked,
    }


def main() -> None:
    parser = argparse.ArgumentParser()
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--runs", type=int, default=1)
    parser.add_argument("--banned", default="", help="a card that is never offered")
    parser.add_argument("--leech_damage", type=int, default=5)
    parser.add_argument("--leech_heal", type=int, default=4)
    parser.add_argument("--frenzy_damage", type=int, default=10)
    parser.add_argument("--frenzy_hurt", type=int, default=2)
    parser.add_argument("--meteor_damage", type=int, default=14)
    knobs = parser.parse_args()
    for seed in range(knobs.seed, knobs.seed + knobs.runs):
        print(json.dumps(play(seed, knobs)))


if __name__ == "__main__":
    main()

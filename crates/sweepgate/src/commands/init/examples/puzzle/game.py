"""A bot clears stacks of numbered tiles.

A tile on top of a stack can be taken if it is one above or below the tile in hand, and then becomes
the tile in hand. A player who is stuck spends a move on a random new tile.

It plays a game for each input line, such as {"seed": 1, "knobs": {"level": 18, "bot": "expert"}}.
"""

import csv
import json
import random
import sys
from functools import cache

RANKS = 13  # They form a ring, so the highest is next to the lowest.
NARROW_LEVELS = {18: 4}  # Level: stacks. All others have 6.
# The percent of turns in which a bot overlooks its chances and spends a move.
SLIPS = {"novice": 25, "average": 10, "expert": 0}


def tile_count(level: int) -> int:
    return 20 + level


@cache
def move_limit(level: int, limits_file: str) -> int:
    if limits_file:
        with open(limits_file, newline="") as file:
            return next(int(r["moves"]) for r in csv.DictReader(file) if int(r["level"]) == level)
    # The designer's rule of thumb: every four more tiles earn three more moves.
    return 43 + 3 * tile_count(level) // 4


def play(seed: int, level: int, bot: str, moves: int) -> dict[str, object]:
    # Only random() is promised to give the same numbers in every version of Python.
    chance = random.Random(seed).random
    width, left = NARROW_LEVELS.get(level, 6), tile_count(level)
    stacks: list[list[int]] = [[] for _ in range(width)]
    for place in range(left):
        stacks[place % width].append(int(chance() * RANKS))
    hand = int(chance() * RANKS)
    while left:
        wanted = ((hand - 1) % RANKS, (hand + 1) % RANKS)
        choices = [stack for stack in stacks if stack and stack[-1] in wanted]
        if choices and int(chance() * 100) >= SLIPS[bot]:
            # An expert digs into the tallest stack, to keep many tiles on top until the end.
            hand = (max(choices, key=len) if bot == "expert" else choices[0]).pop()
            left -= 1
        elif moves:
            hand = int(chance() * RANKS)
            moves -= 1
        else:
            break
    return {"seed": seed, "won": left == 0, "moves_left": moves}


def main() -> None:
    for line in sys.stdin:
        request = json.loads(line)
        knobs = request["knobs"]
        level = knobs["level"]
        moves = knobs["moves"] if "moves" in knobs else move_limit(level, knobs.get("limits", ""))
        print(json.dumps(play(request["seed"], level, knobs["bot"], moves)), flush=True)


if __name__ == "__main__":
    main()

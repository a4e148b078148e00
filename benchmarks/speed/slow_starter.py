"""A served game that takes seconds to start, and microseconds to play."""

import json
import random
import sys
import time

START_UP_SECONDS = 3

time.sleep(START_UP_SECONDS)
for line in sys.stdin:
    seed = json.loads(line)["seed"]
    roll = random.Random(seed).random()
    print(json.dumps({"seed": seed, "won": roll < 0.5, "roll": roll}), flush=True)

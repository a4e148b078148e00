import random
import time

from crawl.fight import fight

random.seed(1234)
started = time.perf_counter()
games = [fight() for _ in range(200)]
wins = sum(won for won, _ in games)
print(f"Simulated {len(games)} games")
print()
print(f"Win rate: {wins / len(games):.1%} ({wins}/{len(games)})")
print(f"Avg turns: {sum(turns for _, turns in games) / len(games):.2f}")
print(f"Elapsed: {time.perf_counter() - started:.4f}s")

"""A bare numpy BFS for the doubling puzzle: the fewest moves that empty a jug. The arguments are the start's levels."""

import sys
from itertools import permutations

import numpy as np

start = list(map(int, sys.argv[1:]))
base = sum(start) + 1
strides = [base**jug for jug in range(len(start))]
seen = layer = np.array([np.dot(start, strides)])
moves = 0
while len(layer) and np.all(levels := [layer // stride % base for stride in strides]):
    reached = [
        (layer + levels[b] * (strides[b] - strides[a]))[levels[a] >= levels[b]]
        for a, b in permutations(range(len(start)), 2)
    ]
    fresh = np.sort(np.concatenate(reached))
    fresh = fresh[np.diff(fresh, prepend=-1) > 0]
    layer = fresh[seen[np.searchsorted(seen, fresh).clip(max=len(seen) - 1)] != fresh]
    seen, moves = np.sort(np.concatenate([seen, layer]), kind="stable"), moves + 1
print(moves if len(layer) else "unsolvable")

"""A pour may also stop at a mark on either jug. `lower 0 1 13` pours 0 into 1 until 0 is down to its mark at 13.

jugplan solve 100 100 100 --start 100,0,0 --no-tap --no-drain --target 1 --in 2 --rule marks.py:Marks
"""

from itertools import permutations

from jugplan.solving import Rule, RuleMove

MARKS = {0: (13, 37, 71), 1: (13, 37, 71)}


class Marks(Rule):
    def moves(self):
        for source, target in permutations(self.jugs, 2):
            for kind, marked in (("lower", source), ("raise", target)):
                for mark in MARKS.get(marked, ()):
                    yield RuleMove(kind, (source, target), mark)

    def apply(self, move, before):
        source, target = move.jugs
        water = before[source] - move.detail if move.kind == "lower" else move.detail - before[target]
        if not 0 < water <= min(before[source], self.capacities[target] - before[target]):
            return None
        return {source: before[source] - water, target: before[target] + water}

    def constrain(self, model, move, before, after):
        source, target = move.jugs
        model.add(after[source] + after[target] == before[source] + before[target])
        model.add(after[source] < before[source])
        model.add(after[source if move.kind == "lower" else target] == move.detail)

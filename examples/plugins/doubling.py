"""A pour from a jug that holds enough doubles the jug that receives it.

jugplan solve 24 24 24 --start 11,7,6 --no-tap --no-drain --ban "pour * *" --levels 8,8,8 --rule doubling.py:Doubling
"""

from itertools import permutations

from jugplan.solving import Rule, RuleMove


class Doubling(Rule):
    def moves(self):
        return [RuleMove("double", pair) for pair in permutations(self.jugs, 2)]

    def apply(self, move, before):
        source, target = move.jugs
        water = before[target]
        if before[source] < water or 2 * water > self.capacities[target]:
            return None
        return {source: before[source] - water, target: 2 * water}

    def constrain(self, model, move, before, after):
        source, target = move.jugs
        model.add(after[target] == 2 * before[target])
        model.add(after[source] == before[source] - before[target])

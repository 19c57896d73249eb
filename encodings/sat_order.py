"""Thermometer levels; a pour cuts the pair's sum in two, at the target's capacity.

Variables: one for each amount from 1 to the capacity, true when the jug holds at least that; and the same for
the sum of each pair of jugs, which the pours in both directions share.
Size: a level grows with the capacity, and a pour with the product of the two capacities.
"""

from itertools import pairwise

from jugplan.solving import Level, SatEncoding, shared

AtLeast = tuple[int, ...]
"""Entry k says "at least k", for k from 0 (always) to one past the capacity (never)."""
Jug = Level[AtLeast, int]


class SatOrder(SatEncoding[AtLeast]):
    name = "sat-order"

    def level(self, capacity: int, label: str) -> AtLeast:
        marks = [self.builder.boolean(f"{label} >= {amount}") for amount in range(1, capacity + 1)]
        for lower, higher in pairwise(marks):
            self.builder.implies([higher], [lower])
        return self.builder.true, *marks, -self.builder.true

    def equals(self, value: AtLeast, capacity: int, amount: int) -> int:
        return self.builder.all_of([value[amount], -value[amount + 1]])

    def unchanged(self, when: int, before: Jug, after: Jug) -> None:
        self.builder.equal_if([when], before.value, after.value)

    def pour(self, when: int, source: Jug, target: Jug, source_after: Jug, target_after: Jug) -> None:
        total = self._sum(source.value, target.value)[1:-1]
        self.builder.equal_if([when], total, target_after.value[1:-1] + source_after.value[1:-1])

    @shared
    def _sum(self, first: AtLeast, second: AtLeast) -> AtLeast:
        total = self.level(len(first) + len(second) - 4, "sum")
        for i in range(len(first) - 1):
            for j in range(len(second) - 1):
                self.builder.clause([-first[i], -second[j], total[i + j]])
                self.builder.clause([first[i + 1], second[j + 1], -total[i + j + 1]])
        return total

    @classmethod
    def level_size(cls, capacity: int) -> int:
        return 3 * capacity + 4

    @classmethod
    def pour_size(cls, source_capacity: int, target_capacity: int) -> int:
        return (source_capacity + 3) * (target_capacity + 3)

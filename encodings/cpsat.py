"""One CP-SAT integer for each jug and step; a pour is a linear equation.

Variables: the integer is the jug's level.
Size: two constraints for each pour and step, whatever the capacities.
"""

from __future__ import annotations

from typing import TYPE_CHECKING

from jugplan.solving import Assumes, CpSatEncoding, Level

if TYPE_CHECKING:
    from ortools.sat.python.cp_model import IntVar

    Jug = Level[IntVar, IntVar]


class CpSat(CpSatEncoding):
    name = "cpsat"
    assumes = Assumes(ordinary_moves=False, ordinary_goal=False)
    when_may_be_list = True

    def level(self, capacity: int, label: str) -> IntVar:
        return self.model.new_int_var(0, capacity, label)

    def equals(self, value: IntVar, capacity: int, amount: int) -> IntVar:
        is_equal = self.model.new_bool_var("")
        self.model.add(value == amount).only_enforce_if(is_equal)
        self.model.add(value != amount).only_enforce_if(~is_equal)
        return is_equal

    def unchanged(self, when: IntVar, before: Jug, after: Jug) -> None:
        self.model.add(after.value == before.value).only_enforce_if(when)

    def pour(self, when: IntVar, source: Jug, target: Jug, source_after: Jug, target_after: Jug) -> None:
        conserved = source_after.value + target_after.value == source.value + target.value
        self.model.add(conserved).only_enforce_if(when)
        self.model.add_bool_or(source_after.empty, target_after.full).only_enforce_if(when)

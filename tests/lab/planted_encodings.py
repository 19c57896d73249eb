"""Plug-in encodings for the lab's tests: sound ones, and the same with one line changed."""

from support import ROOT

SAT = """
import os
import time

from jugplan.solving import SatEncoding


class Planted(SatEncoding):
    def level(self, capacity, label):
        holds = [self.builder.boolean() for amount in range(capacity + 1)]
        self.builder.exactly_one(holds)
        return holds

    def equals(self, value, capacity, amount):
        return value[amount]

    def unchanged(self, when, before, after):
        for old, new in zip(before.value, after.value):
            self.builder.implies([when, old], [new])

    def pour(self, when, source, target, source_after, target_after):
        for offered in range(source.capacity + 1):
            for held in range(target.capacity + 1):
                shifted = min(offered, target.capacity - held)
                case = [when, source.value[offered], target.value[held]]
                self.builder.implies(case, [source_after.value[offered - shifted]])
                self.builder.implies(case, [target_after.value[held + shifted]])
"""

CPSAT = """
from jugplan.solving import CpSatEncoding


class Planted(CpSatEncoding):
    def level(self, capacity, label):
        return self.model.new_int_var(0, capacity, label)

    def equals(self, value, capacity, amount):
        is_equal = self.model.new_bool_var("")
        self.model.add(value == amount).only_enforce_if(is_equal)
        self.model.add(value != amount).only_enforce_if(~is_equal)
        return is_equal

    def unchanged(self, when, before, after):
        self.model.add(after.value == before.value).only_enforce_if(when)

    def pour(self, when, source, target, source_after, target_after):
        total = source.value + target.value
        self.model.add(source_after.value + target_after.value == total).only_enforce_if(when)
        self.builder.implies([when], [source_after.empty, target_after.full])
"""

FLOW = (ROOT / "examples" / "plugins" / "flow.py").read_text().replace("class Flow", "class Planted")

SAT_FLOW = (
    SAT.partition("    def unchanged")[0]
    + """
    def constrain_step(self, step):
        builder = self.builder
        flow = builder.one_hot(max(self.task.capacities) + 1)
        for jug, (before, after) in enumerate(zip(step.before, step.after)):
            builder.equal_if([-step.touched[jug]], before.value, after.value)
            loses = builder.any_of([chosen for move, chosen in step.moves.items() if move.source == jug])
            gains = builder.any_of([chosen for move, chosen in step.moves.items() if move.target == jug])
            for held, holds in enumerate(before.value):
                for shifted, shifts in enumerate(flow):
                    for when, new in ((loses, held - shifted), (gains, held + shifted)):
                        builder.implies([when, holds, shifts], [after.value[new]] if 0 <= new <= after.capacity else [])
        for move, chosen in step.moves.items():
            stops = [] if move.source is None else [step.after[move.source].empty]
            builder.implies([chosen], stops + ([] if move.target is None else [step.after[move.target].full]))

    def sum_equals(self, levels, amount, label):
        builder, total = self.builder, [self.builder.true]
        for level in levels:
            earlier, total = total, builder.one_hot(len(total) + level.capacity)
            for so_far, one in enumerate(earlier):
                for held, other in enumerate(level.value):
                    builder.implies([one, other], [total[so_far + held]])
        return total[amount]
"""
)

POUR = "        for offered in range(source.capacity + 1):\n"


def plant(path, source=SAT, old="", new=""):
    """Write the plug-in with `old` changed to `new`, and return its spec."""
    assert not old or source.count(old) == 1
    path.write_text(source.replace(old, new))
    return f"{path}:Planted"


def before_each_pour(path, statement):
    return plant(path, SAT, POUR, f"        {statement}\n{POUR}")

"""Plug-in encodings for the lab's tests: sound ones, and the same with one line changed."""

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

POUR = "        for offered in range(source.capacity + 1):\n"


def plant(path, source=SAT, old="", new=""):
    """Write the plug-in with `old` changed to `new`, and return its spec."""
    assert not old or source.count(old) == 1
    path.write_text(source.replace(old, new))
    return f"{path}:Planted"


def before_each_pour(path, statement):
    return plant(path, SAT, POUR, f"        {statement}\n{POUR}")

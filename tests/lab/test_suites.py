"""Reading a benchmark's suite."""

from jugplan import bench

TWICE = """
from jugplan.solving import Rule, RuleMove

class Twice(Rule):
    def moves(self):
        return [RuleMove("twice", [1])]

    def apply(self, move, before):
        return {1: 2 * before[1]} if 2 * before[1] <= self.capacities[1] else None

    def constrain(self, model, move, before, after):
        model.add(after[1] == 2 * before[1])
"""


def test_a_stored_optimum_is_not_used_under_an_added_rule(tmp_path):
    suite = [{"puzzle": {"capacities": [2, 12], "goal": {"target": 8}, "start": [2, 4], "drain": False}, "optimum": 3}]
    (tmp_path / "rule.py").write_text(TWICE)
    for rule, optimum in [(None, 3), (f"{tmp_path}/rule.py:Twice", 1)]:
        [run] = bench(suite, tmp_path / "out", encodings="cpsat", rule=rule).runs
        assert (run.outcome, run.cost, run.optimum) == ("solved", optimum, optimum)

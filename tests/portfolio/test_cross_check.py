"""Planted faults on the solver's side, each of which must be caught and never passed on as an answer."""

import pytest
from in_process import run

import jugplan
from jugplan import Disagreement, Fault, Goal, Puzzle
from jugplan.arithmetic.evidence import NoExtremeJug

PUZZLE = Puzzle([4, 9], Goal(target=6))


def planted(tmp_path, body):
    path = tmp_path / "planted.py"
    path.write_text(f"from jugplan.encodings.cpsat import CpSat\n{body}")
    return f"{path}:Planted"


def test_an_encoding_that_allows_too_much_fails_the_replay(tmp_path):
    encoding = planted(tmp_path, "class Planted(CpSat):\n    def unchanged(self, *_): pass")
    with pytest.raises(Disagreement, match="replay"):
        jugplan.solve(PUZZLE, encoding=encoding, bounds=False)


def test_an_encoding_that_allows_too_little_is_caught_by_the_search(tmp_path):
    body = """
class Planted(CpSat):
    def pour(self, when, source, target, *after):
        super().pour(when, source, target, *after)
        if source.capacity == 9:
            self.builder.implies([when], [])
"""
    done = run("solve", 4, 9, "--target", 6, "--encoding", planted(tmp_path, body))
    assert (done.returncode, done.stdout) == (4, "")
    assert "no plan costs less than 9" in done.stderr
    assert "of cost 8" in done.stderr


def test_an_inflated_bound_is_caught_by_the_search(tmp_path):
    body = """
from jugplan.solving.counts import CountModel

CountModel._limit_last_move = lambda self: self._model.add(self.moves >= 14)
Planted = CpSat
"""
    done = run("solve", 4, 9, "--target", 6, "--encoding", planted(tmp_path, body))
    assert (done.returncode, done.stdout) == (4, "")
    assert "cpsat says that no plan costs less than" in done.stderr
    assert "of cost 8" in done.stderr


def test_a_false_argument_is_caught_by_the_search(monkeypatch):
    monkeypatch.setattr("jugplan.engines.arithmetic.violated_invariant", lambda task: NoExtremeJug())
    with pytest.raises(Disagreement, match="counting says that there is no plan"):
        jugplan.solve(PUZZLE)


def test_an_undecided_horizon_refutes_nothing(tmp_path):
    body = """
class Planted(CpSat):
    def __init__(self, *arguments):
        super().__init__(*arguments)
        self.builder.solver.parameters.max_time_in_seconds = 0
"""
    result = jugplan.solve(PUZZLE, encoding=planted(tmp_path, body))
    assert (result.status, result.lower_bound, result.reason) == ("unknown", 8, "the solver could not decide horizon 8")
    assert {attempt.outcome for attempt in result.attempts if not attempt.counts_only} == {"undecided"}


def test_an_encoding_that_raises_is_blamed_with_its_line(tmp_path):
    encoding = planted(tmp_path, "class Planted(CpSat):\n    def pour(self, *_): self.builder.implies(None, None)")
    with pytest.raises(Fault, match=r"TypeError at .*planted.py:3"):
        jugplan.solve(PUZZLE, encoding=encoding)
    done = run("solve", 4, 9, "--target", 6, "--encoding", encoding)
    assert done.returncode == 4
    assert "internal" not in done.stderr

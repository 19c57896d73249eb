"""Whatever the Python interface takes or returns can be pickled and copied."""

import copy
import pickle

import pytest

import jugplan
from jugplan import Goal, Options, Progress, Puzzle

pytestmark = pytest.mark.slow

PUZZLE = Puzzle([1.5, 2.5], Goal(target=2), names=["small", "big"])
QUICK = Options(encoding="sat-binary")
MAKERS = {
    "inputs": lambda _: [PUZZLE, QUICK, jugplan.moves(PUZZLE), Progress(seconds=1.0, horizon=2, states=3)],
    "solve": lambda folder: [result := jugplan.solve(PUZZLE, QUICK), jugplan.write_proof(PUZZLE, result, folder)],
    "closest": lambda _: jugplan.closest(Puzzle([2, 4], Goal(target=3))),
    "plans": lambda _: list(jugplan.plans(PUZZLE, count=1)),
    "check": lambda _: jugplan.check(PUZZLE, "fill big, fill big"),
    "explore": lambda _: jugplan.explore(PUZZLE),
    "generate": lambda _: list(jugplan.generate(count=2)),
    "verify": lambda _: jugplan.verify("sat-binary", Puzzle([1, 2], Goal(target=1))),
    "bench": lambda folder: jugplan.bench(PUZZLE, folder, encodings=["sat-binary"]),
    "list_encodings": lambda _: jugplan.list_encodings(),
}


@pytest.mark.parametrize("name", MAKERS)
def test_values(name, tmp_path):
    value = MAKERS[name](tmp_path)
    assert pickle.loads(pickle.dumps(value)) == copy.deepcopy(value) == copy.copy(value) == value


@pytest.mark.parametrize("name", ["InputError", "TooLarge", "LimitReached", "Fault", "Disagreement"])
def test_errors(name):
    error = getattr(jugplan, name)("why")
    assert repr(pickle.loads(pickle.dumps(error))) == repr(error)

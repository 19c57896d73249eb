"""Each switch keeps the optimum, removes plans, and is off where it would be unsound."""

from dataclasses import replace

import pytest
from in_process import cost, unrolled
from support import at_least, optimum, random_puzzles

from jugplan import Goal, Puzzle
from jugplan.model.options import ALL_SWITCHES
from jugplan.reference.search import best_plan
from jugplan.solving import Assumes, pruning

each_choice = pytest.mark.parametrize("prune", [[], *([one] for one in ALL_SWITCHES), ALL_SWITCHES], ids=",".join)


def runs(puzzle, prune, length):
    """Every sequence of `length` moves that the model allows."""
    model = unrolled(puzzle, prune=prune)
    model.extend(length)
    builder, found = model.builder, set()
    while builder.solve(model.busy(length)):
        chosen = [pair for step in model.steps for pair in step.moves.items() if builder.holds(pair[1])]
        found.add(", ".join(str(move) for move, _ in chosen))
        builder.clause([-literal for _, literal in chosen])
    return found


def with_twins(puzzle):
    """The same puzzle with a second copy of jug 0, which its goal and rules may or may not tell apart."""

    def longer(values):
        return values and [*values, values[0]]

    return replace(
        puzzle,
        capacities=longer(puzzle.capacities),
        start=longer(puzzle.start),
        goal=replace(puzzle.goal, levels=puzzle.goal.levels and [*puzzle.goal.levels, None]),
        forbid=[[*state, 0] for state in puzzle.forbid],
    )


@pytest.fixture(scope="module")
def solvable():
    puzzles = [
        *random_puzzles(21, 100, jugs=(2, 4), largest=7, classic=True),
        *random_puzzles(22, 200, jugs=(2, 4), largest=7, rules=True),
        *map(with_twins, random_puzzles(23, 80, jugs=(2, 3), largest=7)),
        *map(with_twins, random_puzzles(24, 120, jugs=(2, 2), largest=7, rules=True)),
    ]
    cases = [(puzzle, best) for puzzle in puzzles if 2 <= (best := optimum(puzzle) or 0) <= 5]
    assert len(cases) > 100
    return cases


@each_choice
def test_the_optimum_is_kept(prune, solvable):
    for puzzle, best in solvable:
        model = unrolled(puzzle, prune=prune)
        assert [model.builder.solve(model.at_most(horizon)) for horizon in (best - 1, best)] == [False, True], puzzle


@each_choice
@pytest.mark.parametrize("minimize", ["poured", "drawn", "moved"])
def test_the_least_water_is_kept(prune, minimize):
    drawn = map(with_twins, random_puzzles(25, 8, jugs=(2, 2), largest=5, classic=True, minimize=minimize))
    for puzzle in at_least(4, (puzzle for puzzle in drawn if best_plan(puzzle.task))):
        plan = best_plan(puzzle.task)
        assert cost(puzzle, prune=prune, max_moves=len(plan)) == optimum(puzzle), puzzle


@pytest.mark.parametrize(
    ("switch", "removed", "kept"),
    [
        ("no-ops", "fill 0, fill 0, fill 1", "fill 0, empty 0, fill 0"),
        ("undo", "fill 0, pour 0 2, pour 2 0", "fill 0, pour 0 2, fill 0"),
        ("order", "fill 2, fill 0, pour 0 1", "fill 0, fill 2, pour 0 1"),
        ("symmetry", "fill 1, pour 1 2, fill 0", "fill 0, pour 0 2, fill 1"),
        ("structure", "fill 0, pour 0 2, fill 2", "fill 0, pour 0 2, fill 0"),
    ],
)
def test_each_switch_removes_plans_that_no_other_does(switch, removed, kept):
    puzzle = Puzzle([3, 3, 5], Goal(target=4))
    alone = runs(puzzle, [switch], 3)
    assert alone < runs(puzzle, [], 3)
    assert (removed in alone, kept in alone) == (False, True)
    assert runs(puzzle, ALL_SWITCHES, 3) < runs(puzzle, set(ALL_SWITCHES) - {switch}, 3)


@pytest.mark.parametrize(
    ("switch", "puzzle", "best", "if_forced"),
    [
        ("structure", Puzzle([4, 4, 7], Goal(target=2), drain=False), 7, None),
        ("structure", Puzzle([1, 3], Goal(total=1), ban=["fill 0"]), 3, 5),
        ("structure", Puzzle([3, 3, 4], Goal(target=2), minimize="drawn"), 5, 6),
        ("order", Puzzle([2, 3], Goal(levels=[2, 3]), forbid=[[2, 0]], ban=["pour * *"]), 2, None),
    ],
    ids=["no drain", "ban", "water", "forbidden state"],
)
def test_a_switch_is_off_where_it_would_lose_the_optimum(switch, puzzle, best, if_forced, monkeypatch):
    options = {"prune": [switch, "no-ops"], "bounds": False, "max_moves": 9}
    assert cost(puzzle, **options) == optimum(puzzle) == best
    monkeypatch.setattr(pruning.SWITCHES[switch], "assumes", Assumes())
    assert cost(puzzle, **options) == if_forced


@pytest.mark.parametrize(
    "puzzle",
    [
        Puzzle([3, 3], Goal(target=3, jugs=[1])),
        Puzzle([3, 3], Goal(levels=[0, 3])),
        Puzzle([3, 3], Goal(total=4), start=[1, 2]),
        Puzzle([3, 3], Goal(total=2), start=[2, 1]),
        Puzzle([3, 3], Goal(target=3), ban=["fill 0"]),
        Puzzle([3, 3], Goal(target=3), forbid=[[3, 0]]),
        Puzzle([3, 4], Goal(target=4)),
    ],
)
def test_symmetry_is_off_for_jugs_that_can_be_told_apart(puzzle):
    assert cost(puzzle, encoding="sat-binary", bounds=False, prune=["symmetry"], max_moves=3) == optimum(puzzle) == 1


@pytest.mark.parametrize(
    ("puzzle", "best"),
    [
        (Puzzle([3, 4, 4], Goal(total=9)), 5),  # It needs two partly full jugs.
        (Puzzle([5, 3], Goal(levels=[2, 3])), 2),
        (Puzzle([15, 33, 25], Goal(total=14)), 11),
        (Puzzle([5, 3], Goal(levels=[5, 1]), start=[2, 1]), 1),  # An untouched jug may be topped up.
    ],
)
def test_other_false_shortcuts_are_not_taken(puzzle, best):
    assert cost(puzzle, encoding="sat-binary") == cost(puzzle, encoding="sat-binary", bounds=False) == best

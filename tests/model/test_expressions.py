"""An expression has Python's meaning in the reference, in numpy and in CP-SAT, and nothing else is accepted."""

import random
from itertools import product

import numpy as np
import pytest
from ortools.sat.python import cp_model

from jugplan import Goal, InputError, Puzzle
from jugplan.model.expressions.evaluation import function_of
from jugplan.model.expressions.syntax import Term, parse
from jugplan.model.expressions.translation import Translation, span
from jugplan.reference.rules import meets_goal

NAMES = {"a": Term("level", value=0), "b": Term("level", value=1), "m": Term("detail")}


def constant(rng, depth):
    if depth and rng.random() < 0.5:
        return f"({constant(rng, depth - 1)} {rng.choice('+-*')} {constant(rng, depth - 1)})"
    return rng.choice([str(rng.randint(-9, 9)), "m", "size(a)", "size(b)"])


def number(rng, depth):
    if not depth:
        return rng.choice(["a", "b", "a", "b", constant(rng, 0)])
    one, other, fixed = number(rng, depth - 1), number(rng, rng.randrange(depth)), constant(rng, 1)
    divided = f"({one} {rng.choice(['//', '%'])} max({fixed}, {rng.randint(1, 5)}))"
    extreme = f"{rng.choice(['min', 'max'])}({one}, {other}{rng.choice(['', ', ' + fixed])})"
    sums = [f"({one} + {other})", f"({one} - {other})", f"(-{one})", f"({fixed} * {one})", f"({one} * {fixed})"]
    return rng.choice([*sums, divided, divided, divided, extreme, extreme])


def condition(rng, depth):
    if not depth or rng.random() < 0.3:
        signs = rng.choices(["==", "!=", "<", "<=", ">", ">="], k=rng.choice([1, 1, 2]))
        return number(rng, 2) + "".join(f" {sign} {number(rng, 1)}" for sign in signs)
    parts = [f"({condition(rng, depth - 1)})" for _ in range(rng.randint(2, 3))]
    return rng.choice([" and ".join(parts), " or ".join(parts), f"not {parts[0]}"])


def by_python(text, levels, sizes, detail):
    text = text.replace("size(a)", str(sizes[0])).replace("size(b)", str(sizes[1]))
    return eval(text, dict(zip("abm", [*levels, detail], strict=True)))


def by_cpsat(term, is_condition, sizes, detail):
    """Every solution, so that a state that is lost, or that gets two values, shows too."""
    model, found = cp_model.CpModel(), set()
    levels = [model.new_int_var(0, size, "") for size in sizes]
    translation = Translation(model, levels, sizes, detail)
    value = translation.literal(term) if is_condition else translation.number(term)

    class Collect(cp_model.CpSolverSolutionCallback):
        def on_solution_callback(self):
            found.add((tuple(map(self.value, levels)), self.value(value)))

    solver = cp_model.CpSolver()
    solver.parameters.merge_text_format("enumerate_all_solutions:true num_workers:1 cp_model_presolve:false")
    assert solver.solve(model, Collect()) == cp_model.OPTIMAL
    return sorted(found)


@pytest.mark.parametrize("is_condition", [False, True])
def test_random_expressions_have_one_value_everywhere(is_condition):
    rng, seen = random.Random(is_condition), set()
    for _ in range(400):
        text = condition(rng, 2) if is_condition else number(rng, rng.randint(1, 4))
        sizes, detail = [rng.randint(0, 7), rng.randint(1, 5)], rng.randint(-6, 6)
        term = parse(text, "key", NAMES.__getitem__, condition=is_condition)
        states = list(product(*(range(size + 1) for size in sizes)))
        values = [by_python(text, state, sizes, detail) for state in states]
        assert [function_of(term)(state, sizes, detail) for state in states] == values, text
        in_numpy = function_of(term, on_arrays=True)(np.array(states).T, sizes, detail)
        assert np.broadcast_to(in_numpy, len(states)).tolist() == values, text
        assert by_cpsat(term, is_condition, sizes, detail) == list(zip(states, values, strict=True)), text
        low, high = span(term, sizes, detail)
        assert low <= min(values) <= max(values) <= high, text
        seen.update(values)
    assert seen == {False, True} if is_condition else min(seen) < -100 < 100 < max(seen)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("__import__('os').getcwd() == 1", "\"__import__('os').getcwd()\" is not allowed"),
        ("A.real == 1", "'A.real' is not allowed"),
        ("A / 2 == 1", "'A / 2' is not allowed"),
        ("A ** 2 == 1", "'A ** 2' is not allowed"),
        ("A == 1.5", "'1.5' is not allowed"),
        ("A in (1, 2)", "'A in (1, 2)' is not allowed"),
        ("True", "'True' is not allowed"),
        ("min(A) == 1", "'min(A)' is not allowed"),
        ("min(A, B, key=B) == 1", "is not allowed"),
        ("size(1) == 1", "'size(1)' is not allowed"),
        ("A == 1 # note\n or B == 1", "'#' is not allowed"),
        ("A = 4", "cannot read 'A = 4'"),
        ("", "cannot read ''"),
        ("A == \0", "cannot read"),
        ("A + B", "'A + B' is a number, but a condition is needed"),
        ("A == 4 or 2", "'2' is a number, but a condition is needed"),
        ("(A > 1) + 1 == 2", "'A > 1' is a condition, but a number is needed"),
        ("A * B == 6", "in 'A * B', one side of * must not depend on a level"),
        ("6 // A == 2", "the right side of // must not depend on a level"),
        ("A % (size(A) - 3) == 0", "the right side of % must be positive, not 0"),
        ("A // -2 == 0", "must be positive, not -2"),
        ("0 * (B * 100000000000000000) == 0", "'B * 100000000000000000' can be too large"),
        ("C == 1", "there is no jug 'C'; the jugs are A, B"),
        ("-" * 150 + "A == 1", "nested at most 100 deep"),
        ("A == 1 or " * 101, "at most 1,000 characters"),
        (["A == 1"], "expected a condition"),
    ],
)
def test_a_mistake_is_named_with_its_key(text, message):
    with pytest.raises(InputError, match="^goal.where: ") as raised:
        Puzzle([3, 5], Goal(where=text))
    assert message in str(raised.value)


@pytest.mark.parametrize(
    ("names", "text"),
    [
        (None, " a == 1 and\n B == 2"),
        (["small", "Größe"], "SMALL == 1 and größe == 2"),
        (["3 L", "big"], "A == 1 and big == 2"),
        (["B", "A"], "B == 1 and A == 2"),
    ],
)
def test_a_condition_calls_the_jugs_by_name_or_by_letter(names, text):
    task = Puzzle([3, 5], Goal(where=text), names=names).task
    assert [state for state in product(range(4), range(6)) if meets_goal(task, state)] == [(1, 2)]


def test_a_letter_is_refused_where_the_names_make_it_misleading():
    with pytest.raises(InputError, match="there is no jug 'A'; the jugs are B, C"):
        Puzzle([3, 5], Goal(where="A == 1"), names=["B", "C"])


def test_a_condition_needs_whole_amounts():
    with pytest.raises(InputError, match="goal.where: a condition needs whole amounts"):
        Puzzle([0.3, 0.5], Goal(where="A == 1"))

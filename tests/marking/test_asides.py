"""Past tenses, asides on one step, and remarks on the whole plan. The marks are model-labelled."""

from dataclasses import replace

import pytest

from jugplan import Goal, InputError, Puzzle
from jugplan.marking.readings import read_plan
from jugplan.model.budget import Budget

JUGS = Puzzle([3, 5], Goal(target=4))
FILL, POUR, EMPTY = "Fill the 5-litre jug", "Pour the 5-litre jug into the 3-litre jug", "Empty the 3-litre jug"
STEPS = [FILL, POUR, EMPTY, POUR, FILL, POUR]


def listed(step=0, aside="", moves=6):
    return "\n".join(f"{n}. {text}{aside if n == step else ''}" for n, text in enumerate(STEPS[:moves], start=1))


def read(plan, puzzle=JUGS):
    return read_plan(plan, puzzle, Budget(600, 1000))


def mark(plan, puzzle=JUGS):
    marking = read(plan, puzzle).marking
    return marking.walk.verdict, len(marking.walk.moves), marking.misstated


@pytest.mark.parametrize(
    "plan",
    [
        "1. Filled B\n2. Poured B into A\n3. Emptied A\n4. Transferred B to A\n5. Refilled B\n6. Poured B into A",
        "I filled B and poured it into A. Then I dumped A, emptied B into A, filled B, and topped up A from B.",
        "action,A,B\nFilled B,0,5\nMoved B to A,3,2\nDrained A,0,2\nMoved B to A,2,0\nFilled B,2,5\nMoved B to A,3,4",
        "Fill B (to the rim), pour B into A (3 litres fit), empty A, pour B (which has 2) into A, fill B, pour B A",
        "| Action | A | B |\n|Fill B|0|5|\n|B -> A|3|2|\n|Empty A|0|2|\n|B -> A|2|0|\n|Fill B|2|5|\n"
        "|B -> A (A already had 2)|3|4|",
        "We have two jugs and want 4 litres.\n" + listed() + "\n\nSo it takes six steps, with 4 litres in a jug.",
        "Target: 4 litres\n" + listed(),
        "First, we name the jugs.\n" + listed() + "\n\nWe get 4 litres on the sixth step, in the second jug.",
        "Here is one possible sequence of steps:\n" + listed() + "\n\nThe water we want is in the big one.",
    ],
)
def test_right_answers(plan):
    assert mark(plan) == ("reached", 6, None)


@pytest.mark.parametrize(
    ("step", "aside"),
    [
        (1, " (right up to the rim)"),
        (2, "\n   The big jug is down to 2 litres."),
        (3, " (to make room)"),
        (4, " (which is empty)"),
        (4, ". The 3-litre jug is empty, so everything fits."),
        (6, " (there is room for only 1 litre)"),
        (6, " (which already holds two litres)"),
        (6, " (1 more litre)"),
        (6, " (so there are already 4 litres in the second)"),
        (6, " (goal: 4 litres)"),
        (6, ", which already has 2 litres."),
        (6, ". Only 1 litre fits, so 4 litres stay behind."),
        (6, "\n   - The small jug had 2 litres, so it takes just 1."),
    ],
)
def test_a_true_aside_is_passed_over_with_a_note(step, aside):
    assert mark(listed(step, aside)) == ("reached", 6, None)
    assert aside.strip(" \n.,")[:20] in read(listed(step, aside)).notes[0]
    assert mark(listed(step, aside), replace(JUGS, goal=Goal(target=1))) == ("not_yet", 6, None)


@pytest.mark.parametrize(
    "aside",
    [
        " (which has 2 litres and is then emptied)",
        ". Drink the big jug.",
        ". Take 1 litre.",
        " (B is spilled)",
        " (do this two more times)",
        " (zweimal)",
        " (and so on)",
        " (sorry, I mean the small one)",
        ". The big one.",
        " (that is, the big one)",
        " (vice versa)",
        " (actually, don't)",
        " (this is incorrect)",
        " (A is not full)",
        " (only half of it)",
        " (just two litres of it)",
        " (2 litres are enough)",
        " (stop at 2 litres)",
        " (leave 2 litres behind)",
        " (with the water that is left in A)",
        ", which fills the 3-litre jug.",
        ", filling the 3-litre jug.",
    ],
)
def test_an_aside_that_may_hide_or_change_a_move_is_refused(aside):
    with pytest.raises(InputError, match="line 6: cannot read"):
        read(listed(6, aside))


@pytest.mark.parametrize(
    ("step", "aside"),
    [
        (6, " (which already has 7 litres)"),
        (6, " (which already has seven litres)"),
        (2, " (which leaves us 4 litres)"),  # True of step 6.
        (6, " (so there are 4 litres in the small jug already)"),  # True of the other jug.
        (6, " (2 litres)"),  # A level, but not the water shifted.
    ],
)
def test_an_aside_with_a_false_number_is_refused(step, aside):
    with pytest.raises(InputError, match=f"line {step}: .* true of that step"):
        read(listed(step, aside))


@pytest.mark.parametrize(
    "remark",
    [
        "So it takes 5 steps.",  # 5 is also a capacity.
        "That was five easy steps.",
        "A 5-step solution!",
        "Steps used: 5",
        "It takes one step at most.",
        "Hence the big jug holds 3 litres.",
        "So we end with 9 litres.",
        "We get 4 litres on the fifth step.",
        "We get 4 litres on the first step.",
        "We get 4 litres on the second go.",
        "We get 4 litres on the 5th go.",
        "We get 4 litres at step no. 5.",
        "That took 5.",
        "So it takes twenty steps.",
        "Target: 7 litres",
        "We get 4 litres at step number 5.",
        "That was five short and easy steps.",
    ],
)
def test_a_remark_with_a_false_number_is_refused(remark):
    with pytest.raises(InputError, match=r"line 8 .* true of the plan"):
        read(f"{listed()}\n\n{remark}")


@pytest.mark.parametrize(
    "number",
    ["sixty", "twentyfive", "a dozen", "a thousand", "a single", "a couple of", "half", "the twelfth", "the thirteenth"]
    + ["the fortieth", "-6", "X", "VII", "V", "05", "\N{FULLWIDTH DIGIT FIVE}", "⑤", "½", "五", "9" * 41],
)
def test_a_remark_with_a_number_that_cannot_be_read_is_refused(number):
    with pytest.raises(InputError, match="line 8: cannot read the number"):
        read(f"{listed()}\n\nSo it takes {number} steps.")


@pytest.mark.parametrize("title", ["Here is a solution in {} steps:", "## Puzzle 12: a {}-step plan"])
def test_a_count_in_a_title_must_be_true(title):
    assert mark(f"{title.format(6)}\n{listed()}") == ("reached", 6, None)
    with pytest.raises(InputError, match="true of the plan"):
        read(f"{title.format(5)}\n{listed()}")


def test_a_false_aside_does_not_choose_the_numbering():
    with pytest.raises(InputError, match="numbers are unclear"):
        read("Fill jug 1\nPour jug 1 into jug 2 (which had 4 litres)", Puzzle([3, 7, 5], Goal(target=2)))


def test_numbers_in_decimals_and_the_total_of_a_goal():
    assert mark("Fill B, pour B A (there was room for 1.5)", Puzzle([1.5, 2.5], Goal(target=1)))[0] == "reached"
    together = Puzzle([3, 5, 9], Goal(total=8, jugs=[0, 1]))
    assert mark("1. Fill A\n2. Fill B\nTogether they hold 8 litres.", together)[0] == "reached"


def test_a_boxed_row_that_cannot_be_read_is_not_taken_for_headings():
    with pytest.raises(InputError, match="cannot read 'Sloshed"):
        read("| 5-litre | 3-litre |  Action  |\n|    5    |    0    |  Sloshed 5-litre jug.  |")

"""Answers that invite a wrong verdict. Each gets the right one, or a refusal that names the cause."""

import pytest

from jugplan import Goal, InputError, LimitReached, Puzzle
from jugplan.marking.readings import read_plan
from jugplan.model.budget import Budget

JUGS = Puzzle([3, 8], Goal(target=5))
SEALED = Puzzle([10, 7, 3], Goal(target=4), start=[10, 0, 0], tap=False, drain=False)
TENTHS = Puzzle([0.3, 0.8], Goal(target=0.5))
THOUSANDS = Puzzle([300, 800], Goal(target=500))
LIST = "1. Fill B\n2. Pour B into A\n"
TABLE = "| Step | Action |\n|--|--|\n| 1 | Fill B |\n| 2 | Pour B into A |\n"
SECOND = "second attempt|second, different plan"


def read(plan, puzzle=JUGS):
    return read_plan(plan, puzzle, Budget(600, 1000))


def mark(plan, puzzle=JUGS):
    marking = read(plan, puzzle).marking
    return marking.walk.verdict, len(marking.walk.moves), marking.misstated and marking.misstated.step


@pytest.mark.parametrize(
    "plan",
    [
        "# Attempt 1\nFill B\n# Attempt 2\nPour B into A",
        "Fill B\n\n# Another go\nPour B into A",
        "### Option A\n- Fill B\n### Option B\n- Pour B into A",
        "## 1. First idea\nFill B\n## 2. Second idea\nPour B into A",
        "**Try 1**\n1. Fill B\n\n**Try 2**\n1. Pour B into A",
        "First way:\n1. Fill B\nSecond way:\n1. Pour B into A",
        "1. Fill B\n\n1. Pour B into A",
        "1. Fill A\n2. Empty A\n3. Fill B\n2. Pour B into A",
        "Step 1: Fill A\nStep 2: Fill B\nStep 1: Empty A\nStep 2: Pour B into A",
        "1. Empty A\n2. Fill A\n1. Fill B\n2. Pour B into A",
        "1. Fill B\nThat was no good.\n1. Pour B into A",
        "## One\n(0,0) -> (0,8) -> (1,1)\n## Two\n(3,0) -> (0,3)",
        "fill B\n# Correction\npour B A",
        "fill B\n# correction\npour B A",
        "fill B\n# let me try again\npour B A",
        "fill B\n# Zweiter Versuch\npour B A",
        "fill A\npour A B\n# hmm\nfill A\npour A B",
        "fill A\n# full\npour A B\n# hmm\nfill A\n# full\npour A B",
        "(3,0)\n(3,8)\n# hmm\n(0,8)\n(3,5)",
        "1. Fill A\n1. Empty A\n1. Fill B\n2. Pour B into A",
        "1. Fill A\nEmpty A\n1. Fill B\nPour B into A",
        "1. Fill A, empty A\n1. Fill B, pour B into A",
        "1. Fill A\n1. Empty A\n\n1. Fill B\n1. Pour B into A",
        "1. Fill A\n1. Empty A\n## Two\n1. Fill B\n1. Pour B into A",
        "Step 1: fill B\nStep 1: pour B A",
        "1. Fill B\n2. Fill A\n2. Pour B into A",
        "step,move\n1,fill B\n1,pour B A",
        "\\boxed{fill B}\npour B A",
        "Fill B\n---\nPour B into A",
        "```\nfill A\n```\n\n```\nfill B\npour B A\n```",
        '["fill A"]\n["fill B", "pour B A"]',
        "1) Fill A 2) Empty A 1) Fill B 2) Pour B into A",
        "## One\n1. Fill B\n## Two\n1. Start\n2. Pour B into A",
        "1. Fill B\nstep,move\n0,start\n1,pour B A",
        "Solution: fill B\nSolution: pour B A",
        "Case 1:\nfill B\nCase 2:\npour B A",
        "$\\boxed{\\text{fill B}}$\n\n$\\boxed{\\text{pour B A}}$",
        "step,move\n1,fill A\n2,fill B\n1,empty A\n2,pour B A",
        "step,move\n1,fill B\nstep,move\n1,pour B A",
        [{"step": step, "move": move} for step, move in [(1, "fill A"), (2, "empty A"), (1, "fill B")]],
    ],
)
def test_two_attempts_are_not_joined(plan):
    with pytest.raises(InputError, match=SECOND):
        read(plan)


@pytest.mark.parametrize(
    ("puzzle", "plan", "cause"),
    [
        (JUGS, "\\boxed{fill B} \\boxed{pour B A}", "boxed.. and more beside it"),
        (JUGS, "fill B \\boxed{pour B A}", "boxed.. and more beside it"),
        (JUGS, "\\boxed{fill B} pour B A", "boxed.. and more beside it"),
        (JUGS, "Fill B. Pour 12 quarts from B into A.", "another unit"),
        (JUGS, "Fill B (0, 64 pints)", "another unit"),
        (JUGS, "Fill B\nPour B into A\nB = 8 - A = 5", "without the sum"),
        (JUGS, "Fill B\nPour B into A\nB: 8 - 3 is 5", "line 3: cannot read"),
        (JUGS, "Fill B\nPour B into A\nB has 8 litres - 3 in A", "line 3: cannot read"),
        (JUGS, LIST + "Wait, that fails, so the puzzle has no solution.", "line 3: cannot read"),
        (JUGS, "Fill B, then top off A.", "from a tap or from another jug"),
        (SEALED, "Fill B. Fill C from B.", "from a tap or from another jug"),
        (SEALED, "Pour A into B, and refill the 3L jug", "from a tap or from another jug"),
        (JUGS, "Fill B\nPour B into A\nB = 8 - 3 = 5", "without the sum"),
        (JUGS, "Fill B\nPour B into A (B: 8L - 3L = 5L)", "without the sum"),
        (JUGS, "Fill B. Pour B into A until B has 8-3=5", "without the sum"),
        (JUGS, "Fill B\nPour B into A\nA: 0 + 3 = 3", "without the sum"),
        (JUGS, "Fill A, pour A B, fill A, pour A B, B: 2*3 = 6", "without the sum"),
        (JUGS, LIST + "   - B: 8 - 3 = 5", "without the sum"),
        (JUGS, "Fill B (8, 0)", "another order"),
        (JUGS, "Fill the 8-gallon jug. Pour 3 litres from B into A.", "mixes the units 'gallon' and 'litres'"),
        (JUGS, "Fill B (B = 8 L)\nPour B into A (B = 5 ml)", "mixes the units"),
        (JUGS, "| Move | A (litres) | B (litres) |\n| Fill B | 0 | 8 pints |", "mixes the units"),
        (TENTHS, "fill B, pour B into A, leaving 500 ml in B", "another unit"),
        (TENTHS, "(0 ml, 800 ml) -> (300 ml, 500 ml)", "another unit"),
        (TENTHS, "fill B (0, 0.8), pour 300 ml from B to A", "another unit"),
        (JUGS, LIST + "Afterwards B is emptied.", "line 3: cannot read"),
        (JUGS, LIST + "Go back to step 1.", "line 3: cannot read"),
        (JUGS, "Run these in a loop.\n1. Fill A\n2. Pour A into B", "line 1: cannot read"),
        (THOUSANDS, "fill B, pour 0.3 litres from B into A", "another unit"),
        (JUGS, "It takes little time.\nFill B\nPour B into A", "line 1: cannot read"),
        (JUGS, "1. Fill B\nOops, scratch that.\n2. Pour B into A", "go on after line 2"),
        (JUGS, "To begin, fill B with care.\n1. Pour B into A", "line 1: cannot read"),
        (JUGS, "B should start off brimming.\n1. Pour B into A", "line 1: cannot read"),
        (JUGS, "1. Fill B\nLet it run over to the small jug.", "line 2: cannot read"),
        (JUGS, "1. Fill B\nThe water is then poured across.", "line 2: cannot read"),
        (JUGS, "1. Fill B\nSo there is no way to do it.", "line 2: cannot read"),
        (JUGS, "1. Fill A\n2. Pour A into B\nKeep going like this.", "line 3: cannot read"),
        (JUGS, LIST + "Go through it all once more.", "line 3: cannot read"),
        (JUGS, LIST + "To tidy up, empty B.", "line 3: cannot read"),
        (JUGS, LIST + "but stop early", "line 3: cannot read"),
        (JUGS, LIST + "3. Drink the rest", "line 3: cannot read"),
        (JUGS, TABLE + "| 3 | Drink the rest |", "line 5: cannot read"),
        (JUGS, "move,after that\nfill B,pour B A", "the column 'after that'"),
        (JUGS, "move,how much\nfill B,2 litres", "the column 'how much'"),
        (JUGS, "move,how\nfill B,halfway", "cannot read 'halfway'"),
        (JUGS, "move,repeat\nfill B,yes", "the column 'repeat'"),
    ],
)
def test_what_could_be_misread_is_refused(puzzle, plan, cause):
    with pytest.raises(InputError, match=cause):
        read(plan, puzzle)


@pytest.mark.parametrize(
    ("puzzle", "plan"),
    [
        (JUGS, "## First part\n1. Fill B\n## Second part\n2. Pour B into A"),
        (JUGS, "### Step 1: Get water\nFill B\n### Step 2: Measure\nPour B into A"),
        (JUGS, "Step 1: Fill B\nState 1: (0, 8)\nStep 2: Pour B into A\nState 2: (3, 5)"),
        (JUGS, "Fill B (A: 0 - B: 8)\nPour B into A"),
        (JUGS, "1. Fill B\n2. Pour B into A, leaving \\boxed{5} in B"),
        (JUGS, "1. (0,0) (0,8)\n2. (0,8) (3,5)"),
        (JUGS, "# My plan\nfill B\n// nearly there\npour B A"),
        (JUGS, "fill B\n# nearly there\npour B A"),
        (JUGS, "# get water\nfill B\n\n# the big jug is full\n# so measure\npour B A\n# done"),
        (JUGS, "1. Fill B\n1. Pour B into A"),
        (JUGS, "1. Fill B\n   (0, 8)\n1. Pour B into A\n   (3, 5)\n\nSummary:\n" + LIST),
        (JUGS, "1. fill B\n# nearly there\n2. pour B A"),
        (JUGS, LIST + "\\boxed{fill B, pour B A}"),
        (JUGS, "Top up B, then top up A from B"),
        (SEALED, "Fill B from A. Fill C from B."),
        (JUGS, "(0,0) -> (8,0) -> (5,3)"),
        (JUGS, "Fill jug 2: (8, 0)\nPour jug 2 into jug 1: (5, 3)"),
        (SEALED, "Pour A into B: (0, 7, 3)\nPour B into C: (3, 4, 3)"),
        (SEALED, "(0,10,0) -> (7,3,0) -> (4,3,3)"),
        (JUGS, "Fill the 8L jug, pour 3 liters from B into the 3-litre jug"),
        (THOUSANDS, "fill B, pour 300 ml from B into A"),
        (JUGS, "Sure! Both jugs start empty, and we want 5 litres.\n\n" + LIST + "\nHope this helps!"),
        (JUGS, LIST + "Since 8 - 3 = 5, we are done. No shorter plan exists."),
        (JUGS, "Here is my answer.\n\n" + TABLE + "\nSo the big jug ends up with what we need."),
        (JUGS, "This is short.\nStart: (0, 0)\n" + LIST + "That was easy.\n\n**Final answer:** fill B, pour B A"),
        (JUGS, "Action,Why\nFill B,to have water to pour\nPour B into A,3 litres go across"),
        (JUGS, "| A | B | What happened |\n| 0 | 8 | tap on |\n| 3 | 5 | B is lighter |"),
        (JUGS, [{"move": "fill B", "thought": "we need water"}, {"move": "pour B A", "thought": "nearly done"}]),
        (JUGS, "step,move\n1,fill B\n2,pour B A\nThat makes 5 in all,"),
        (JUGS, "fill B" + "," * 10_000 + "pour B A"),
        (JUGS, "".join(row + "," * 100 + "\r\n" for row in ["step,move,A,B", "1,fill B,0,8", "2,pour B A,3,5"])),
        (JUGS, "".join(row + ";" * 16_380 + "\n" for row in ["A;B", "0;8", "3;5"])),
    ],
    ids=lambda value: str(value)[:40],
)
def test_a_right_answer_is_marked_right(puzzle, plan):
    assert mark(plan, puzzle) == ("reached", 2, None)


@pytest.mark.parametrize(
    ("puzzle", "plan", "marks"),
    [
        (JUGS, "Fill B, top up A from the tap", ("not_yet", 2, None)),
        (SEALED, "Fill B from the tap", ("illegal", 1, None)),
        (SEALED, "fill 1", ("illegal", 1, None)),
        (JUGS, "Fill B (8, 0)\nPour B into A (3, 5)", ("reached", 2, 1)),
        (JUGS, "Fill B (8,0)\nPour B into A (5,3)\nEmpty A (4,0)", ("reached", 3, 3)),
        (JUGS, "Fill B. Pour 2 quarts from B into A.", ("illegal", 2, None)),
        (THOUSANDS, "fill B, pour 200 ml from B into A", ("illegal", 2, None)),
        (JUGS, "This one is easy.\n1. Fill B\nNow we have the 5 litres we wanted.", ("not_yet", 1, None)),
    ],
)
def test_a_wrong_answer_is_still_marked_wrong(puzzle, plan, marks):
    assert mark(plan, puzzle) == marks


def test_notes_say_what_was_passed_over_and_which_order_was_read():
    plan = "Easy enough.\nmove,state,why\nfill B,8 0,to begin\npour B A,5 3,to end"
    assert read(plan).notes == (
        "the levels fit only in the order jug 1, jug 0, and were read so.",
        "passed over, and not checked: line 1 ('Easy enough.'), the column 'why'.",
    )


def test_the_time_limit_holds_within_one_line(monkeypatch):
    monkeypatch.setattr(Budget, "expired", True)
    with pytest.raises(LimitReached):
        read("fill B" + "(" * 1500)

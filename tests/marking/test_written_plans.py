"""Reading plans as people and language models write them."""

import json
import re

import pytest
from hypothesis import assume, given, settings
from hypothesis import strategies as st
from support import at_least

from jugplan import Goal, InputError, Move, Puzzle
from jugplan.display.terminal import trace_lines
from jugplan.marking import plan_files
from jugplan.marking.readings import read_plan
from jugplan.model.budget import Budget
from jugplan.model.moves import all_moves
from jugplan.reference.search import best_plan

PLAIN = Puzzle([4, 9])
PLAN = (Move.fill(1), Move.pour(1, 0), Move.empty(0))
seeded = settings(derandomize=True, database=None, deadline=None, max_examples=300)


def moves(given, puzzle, numbering=None):
    return tuple(read_plan(given, puzzle, Budget(600, 1000), numbering).marking.walk.moves)


@pytest.mark.parametrize(
    "text",
    [
        "fill 1, pour 1 0, empty 0",
        "fill 1 pour 1 0 empty 0",
        "Fill(1) Pour(1,0) Empty(0)",
        "FILL(1)\nPOUR(1, 0)\nDROP(0)",
        "[Fill(1), Pour(1,0), Empty(0)]",
        "fill B; pour B -> A; empty A",
        "fill b -> pour b->a -> empty a",
        "Fill B, B→A, dump A",
        "fill B\nB -> A\nempty A",
        "fill 1\n1 -> 0\nempty 0",
        "Fill jug B, then pour from B into A, and then empty A.",
        "fill jug 1, pour jug 1 jug 0, empty jug0",
        "fill_1 pour_1_0 empty_0",
        "FillB, PourBtoA, EmptyA",
        "fillJugB\npourBA\nemptyA",
        "FiLL b, pOUr b iNto a, eMPTy a",
        "Fill B\nB > A\nEmpty A",
        "fill B\nB to A # note\nempty A",
        "fill B\n9L -> 4L # y\nempty A",
        "Fill the 9L. Pour the 9L into the 4L. Empty the 4L.",
        "Fill B. Pour the 4 gallons into the 4-gallon jug until B has 5 gallons left. Empty A.",
        "1. fill 1\n2. pour 1 0\n3. empty 0\n",
        "1) fill 1 2) pour 1 0 3) empty 0",
        "1 fill 1\n2 pour 1 0\n3 empty 0",
        "(1) fill 1\n(2) pour 1 0\n(3) empty 0",
        "Step 1: fill 1\nStep 2 - pour 1 to 0\n### Step 3: empty 0",
        "- fill 1\n* pour 1 0\n• empty 0",
        "\ufefffill 1\r\n\r\npour\t1\u00a00\r\nempty 0\r\n",
        "fill 1\rpour 1 0\rempty 0",
        "# fill 0\nfill 1  # to the brim\n// pour 0 1\npour 1 0\nempty 0",
        "## Solution\nThe plan:\n```text\nfill 1\npour 1 0\nempty 0\n```",
        "Start: (0, 0)\n1. **Fill B** → (0, 9)\n2. `pour B A` (4, 5)\n3. Empty A: A=0, B=5",
        "1. Fill B\n   - State: (0, 9)\n2. Pour B into A\n   - A: 4, B: 5\n3. Pour out A",
        "Fill up the 9-litre jug from the tap. Pour the water from the 9L jug into the 4 litre jug until it is full. "
        "Empty the 4L jug completely.",
        "fill the second jug, pour the second into the first until the first jug is full, empty the first",
        "| Step | Action | A | B |\n|---|---|---|---|\n| 0 | Start | 0 | 0 |\n| 1 | Fill B | 0 | 9 |\n"
        "| 2 | Pour B -> A | 4 | 5 |\n| 3 | Empty A | 0 | 5 |",
        "move,A,B\nfill B,0,9\npour B A,4,5\nempty A,0,5",
        "Move\tB\tA\nfill B\t9\t0\npour B A\t5\t4\nempty A\t5\t0",
        "My answer,,,\nstep,move,A,B\n1.0,fill B,0.0,9.0\n2.0,pour B A,4.0,5.0\n3.0,empty A,0.0,5.0",
        "fill jug2\npour jug2 jug1\nempty jug1",
        '["fill 1", "pour 1 0", "empty 0"]',
        "['fill 1', 'pour 1 0', 'empty 0']",
        '[["fill", 1], ["pour", 1, 0], ["empty", 0]]',
        "[('fill', 1), ('pour', 1, 0), ('empty', 0)]",
        '{"cost": 3, "plan": ["fill 1", "pour 1 0", "empty 0"]}\r\n',
        '```json\n{"id": 1, "puzzle": {},\n "Plan": "fill 1, pour 1 0, empty 0"}\n```',
    ],
)
def test_ways_to_write_one_plan(text):
    assert moves(text, PLAIN) == PLAN


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("fill 2, pour 2 1", "counts jugs from 1, add --numbering from-1"),
        ("fill 9\npour 9 4", "calls jugs by their capacity, add --numbering capacity"),
        ("fill 1\nfill 7", "line 2: there is no jug 7"),
        ("fill the 7-litre jug", "no jug has the capacity 7"),
        ("fill C", "must name one jug among 0 and 1 (or A and B)"),
        ("fill -1", "must name one jug"),
        ("fill 0.5", "no jug 0.5"),
        ("pour 1", "must name two jugs"),
        ("fill a jug", "cannot read 'jug'"),
        ("fill the 1 jug", "no jug has the capacity 1"),
        ("fill 1 0", "cannot read '0'"),
        ("fill A, B", "cannot read"),
        ("fill A and B", "cannot read"),
        ("fill A: 0 -> 1", "two different moves"),
        ("pour 0 -> 1 -> 0", "cannot read"),
        ("pour A <- B", "must name two jugs"),
        ("fill A halfway", "cannot read 'halfway'"),
        ("pour B into A (twice)", "cannot read"),
        ("pour B into A (2)", "cannot read"),
        ("do not fill A", "cannot read 'do not fill A'"),
        ("fill A\nRepeat twice:\nempty A", "line 2: cannot read 'Repeat twice:'"),
        ("Spill A into B\nfill A", "line 1"),
        ("My plan:", "has no move"),
        ('{"plan": null, "status": "unknown"}', "no plan to check"),
        ('{"cost": 3}', 'expected one "plan" key'),
        ('{"plan": 3}', "expected text or a list"),
        ('{"plan": [[1, 0, 0]]}', "item 1: cannot read"),
        ("1. Fill the 9-litre jug and pour the 9-litre jug into the 4-litre jug very gently", "read 'very gently'"),
        ("Fill B: `fill A`", "two different moves"),
        ("Fill B, pour B into A and empty it", "which jug 'it' means"),
        ("Fill A (9L)", "gives jug 0 the capacity 9"),
        ("fill B, pour 0 into A", "if the first is an amount"),
        ("fill B, pour 2 litres into A", "which jug the amount 2 comes from"),
        ("fill B\nNo solution", "also says that there is no plan"),
        ("fill B\n# 2. fill A\npour B A", "a step or a comment"),
        ("# Fill B\n# Pour B into A", "has no move"),
        ("A: 0\nB: 8\nA: 4\nB: 5", "give each state whole"),
        ("8", "has no move"),
        ("step,move,A,B\n1,spill B,0,9", "cannot read 'spill B';"),
        ("step,move,A,B\n1,fill B,0,n/a", "cannot read the levels or the amount in '1, fill B, 0, n/a'"),
        ("(0,0) -> ... -> (4,5)", "cannot read '..."),
        ("Impossible, unless you fill B and pour it into A", "cannot read 'unless"),
        ("Jug 1 = 9L, Jug 2 = 4L\nFill jug 1", "gives jug 0 the capacity 9"),
        ("### Step 1: Tilt the 9L jug over the 4L jug", "cannot read 'Tilt"),
        ("success", "has no move"),
        ("fill B\nB A", "cannot read 'B A'"),
        ("fill B\nB ~> A\nempty A", "cannot read 'B ~> A'"),
        ("fill B\nB, A\nA, B\n(4,5)", "cannot read 'B, A'"),
        ("Too long: the best plan is longer than the limit of 2 moves (0.01 s).", "no plan to check"),
        ("<answer>fill A</answer> or <answer>fill B</answer>", "several different <answer> tags"),
        ("fill A, pour A B\n[fill A, pour A B, fill A, fill B]", "second attempt"),
        ("fill A\nFinal answer: fill B", "second, different plan"),
        ("step,move,times\n1,fill A,2", "line 2"),
        ("| move | note |\n| fill A | do this twice |", "do this twice"),
        ("| move | times |\n| fill A | 2 |", "the column 'times'"),
        ('{"plan": ["fill 1"]}\n{"plan": []}', "several lines of JSON"),
        ('{"plan": ["fill 1"', "not valid JSON"),
    ],
)
def test_what_is_unclear_is_refused_with_its_cause(text, cause):
    with pytest.raises(InputError) as raised:
        moves(text, PLAIN)
    assert cause in str(raised.value)


@pytest.mark.parametrize(
    ("text", "numbering"), [("FILL(2) POUR(2,1) DROP(1)", "from-1"), ("fill 9, pour 9 4, empty A", "capacity")]
)
def test_other_numberings(text, numbering):
    assert moves(text, PLAIN, numbering) == PLAN


def test_decimals_need_a_point():
    puzzle = Puzzle([1.5, 2.5])
    assert moves("0;0\n0;2.5\n1.5;1.0", puzzle) == PLAN[:2]
    assert moves("(0, .5) (.3, .2)", Puzzle([0.3, 0.5])) == PLAN[:2]
    with pytest.raises(InputError, match="decimal comma"):
        moves("0;0\n0;2,5\n1,5;1", puzzle)


def test_pairs_of_numbers_are_pours_only_after_a_count():
    puzzle = Puzzle([8, 5, 3], start=[8, 0, 0])
    assert moves("2\n1 2\n2 3", puzzle) == (Move.pour(0, 1), Move.pour(1, 2))
    with pytest.raises(InputError, match="one level for each jug"):
        moves("1 2\n2 3", puzzle)


def test_a_capacity_that_two_jugs_share_is_ambiguous():
    with pytest.raises(InputError, match="2 jugs have the capacity 4"):
        moves("fill the 4L jug", Puzzle([4, 4, 9]))


@pytest.mark.parametrize(
    "names",
    [
        ["small jug", "Big Jug"],
        ["jug 1", "jug 2"],
        ["B", "A"],
        ["9L", "4L"],
        ["empty", "fill"],
        ["out", "up"],
        ["water", "the can"],
        ["</script><b>", "a&b"],
        ["[red]x", "x, fill 1; y"],
        ["1/2", "#1"],
        ["myCup", "bigPot"],
        ["Große Kanne", "水桶"],
    ],
)
def test_names(names):
    puzzle = Puzzle([4, 9], names=names)
    small, big = names
    assert moves(f"FILL {big.upper()}, pour {big} into {small}, empty {small}", puzzle) == PLAN
    assert moves("\n".join(trace_lines(puzzle, PLAN)), puzzle) == PLAN
    assert moves(list(map(str, PLAN)), puzzle) == PLAN


def test_letters_do_not_stand_in_for_names():
    with pytest.raises(InputError, match="among small, big"):
        moves("fill A", Puzzle([4, 9], names=["small", "big"]))


def test_names_that_run_together_are_ambiguous():
    puzzle = Puzzle([1, 2, 3, 4], names=["a", "a b", "b c", "c"])
    with pytest.raises(InputError, match="two ways"):
        moves("pour a b c", puzzle)
    with pytest.raises(InputError, match="two ways"):  # It is not a row of column headings either.
        moves("empty fill fill", Puzzle([3, 5, 8], names=["fill", "fill fill", "empty"]))
    assert moves("pour a b -> c", puzzle) == (Move.pour(1, 3),)


@pytest.mark.parametrize("text", ["", "  \n", "[]", "# nothing yet", '{"plan": []}'])
def test_the_empty_plan(text):
    assert moves(text, PLAIN) == ()


def test_moves_from_python():
    assert moves(iter([Move.fill(1), "pour B A", ("empty", 0)]), PLAIN, "from-0") == PLAN
    with pytest.raises(InputError, match="item 1"):
        moves([Move.fill(-1)], PLAIN)


def test_a_long_plan_in_every_shape():
    puzzle = Puzzle([5003, 4999], Goal(target=2500))
    plan = best_plan(puzzle.task)
    words = list(map(str, plan))
    assert len(plan) > 2000
    for text in (", ".join(words), " ".join(words), json.dumps(words), "\n".join(trace_lines(puzzle, plan))):
        assert moves(text, puzzle) == plan


def test_the_size_limit(tmp_path, monkeypatch):
    monkeypatch.setattr(plan_files, "MAX_PLAN_BYTES", 10)
    (tmp_path / "plan").write_text("fill 1, pour 1 0")
    with pytest.raises(InputError, match="too large"):
        plan_files.read_plan_file(str(tmp_path / "plan"), Budget(600, 1000))


MOVES = st.lists(st.sampled_from(all_moves(3)), max_size=6)
WORDS = re.findall(r"\S+|\n", "fill pour empty out up the jug to into from until is full a b 0 1 2 9 4l step 1. 1/2\n")
WORDS += "(),;:#*|[]{}"


NAMES = st.lists(st.sampled_from([word for word in WORDS if word != "\n"] + ["->", "x"]), min_size=1, max_size=3).map(
    " ".join
)


@pytest.mark.slow
@seeded
@given(st.lists(NAMES, min_size=3, max_size=3), MOVES, st.sampled_from(["\n", ", "]))
def test_awkward_names_are_read_rightly_or_called_ambiguous(names, plan, separator):
    try:
        puzzle = Puzzle([3, 5, 8], names=names)
    except InputError:
        assume(False)
    try:
        read = moves(separator.join(move.text(puzzle.labels) for move in plan), puzzle)
    except InputError as error:
        read = str(error)
    assert read == tuple(plan) or "two ways" in read


@pytest.mark.slow
def test_noise_gives_a_plan_or_a_message():
    plans, messages = [], []
    pieces = st.sampled_from([*WORDS, "->", '"'])
    whole_moves = st.sampled_from(["fill 1", "pour 1 0", "empty 0"])  # So that some of the texts are plans.

    @seeded
    @given(st.text() | st.lists(pieces).map(" ".join) | st.lists(whole_moves | pieces, max_size=4).map(" ".join))
    def read(text):
        try:
            plans.append(moves(text, PLAIN))
        except InputError as error:
            messages.append(str(error))

    read()
    assert all(message.startswith("plan: ") for message in at_least(50, messages))
    assert all(move.jugs and set(move.jugs) <= {0, 1} for plan in at_least(5, filter(None, plans)) for move in plan)


@pytest.mark.slow
@seeded
@given(MOVES, st.sampled_from(["twice", "half", "not", "x2", "except", "spill"]), st.integers(0, 20))
def test_a_strange_word_is_never_passed_over(plan, word, place):
    words = " ".join(map(str, plan)).split()
    words.insert(place, word)
    with pytest.raises(InputError):
        moves(" ".join(words), Puzzle([3, 5, 8]))


@pytest.mark.parametrize("title", ["Do this 3x:", "These x2:", "## Steps ×2", "In reverse order:"])
def test_a_title_that_changes_the_plan_is_not_passed_over(title):
    with pytest.raises(InputError, match="line 1"):
        moves(f"{title}\nfill 1", Puzzle([3, 5]))
    assert moves("The 3x5 puzzle:\nfill 1", Puzzle([3, 5])) == (Move.fill(1),)

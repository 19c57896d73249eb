"""Random plans, right and wrong, written in many forms. Each must get its true mark or be refused."""

import json
import random
from dataclasses import dataclass

import pytest
from support import ROOT, json_lines

from jugplan import Goal, InputError, Move, Puzzle
from jugplan.formats.puzzles import puzzle_from
from jugplan.marking.readings import read_plan
from jugplan.model.budget import Budget
from jugplan.model.moves import all_moves
from jugplan.reference.rules import after, meets_goal, successors

pytestmark = pytest.mark.slow

ROUNDS = 30
CALLED = {
    "letter": lambda jug, size: "ABC"[jug],
    "jug letter": lambda jug, size: f"jug {'ABC'[jug]}",
    "from 0": lambda jug, size: f"Jug {jug}",
    "from 1": lambda jug, size: f"Jug {jug + 1}",
    "bare from 1": lambda jug, size: f"{jug + 1}",
    "bare capacity": lambda jug, size: f"{size}",
    "size": lambda jug, size: f"{size}L",
    "size in words": lambda jug, size: f"the {size}-litre bucket",
    "ordinal": lambda jug, size: f"the {['first', 'second', 'third'][jug]} jug",
}
WORDINGS = {
    "fill": ["Fill {}", "FILL({})", "Fill up {} completely", "**Refill {}**", "Fill {} from the tap"],
    "empty": ["Empty {}", "DROP({})", "Dump {} onto the ground", "Pour out {}"],
    "pour": ["Pour {} -> {}", "POUR({},{})", "Pour from {} into {}", "Transfer water from {} to {}", "Move {} to {}"],
}
NUMBERED = ["", "{}. ", "{}) ", "Step {}: ", "- ", "### Step {} - "]


@dataclass
class Answer:
    """A random walk whose last move may be illegal."""

    rng: random.Random
    puzzle: Puzzle
    moves: list[Move]
    states: list[tuple[int, ...]]
    is_legal: bool

    def __post_init__(self):
        self.called = self.rng.choice(list(CALLED.values()))
        self.wordings = {kind: self.rng.choice(wordings) for kind, wordings in WORDINGS.items()}
        self.bullet = self.rng.choice(NUMBERED)
        self.brackets, self.comma = self.rng.choice(["()", "[]"]), self.rng.choice([",", ", "])

    def jug(self, jug):
        return self.called(jug, self.puzzle.capacities[jug])

    def move(self, move):
        return self.wordings[move.kind].format(*map(self.jug, move.jugs))

    def state(self, state):
        return self.brackets[0] + self.comma.join(map(str, state)) + self.brackets[1]

    def lines(self, line):
        steps = enumerate(zip(map(self.move, self.moves), self.states, self.states[1:], strict=False), start=1)
        return "\n".join(self.bullet.format(number) + line(*step) for number, step in steps)

    def table(self, delimiter, with_moves=True):
        order = self.rng.sample(self.puzzle.task.jugs, len(self.states[0]))
        label = self.rng.choice([CALLED["letter"], CALLED["size"], CALLED["from 1"]][: 2 if with_moves else 3])
        rows = [["Step", "Action", *(label(jug, self.puzzle.capacities[jug]) for jug in order)]]
        for number, (move, state) in enumerate(zip(["start", *map(self.move, self.moves)], self.states, strict=True)):
            rows.append([number, f'"{move}"' if delimiter == "," else move, *(state[jug] for jug in order)])
        return "\n".join(delimiter.join(map(str, row if with_moves else row[:1] + row[2:])) for row in rows)


def labelled(state):
    return ", ".join(f"{letter}={level}" for letter, level in zip("ABC", state, strict=False))


MOVES_ONLY = {
    "lines": lambda a: a.lines(lambda move, *_: move),
    "one line": lambda a: a.rng.choice([", ", "; ", ". ", ", then "]).join(map(a.move, a.moves)),
    "restated": lambda a: a.lines(lambda move, *_: f"{move}: `{move}`"),
    "judge": lambda a: f"{len(a.moves)}\n" + "\n".join(map(a.move, a.moves)) + "\nsuccess",
    "tags": lambda a: f"Let me think.\n<answer>{json.dumps(list(map(a.move, a.moves)))}</answer>",
    "ours": lambda a: ", ".join(map(str, a.moves)),
}
WITH_LEVELS = {
    "after": lambda a: a.lines(lambda move, _, result: f"{move} -> {a.state(result)}"),
    "ahead": lambda a: a.lines(lambda move, _, result: f"{a.state(result)} {move}"),
    "below": lambda a: a.lines(lambda move, _, result: f"{move}\n   State: {a.state(result)}"),
    "labelled": lambda a: a.lines(lambda move, _, result: f"{move} ({labelled(result)})"),
    "both": lambda a: a.lines(lambda move, before, result: f"{move}: {a.state(before)} → {a.state(result)}"),
    "arrows": lambda a: a.lines(lambda move, before, result: f"{a.state(before)} --{move}--> {a.state(result)}"),
    "markdown": lambda a: a.table(" | "),
    "csv": lambda a: a.table(","),
    "tsv": lambda a: a.table("\t"),
    "objects": lambda a: [{"move": a.move(m), "state": list(s)} for m, s in zip(a.moves, a.states[1:], strict=True)],
}
STATES_ONLY = {
    "chain": lambda a: " -> ".join(map(a.state, a.states)),
    "rows": lambda a: "\n".join(" ".join(map(str, state)) for state in a.states),
    "no start": lambda a: json.dumps(a.states[1:]),
    "pairs": lambda a: a.lines(lambda _, before, result: f"{a.state(before)} -> {a.state(result)}"),
    "state table": lambda a: a.table("\t", with_moves=False),
}
FORMS = MOVES_ONLY | WITH_LEVELS | STATES_ONLY


def random_answer(rng):
    capacities = rng.sample(range(1, 10), rng.choice([2, 3]))
    task = Puzzle(capacities).task
    moves, states = [], [task.start]
    for _ in range(rng.randint(2, 7)):
        move, state = rng.choice(list(successors(task, states[-1])))
        moves.append(move)
        states.append(state)
    idle = [move for move in all_moves(len(capacities)) if after(task, state, move) == state]
    if not (is_legal := rng.random() < 0.75):
        moves.append(rng.choice(idle))
        states.append(state)
    return Answer(rng, Puzzle(capacities, Goal(target=rng.choice([*state, 1]) or 1)), moves, states, is_legal)


@pytest.mark.parametrize("form", FORMS)
def test_a_random_answer_gets_its_true_mark_or_is_refused(form):
    rng, refused, compared = random.Random(form), 0, 0
    for _ in range(ROUNDS):
        answer = random_answer(rng)
        reached = meets_goal(answer.puzzle.task, answer.states[-1])
        verdict = "illegal" if not answer.is_legal else "reached" if reached else "not_yet"
        illegal, misstated = None if answer.is_legal else len(answer.moves), None
        if form not in MOVES_ONLY and rng.random() < 0.3:
            step = rng.randint(1, len(answer.moves) - 1)
            answer.states[step] = (answer.states[step][0] + 10, *answer.states[step][1:])
            verdict, illegal, misstated = ("illegal", step, None) if form in STATES_ONLY else (verdict, illegal, step)
        text = FORMS[form](answer)
        try:
            reading = read_plan(text, answer.puzzle, Budget(600, 1000))
        except InputError:
            refused += 1
            continue
        walk, slip = reading.marking.walk, reading.marking.misstated
        assert walk.verdict == verdict, (answer.puzzle, text)
        if not any("the verdict is the same" in note for note in reading.notes):
            assert (walk.illegal and walk.illegal.step, slip and slip.step) == (illegal, misstated), (
                answer.puzzle,
                text,
            )
            compared += 1
    assert refused <= ROUNDS / 5
    assert compared >= ROUNDS / 2


def test_damaged_answers_give_a_reading_or_a_message():
    rng, outcomes = random.Random(1), set()
    answers = [line for line in json_lines((ROOT / "tests/marking/answers.jsonl").read_text()) if line["plan"]]
    for _ in range(20 * ROUNDS):
        answer, other = rng.choice(answers), rng.choice(answers)["plan"]
        text, at, start = answer["plan"], rng.randrange(len(answer["plan"])), rng.randrange(len(other))
        junk = rng.choice(["", other[start : start + rng.randint(1, 30)], chr(rng.randrange(0x2800)), "9" * 5000, "²"])
        try:
            read_plan(
                text[:at] + junk + text[at + rng.randint(0, 6) :], puzzle_from(answer["puzzle"]), Budget(600, 1000)
            )
            outcomes.add("read")
        except InputError:
            outcomes.add("refused")
    assert outcomes == {"read", "refused"}

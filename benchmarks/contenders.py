"""How to run jugplan and each peer on one puzzle, and read the answer."""

import importlib.util
import json
import math
import re
import subprocess
import sys
import tempfile
import threading
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cache
from pathlib import Path
from typing import Any

from measure import Measured, measure, run_jugplan

from jugplan import Move, export
from jugplan.formats.puzzles import puzzle_from
from jugplan.reference.replay import BadPlan, verified_cost

PEERS = Path(__file__).with_name("peers")
PEER_MEGABYTES = 8192
SOLVER_ALONE = ("--encoding", "cpsat", "--cross-check", "off", "--no-certify")
"""Every plan and its proof are then the solver's. "Unsolvable" may still come from arithmetic or regression."""
_PROGRAMS = tempfile.TemporaryDirectory()
_COMPILING = threading.Lock()
Data = dict[str, Any]


@dataclass(frozen=True)
class Outcome:
    seconds: float
    megabytes: float
    answer: int | str | None
    """The least cost, "unsolvable", "illegal plan", or None for no answer."""
    note: str = ""
    """Who found jugplan's plan, or why there is no answer."""
    confirmed: bool = False
    """Whether jugplan's answer has a second proof: the reference's search, or a checked certificate."""
    moves: int | None = None
    """The length of the plan, from contenders that minimise other costs too."""


Contender = Callable[[Data, float], Outcome]
_TOO_BIG = Outcome(0, 0, None, "n/a")


def _outcome(measured: Measured, read: Callable[[str], int | str | None]) -> Outcome:
    answer = None if measured.output is None else read(measured.output)
    return Outcome(measured.seconds, measured.megabytes, answer, "limit" if answer is None else "")


def _replayed(puzzle: Data, moves: list[str]) -> int | str:
    plan = tuple(getattr(Move, kind)(*map(int, jugs)) for kind, *jugs in map(str.split, moves))
    try:
        return verified_cost(puzzle_from(puzzle).task, plan)
    except BadPlan:
        return "illegal plan"


def jugplan(*flags: str) -> Contender:
    def run(puzzle: Data, seconds: float) -> Outcome:
        measured, result = run_jugplan(puzzle, *flags, "--time-limit", str(seconds))
        if result["status"] not in ("optimal", "unsolvable"):
            return Outcome(measured.seconds, measured.megabytes, None, "limit")
        answer = "unsolvable" if result["plan"] is None else _replayed(puzzle, result["plan"])
        confirmed = result["cross_check"] == "agreed" or result["certified"]
        moves = None if result["plan"] is None else len(result["plan"])
        return Outcome(measured.seconds, measured.megabytes, answer, result["found_by"], confirmed, moves)

    return run


@cache
def _compiled(name: str) -> Path:
    program = Path(_PROGRAMS.name) / name
    subprocess.run(["g++", "-O2", "-std=c++17", PEERS / f"{name}.cpp", "-o", program], check=True)
    return program


def _program(name: str) -> str:
    with _COMPILING:  # Two puzzles run at a time.
        return str(_compiled(name))


def _jugs_and_goal(puzzle: Data) -> list[object]:
    """As both compiled peers read them."""
    capacities = puzzle["capacities"]
    [(kind, wanted)] = puzzle["goal"].items()
    goal = [-1 if level is None else level for level in wanted] if kind == "levels" else [wanted]
    return [len(capacities), *capacities, *puzzle.get("start", [0] * len(capacities)), kind, *goal]


def compiled_bfs(puzzle: Data, seconds: float) -> Outcome:
    if sum(capacity.bit_length() for capacity in puzzle["capacities"]) > 127:
        return _TOO_BIG
    rules = [int(puzzle.get(rule, True)) for rule in ("tap", "drain")]
    command = [_program("bfs"), 10**10, *rules, *_jugs_and_goal(puzzle)]
    return _outcome(measure(list(map(str, command)), "", seconds, PEER_MEGABYTES), _first_word)


def compiled_dijkstra(puzzle: Data, seconds: float) -> Outcome:
    task = puzzle_from(puzzle).task
    if math.prod(capacity + 1 for capacity in task.capacities) >= 2**63:
        return _TOO_BIG
    given = [10**10, *_jugs_and_goal(puzzle), len(task.moves)]
    for move in task.moves:
        ends = [-1 if jug is None else jug for jug in (move.source, move.target)]
        given += [*ends, task.objective.price(move), task.rate(move)]
    measured = measure([_program("dijkstra")], " ".join(map(str, given)), seconds, PEER_MEGABYTES)
    outcome = _outcome(measured, _first_word)
    has_plan = measured.output and isinstance(outcome.answer, int)
    return replace(outcome, moves=int(str(measured.output).split()[1])) if has_plan else outcome


def python_bfs(puzzle: Data, seconds: float) -> Outcome:
    command = [sys.executable, str(PEERS / "plain_bfs.py")]
    return _outcome(measure(command, json.dumps(puzzle), seconds, PEER_MEGABYTES), _first_word)


def _first_word(output: str) -> int | str | None:
    word = (output.split() or [""])[0]
    return int(word) if word.isdigit() else word if word == "unsolvable" else None


def enhsp(puzzle: Data, seconds: float) -> Outcome:
    """Blind A* on jugplan's PDDL export. The time to export is not counted."""

    def read(output: str) -> int | str | None:
        if "Problem Solved" not in output:
            return "unsolvable" if "unsolvable" in output.lower() else None
        steps = re.findall(r"^[\d.]+: \((fill|empty|pour)\S* (.*)\)", output, re.MULTILINE)
        return _replayed(puzzle, [f"{kind} {jugs.replace('jug', '')}" for kind, jugs in steps])

    package = importlib.util.find_spec("up_enhsp")
    assert package and package.origin, "run this with `uv run --group peers`"  # noqa: PT018
    with tempfile.TemporaryDirectory() as folder:
        domain, problem = export(puzzle, "pddl", Path(folder) / "puzzle.pddl")
        jar = Path(package.origin).parent / "ENHSP" / "enhsp.jar"
        command = ["java", "-Xmx7g", "-jar", jar, "-o", domain, "-f", problem, "-planner", "opt-blind"]
        return _outcome(measure(list(map(str, command)), "", seconds, PEER_MEGABYTES), read)


def clingo(puzzle: Data, seconds: float) -> Outcome:
    capacities = puzzle["capacities"]
    if 2 * max(capacities) >= 2**31:  # Its integers have 32 bits.
        return _TOO_BIG
    [(kind, wanted)] = puzzle["goal"].items()
    facts = [rule for rule in ("tap", "drain") if puzzle.get(rule, True)]
    facts += [f"capacity({jug},{capacity})" for jug, capacity in enumerate(capacities)]
    facts += [f"start({jug},{level})" for jug, level in enumerate(puzzle.get("start", [0] * len(capacities)))]
    if kind == "levels":
        facts += [f"want({jug},{level})" for jug, level in enumerate(wanted) if level is not None]
    else:
        facts.append(f"{kind}({wanted})")

    def read(output: str) -> int | str | None:
        if "Answer:" not in output:
            return None
        atoms = re.findall(r"(fill|empty|pour)\(([\d,]+),(\d+)\)", output)
        steps = sorted(atoms, key=lambda atom: int(atom[2]))
        return _replayed(puzzle, [f"{kind} {jugs.replace(',', ' ')}" for kind, jugs, _ in steps])

    command = [sys.executable, str(PEERS / "run_clingo.py")]
    return _outcome(measure(command, "".join(f"{fact}." for fact in facts), seconds, PEER_MEGABYTES), read)

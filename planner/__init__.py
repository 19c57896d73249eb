"""Provably optimal plans for water-pouring puzzles.

>>> import jugplan
>>> jugplan.solve(jugplan.Puzzle([4, 9], jugplan.Goal(target=6))).cost
8
"""

from importlib import import_module
from typing import TYPE_CHECKING

from jugplan.api import (
    check,
    check_certificate,
    closest,
    explore,
    export,
    generate,
    load,
    load_batch,
    moves,
    plan_page,
    plans,
    solve,
    state_graph,
    write_certificate,
    write_proof,
)
from jugplan.model import Disagreement, Fault, Goal, InputError, Move, Options, Progress, Puzzle, Result, TooLarge
from jugplan.model.display import Displayable
from jugplan.model.errors import LimitReached, PluginError

Displayable.presenter = lambda: import_module("jugplan.notebook")  # It is loaded when a value is first shown.

_ON_FIRST_USE = {
    "bench": "jugplan.lab.bench.benchmark",
    "list_encodings": "jugplan.plugins.catalogue",
    "verify": "jugplan.lab.verify.verification",
}

if TYPE_CHECKING:
    from jugplan.lab.bench.benchmark import bench
    from jugplan.lab.verify.verification import verify
    from jugplan.plugins.catalogue import list_encodings
else:

    def __getattr__(name: str) -> object:
        if name not in _ON_FIRST_USE:
            raise AttributeError(f"module 'jugplan' has no attribute {name!r}")
        return getattr(import_module(_ON_FIRST_USE[name]), name)

    def __dir__() -> list[str]:
        return [*globals(), *_ON_FIRST_USE]


__all__ = [
    "Disagreement", "Fault", "Goal", "InputError", "LimitReached", "Move", "Options", "PluginError", "Progress",
    "Puzzle", "Result", "TooLarge", "bench", "check", "check_certificate", "closest", "explore", "export", "generate",
    "list_encodings", "load", "load_batch", "moves", "plan_page", "plans", "solve", "state_graph", "verify",
    "write_certificate", "write_proof",
]  # fmt: skip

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
from jugplan.model import (
    Attempt,
    Disagreement,
    Fault,
    Goal,
    InputError,
    Move,
    Options,
    Progress,
    Puzzle,
    Result,
    TooLarge,
)
from jugplan.model.display import Displayable
from jugplan.model.errors import LimitReached, PluginError

Displayable.presenter = lambda: import_module("jugplan.notebook")  # It is loaded when a value is first shown.

_ON_FIRST_USE = {
    "CertificateCheck": "jugplan.certificates.verdicts",
    "Proof": "jugplan.exporting.proofs",
    "Entry": "jugplan.formats.files",
    "Benchmark": "jugplan.lab.bench.benchmark",
    "bench": "jugplan.lab.bench.benchmark",
    "Verification": "jugplan.lab.verify.verification",
    "verify": "jugplan.lab.verify.verification",
    "Check": "jugplan.marking.check",
    "Svg": "jugplan.pictures.graph",
    "EncodingInfo": "jugplan.plugins.catalogue",
    "list_encodings": "jugplan.plugins.catalogue",
    "Closest": "jugplan.questions.closest",
    "Exploration": "jugplan.questions.explore",
    "Generated": "jugplan.questions.generate",
    "ListedPlan": "jugplan.questions.plans",
    "Request": "jugplan.questions.sampling",
    "StartExploration": "jugplan.questions.starts",
}
"""These names are imported from their modules only when they are used, which keeps `import jugplan` quick."""

if TYPE_CHECKING:
    from jugplan.certificates.verdicts import CertificateCheck
    from jugplan.exporting.proofs import Proof
    from jugplan.formats.files import Entry
    from jugplan.lab.bench.benchmark import Benchmark, bench
    from jugplan.lab.verify.verification import Verification, verify
    from jugplan.marking.check import Check
    from jugplan.pictures.graph import Svg
    from jugplan.plugins.catalogue import EncodingInfo, list_encodings
    from jugplan.questions.closest import Closest
    from jugplan.questions.explore import Exploration
    from jugplan.questions.generate import Generated
    from jugplan.questions.plans import ListedPlan
    from jugplan.questions.sampling import Request
    from jugplan.questions.starts import StartExploration
else:

    def __getattr__(name: str) -> object:
        if name not in _ON_FIRST_USE:
            raise AttributeError(f"module 'jugplan' has no attribute {name!r}")
        return getattr(import_module(_ON_FIRST_USE[name]), name)

    def __dir__() -> list[str]:
        return [*globals(), *_ON_FIRST_USE]


__all__ = [
    "Attempt", "Benchmark", "CertificateCheck", "Check", "Closest", "Disagreement", "EncodingInfo", "Entry",
    "Exploration", "Fault", "Generated", "Goal", "InputError", "LimitReached", "ListedPlan", "Move", "Options",
    "PluginError", "Progress", "Proof", "Puzzle", "Request", "Result", "StartExploration", "Svg", "TooLarge",
    "Verification", "bench", "check", "check_certificate", "closest", "explore", "export", "generate", "list_encodings",
    "load", "load_batch", "moves", "plan_page", "plans", "solve", "state_graph", "verify", "write_certificate",
    "write_proof",
]  # fmt: skip

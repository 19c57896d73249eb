"""Hand a puzzle to other programs: as a formula, as PDDL, or as a proof that they can check."""

from typing import Literal

Format = Literal["dimacs", "cpsat", "smtlib", "text", "pddl"]

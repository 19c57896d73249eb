"""Bounded planning. To write a plug-in, subclass one of the bases exported here."""

from jugplan.model import RuleMove
from jugplan.model.assumptions import Assumes
from jugplan.solving.encoding import CpSatEncoding, Encoding, Level, SatEncoding, SmtEncoding, shared
from jugplan.solving.move_encodings import MoveEncoding
from jugplan.solving.rule import Rule
from jugplan.solving.steps import Constraint, Step
from jugplan.solving.strategies import HorizonStrategy, Window

__all__ = [
    "Assumes", "Constraint", "CpSatEncoding", "Encoding", "HorizonStrategy", "Level", "MoveEncoding", "Rule",
    "RuleMove", "SatEncoding", "SmtEncoding", "Step", "Window", "shared",
]  # fmt: skip

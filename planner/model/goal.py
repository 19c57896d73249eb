"""A goal in the user's terms, checked on construction."""

from collections.abc import Sequence
from dataclasses import dataclass
from numbers import Integral

from jugplan.model.amounts import Amount, checked_amount
from jugplan.model.errors import InputError, expected, quoted
from jugplan.model.fields import MAX_JUGS, checked_amounts, checked_list, set_fields


@dataclass(frozen=True, kw_only=True)
class Goal:
    """Exactly one of `target`, `levels`, `total` and `amounts`. `jugs` is a puzzle file's `in`."""

    target: Amount | None = None
    jugs: Sequence[int | str] | None = None
    levels: Sequence[Amount | None] | None = None
    total: Amount | None = None
    amounts: Sequence[Amount] | None = None

    def __post_init__(self) -> None:
        kinds = [kind for kind in ("target", "levels", "total", "amounts") if getattr(self, kind) is not None]
        if len(kinds) != 1:
            found = " and ".join(kinds) or "none"
            raise InputError(f"goal: give exactly one of target, levels, total and amounts (found {found})")
        if self.jugs is not None:
            if self.target is None:
                raise InputError("goal.in: only goes with goal.target")
            jugs = [self.jugs] if isinstance(self.jugs, str | Integral) else self.jugs
            set_fields(self, jugs=tuple(map(_jug_reference, checked_list(jugs, "goal.in", fewest=1, ordered=False))))
        if self.target is not None:
            set_fields(self, target=checked_amount(self.target, "goal.target"))
        if self.total is not None:
            set_fields(self, total=checked_amount(self.total, "goal.total"))
        if self.amounts is not None:
            set_fields(self, amounts=checked_amounts(self.amounts, "goal.amounts", ordered=False))
        if self.levels is not None:
            levels = (
                None if _is_free(level) else checked_amount(level, f"goal.levels[{jug}]")
                for jug, level in enumerate(checked_list(self.levels, "goal.levels"))
            )
            set_fields(self, levels=tuple(levels))


def _is_free(level: object) -> bool:
    return level is None or (isinstance(level, str) and level == "_")


def _jug_reference(value: object) -> int | str:
    if isinstance(value, str):
        return str(value)
    if isinstance(value, bool) or not isinstance(value, Integral):
        raise expected("goal.in", "a jug's name or number", value)
    if not 0 <= int(value) < MAX_JUGS:
        raise InputError(f"goal.in: there is no jug {quoted(value)}")
    return int(value)

"""A goal in the user's terms, checked on construction."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import product
from numbers import Integral
from string import ascii_uppercase
from unicodedata import normalize

from jugplan.model.amounts import Amount, checked_amount
from jugplan.model.errors import InputError, expected, quoted
from jugplan.model.expressions.syntax import Term, parse
from jugplan.model.expressions.translation import span
from jugplan.model.fields import MAX_JUGS, checked_amounts, checked_list, set_fields
from jugplan.model.moves import State, name_key, no_such_jug
from jugplan.model.task import Where


@dataclass(frozen=True, kw_only=True)
class Goal:
    """Exactly one of `target`, `levels`, `total`, `amounts` and `where`. `jugs` is a puzzle file's `in`."""

    target: Amount | None = None
    jugs: Sequence[int | str] | None = None
    levels: Sequence[Amount | None] | None = None
    total: Amount | None = None
    amounts: Sequence[Amount] | None = None
    where: str | None = None

    def __post_init__(self) -> None:
        kinds = [kind for kind in ("target", "levels", "total", "amounts", "where") if getattr(self, kind) is not None]
        if len(kinds) != 1:
            found = " and ".join(kinds) or "none"
            raise InputError(f"goal: give exactly one of target, levels, total, amounts and where (found {found})")
        if self.jugs is not None:
            if self.target is None and self.total is None:
                raise InputError("goal.in: only goes with goal.target or goal.total")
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


def where_goal(text: str, names: Sequence[str], capacities: State) -> Where:
    """Read the condition of `goal.where`. It calls the jugs by their names in any letter case, or A, B, C and so on."""
    letters = ["".join(word) for length in (1, 2) for word in product(ascii_uppercase, repeat=length)]
    jugs = {name_key(normalize("NFKC", name)): jug for jug, name in enumerate(names) if name.isidentifier()}
    # If a jug is named B, then A might not be the first jug. So letters are used only where they cannot mislead.
    by_letter = {letters[jug].lower(): jug for jug in range(len(names))}
    if all(by_letter.get(name, jug) == jug for name, jug in jugs.items()):
        jugs = by_letter | jugs

    def named(name: str) -> Term:
        if name_key(name) not in jugs:
            usable = {jug: names[jug] if names[jug].isidentifier() else letters[jug] for jug in sorted(jugs.values())}
            raise InputError(no_such_jug(name, list(usable.values())))
        return Term("level", value=jugs[name_key(name)], text=name)

    condition = parse(text, "goal.where", named, condition=True)
    try:
        span(condition, capacities)
    except InputError as error:
        raise InputError(f"goal.where: {error}") from None
    return Where(condition.text, condition)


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

"""What a plan costs. Each move costs its *price*, plus its *rate* times the water that it shifts."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Literal

from jugplan.model.amounts import Amount, from_units, places_of, to_units, written
from jugplan.model.errors import InputError, quoted
from jugplan.model.moves import Move
from jugplan.model.patterns import MovePatterns
from jugplan.model.wording import counted

ObjectiveName = Literal["moves", "poured", "drawn", "wasted", "moved", "price"]
Tariff = Mapping[Move | str, int]
"""A number for a move, for a kind of move, or under "*" for every move. A move that has none is free."""


@dataclass(frozen=True)
class Objective:
    """Of two plans that cost the same, the one with fewer moves is better."""

    name: ObjectiveName
    verb: str
    """As in "the plan draws 9 units of water"."""
    participle: str | None
    """As in "9 drawn in 8 moves". None if the moves are the only figure."""
    aim: str
    """As in "with the least water drawn"."""
    prices: Tariff = field(default_factory=dict, hash=False)
    rates: Tariff = field(default_factory=dict, hash=False)
    """For each unit of the task's water, before any scaling."""
    places: int = 0
    """Prices, rates and costs are whole numbers, counted in steps of 10^-places."""

    comparative = "cheaper"
    search_name = "the reference Dijkstra search"
    search_proof = "Dijkstra search ruled out every better plan"

    @property
    def counts_moves(self) -> bool:
        """Whether the cost is the number of moves. Most bounds, and some pruning, are about that alone."""
        return self.name == "moves"

    def price(self, move: Move) -> int:
        return _entry(self.prices, move)

    def rate(self, move: Move) -> int:
        return _entry(self.rates, move)

    def amount(self, cost: int) -> Amount:
        """A cost in the user's unit."""
        return from_units(cost, self.places)

    def text(self, amount: Amount) -> str:
        """Such as `8 moves`, `9 units of water`, or for a price just `27`."""
        unit = "" if self.name == "price" else f" {'unit' if amount == 1 else 'units'} of water"
        return written(amount) + unit

    def plan_text(self, amount: Amount, moves: int) -> str:
        """What follows "Optimal:", such as `draws 9 units of water, in 8 moves`."""
        return f"{self.verb} {self.text(amount)}, in {counted(moves, 'move')}"

    def plan_clause(self, amount: Amount, moves: int) -> str:
        """What follows "The plan", such as `takes 8 moves`."""
        return self.plan_text(amount, moves)

    def bound_clause(self, amount: Amount) -> str:
        """What follows "Any plan", such as `draws at least 9 units of water`."""
        return f"{self.verb} at least {self.text(amount)}"

    def so_far_sentence(self, amount: Amount) -> str:
        """What to add to a sentence that gives the number of moves made so far."""
        return f"The plan has {self.participle} {self.text(amount)} so far."


class _FewestMoves(Objective):
    """Only the wording differs. The cost is the number of moves, so a sentence gives that figure once."""

    comparative = "shorter"
    search_name = "the reference BFS"
    search_proof = "breadth-first search ruled out every shorter plan"

    def text(self, amount: Amount) -> str:
        return counted(int(amount), "move")

    def plan_text(self, amount: Amount, moves: int) -> str:
        return self.text(moves)

    def plan_clause(self, amount: Amount, moves: int) -> str:
        return f"{self.verb} {self.text(moves)}"

    def bound_clause(self, amount: Amount) -> str:
        return f"needs at least {self.text(amount)}"

    def so_far_sentence(self, amount: Amount) -> str:
        return ""


FEWEST_MOVES: Objective = _FewestMoves("moves", "takes", None, "the fewest moves", prices={"*": 1})
_LEAST_WATER = (
    Objective("poured", "pours", "poured", "the least water poured", rates={"pour": 1}),
    Objective("drawn", "draws", "drawn", "the least water drawn", rates={"fill": 1}),
    Objective("wasted", "wastes", "wasted", "the least water wasted", rates={"empty": 1}),
    Objective("moved", "moves", "moved", "the least water moved", rates={"*": 1}),
)


def named_objective(name: ObjectiveName, water_places: int) -> Objective:
    return next((replace(each, places=water_places) for each in _LEAST_WATER if each.name == name), FEWEST_MOVES)


def priced_objective(prices: Mapping[Move, Amount], rates: Mapping[Move, Amount], water_places: int) -> Objective:
    places = max([0, *map(places_of, prices.values()), *(places_of(rate) + water_places for rate in rates.values())])
    return Objective(
        "price",
        "costs",
        "spent",
        "the lowest price",
        prices={move: to_units(price, places) for move, price in prices.items()},
        rates={move: to_units(rate, places - water_places) for move, rate in rates.items()},
        places=places,
    )


def priced_moves(key: str, pattern: str, known: MovePatterns) -> list[Move]:
    """The moves that a pattern of `prices` or `rates` stands for. It is written as a ban is, or as `*` alone."""
    try:
        return known.every_move if pattern.strip() == "*" else known.matching(pattern)
    except InputError as error:
        raise InputError(f"{key}: {error}") from None


def by_move(key: str, patterns: Mapping[str, Amount], known: MovePatterns, moves: Sequence[Move]) -> dict[Move, Amount]:
    """The value of each of the moves that a pattern matches. The pattern that names most wins."""
    matches: dict[Move, list[tuple[float, str]]] = {move: [] for move in moves}
    for pattern in patterns:
        words = pattern.split()
        left_open = math.inf if words == ["*"] else words.count("*")  # `*` alone leaves even the kind open.
        for move in filter(matches.__contains__, priced_moves(key, pattern, known)):
            matches[move].append((left_open, pattern))
    values = {}
    for move, found in matches.items():
        if found:
            fewest, best = min(found)
            values[move] = patterns[best]
            rivals = [other for left_open, other in found if left_open == fewest and patterns[other] != values[move]]
            if rivals:
                named = quoted(move.text(known.names))
                tie = f"{quoted(best)} and {quoted(rivals[0])} give {named} different values"
                raise InputError(f"{key}: {tie}; {'list that move itself' if fewest else 'keep one of them'}")
    return values


def _entry(tariff: Tariff, move: Move) -> int:
    return tariff[move] if move in tariff else tariff.get(move.kind, tariff.get("*", 0))

"""Which plan length (horizon) to try next. A strategy chooses from a range that narrows after each try."""

from abc import abstractmethod
from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import chain
from numbers import Integral

from jugplan.model import PluginError
from jugplan.model.errors import quoted
from jugplan.solving.plugin import Plugin, result_of


@dataclass
class Window:
    """The horizons that are still worth trying: from `lower_bound` up to, but not including, `upper_bound`."""

    lower_bound: int
    """The shortest length that is left to try. Every shorter one has been ruled out or fully searched."""
    upper_bound: int
    """The length of the shortest plan found so far. Until there is one, it is the limit on moves plus 1."""
    has_plan: bool = False


Tries = Iterator[int | tuple[int, int | None]]
"""What a strategy yields: a horizon such as 8, or a pair such as (8, 200) to give up on it after 200 conflicts."""


class HorizonStrategy(Plugin):
    @abstractmethod
    def horizons(self, window: Window) -> Tries:
        """Yield the plan lengths to try. After each try, `window` is updated to the range of lengths still in doubt."""


class Linear(HorizonStrategy):
    """Try each horizon in turn."""

    name = "linear"

    def horizons(self, window: Window) -> Tries:
        while True:
            yield window.lower_bound


class Doubling(HorizonStrategy):
    """Raise the horizon by 1, 2, 4 and so on until a plan appears. Then find the shortest by binary search."""

    name = "doubling"

    def horizons(self, window: Window) -> Tries:
        stride = 1
        while not window.has_plan:
            yield window.lower_bound + stride - 1
            stride *= 2
        while True:
            yield (window.lower_bound + window.upper_bound - 1) // 2


class Interleaved(HorizonStrategy):
    """Share the effort among several horizons, as a plan is often easier to find with moves to spare."""

    name = "interleaved"

    def horizons(self, window: Window) -> Tries:
        conflicts = 200
        while True:
            lowest = window.lower_bound
            for rank, spare in enumerate((0, 2, 6, 14)):
                if window.lower_bound == lowest and lowest + spare < window.upper_bound:
                    yield lowest + spare, conflicts >> rank
            if window.lower_bound == lowest:
                conflicts *= 2


STRATEGIES: tuple[type[HorizonStrategy], ...] = (Linear, Doubling, Interleaved)


def tries(strategy: type[HorizonStrategy], window: Window) -> Iterator[tuple[int, int | None]]:
    """The plan lengths that `strategy` asks for, each with its limit on the solver's conflicts.

    A faulty strategy must not cause a false optimum, so it sees only a copy of `window`, the range still in doubt. A
    length outside that range becomes the nearest inside. If the strategy ends early, the rest are tried in turn.
    """
    copy = replace(window)
    for wish in chain(result_of(strategy().horizons, copy), Linear().horizons(window)):
        horizon, conflicts = wish if isinstance(wish, tuple) and len(wish) == 2 else (wish, None)
        if not isinstance(horizon, Integral) or not isinstance(conflicts, Integral | None):
            raise PluginError(
                f"the strategy {strategy.name} gave {quoted(wish)}; expected a horizon, or a horizon and a number "
                "of conflicts, as whole numbers"
            )
        inside = min(max(int(horizon), window.lower_bound), window.upper_bound - 1)
        yield inside, None if conflicts is None else min(max(int(conflicts), 1), 2**31 - 1)
        vars(copy).update(vars(window))

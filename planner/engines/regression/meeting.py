"""Two searches over patterns, one backwards from the goal and one forwards from the start."""

from collections.abc import Iterable, Sequence
from functools import cache, partial

from jugplan.engines.regression import estimates
from jugplan.engines.regression.ends import count_start_keys, goal_keys, start_keys
from jugplan.engines.regression.layers import FAR, Layers, Pausable
from jugplan.engines.regression.patterns import BACKWARD, Direction, PatternSpace
from jugplan.model import State, Task

_WIDE_LAYER = 100
"""The search changes to numpy arrays only once a layer has this many patterns. Below that, Python is quicker."""
_WORTH_LOADING_NUMPY = 2000
"""The search changes to numpy arrays only after this many patterns, so that a small one need not import numpy."""
_ROOMY_KEYS = 2**60
"""The search changes to numpy only if its keys are below this, which leaves them room to grow within 63 bits."""
_PATTERNS_PER_PARTITION = 20
"""Setting up one partition takes about as long as expanding this many patterns.

The forward search must set up every partition, so it starts only once a backward layer costs more than that.
"""


class TwoWaySearch:
    """Grows layers of patterns from the goal and from the start, until the two sides meet.

    If `have_met` has been false after every call of `grow`, every plan has more than `depth` moves.
    """

    def __init__(self, task: Task) -> None:
        self.space = PatternSpace(task)
        self.backward = Layers(self.space, BACKWARD)
        self.forward: Layers | None = None
        """The search from the start. It is costly to set up, so it is None until the backward layers are large."""
        self._corridor: Layers | None = None
        """Further backward layers, made by `measure`, of only those patterns that the start can reach soon enough."""
        self._wide = False
        self._start_count = cache(partial(count_start_keys, self.space))

    @property
    def forward_depth(self) -> int:
        return self.forward.depth if self.forward else 0

    @property
    def depth(self) -> int:
        return self.backward.depth + self.forward_depth

    @property
    def patterns(self) -> int:
        return sum(layers.count for layers in self._all_layers())

    @property
    def bytes(self) -> int:
        """The memory in use. It is estimated and not measured, so that a run stops at the same point on any machine."""
        return self.space.bytes + sum(layers.bytes for layers in self._all_layers())

    def begin(self) -> Pausable[None]:
        yield from self.backward.add((yield from _listed(goal_keys(self.space))))

    def have_met(self) -> bool:
        if self.forward:
            return self.backward.meets(self.forward)
        return self.backward.distances([self.space.task.start]) != [FAR]

    def grow(self) -> Pausable[None]:
        """Add a layer to the side whose last layer is smaller, or start or drop the forward search if that is due."""
        self._widen_if_due()
        width, most_blocks = len(self.backward.frontier), self.backward.most_blocks
        if self.forward and self.forward.direction.most_blocks > most_blocks:
            # The backward patterns now have fewer blocks, so the forward search needs fewer partitions. Starting it
            # again later is cheaper than going on with all of them.
            self.forward = None
        elif not self.forward and width > _PATTERNS_PER_PARTITION * self._start_count(most_blocks):
            keys = yield from _listed(start_keys(self.space, most_blocks))
            forward = self._new_layers(Direction(False, most_blocks))
            yield from forward.add(keys)
            self.forward = forward
        else:
            side = self.forward if self.forward and 0 < len(self.forward.frontier) < width else self.backward
            yield from side.add((yield from side.successors()))

    def measure(self, moves: int) -> Pausable[None]:
        """Prepare `distances` for an A* search for a plan of at most `moves` moves.

        The backward search is carried on through the forward search's layers. It keeps a pattern only if its steps from
        the start and to the goal add up to at most `moves`, since no such plan passes through the others.
        """
        self._corridor = None
        while self.depth < moves and len(self.backward.frontier):
            yield from self.grow()
        if not self.forward:
            return
        corridor = self._corridor = self._new_layers(BACKWARD, self.backward.depth - 1)
        keys = self.backward.frontier
        while len(keys) and corridor.depth < moves:
            yield from corridor.add(self.forward.within(keys, moves - corridor.depth - 1))
            keys = yield from corridor.successors()

    def distances(self, states: Sequence[State]) -> list[int]:
        """For each state, a lower bound on the moves from it to the goal.

        After `measure(n)`, this holds for every state on a plan of at most n moves. For others it may be too high.
        """
        near = self.backward.distances(states)
        return list(map(min, near, self._corridor.distances(states))) if self._corridor else near

    def goal_side(self) -> list[Layers]:
        return [self._corridor, self.backward] if self._corridor else [self.backward]

    def _all_layers(self) -> list[Layers]:
        return [layers for layers in (self.backward, self.forward, self._corridor) if layers]

    def _widen_if_due(self) -> None:
        due = len(self.backward.frontier) >= _WIDE_LAYER and self.backward.count >= _WORTH_LOADING_NUMPY
        if due and not self._wide and self.space.size < _ROOMY_KEYS:
            from jugplan.engines.regression.array_layers import ArrayLayers

            self._wide = True
            self.backward = ArrayLayers(self.backward)
            self.forward = self.forward and ArrayLayers(self.forward)

    def _new_layers(self, direction: Direction, depth: int = -1) -> Layers:
        layers = Layers(self.space, direction, depth)
        if self._wide:
            from jugplan.engines.regression.array_layers import ArrayLayers

            return ArrayLayers(layers)
        return layers


def _listed(keys: Iterable[int | None]) -> Pausable[list[int]]:
    """Sort the keys, dropping None and repeats. It pauses after each key, since there may be too many to finish."""
    found = set()
    for key in keys:
        if key is not None:
            found.add(key)
        yield estimates.LISTING_A_KEY
    return sorted(found)

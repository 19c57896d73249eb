"""Two searches over patterns, one backwards from the goal and one forwards from the start."""

from collections.abc import Iterable, Sequence
from functools import cache, partial

from jugplan.engines.regression import estimates
from jugplan.engines.regression.ends import count_start_keys, goal_keys, start_keys
from jugplan.engines.regression.layers import FAR, Layers, Pausable
from jugplan.engines.regression.patterns import BACKWARD, Direction, PatternSpace
from jugplan.model import State, Task

_WIDE_LAYER = 100
"""Arrays take over only from a layer this wide. On a long run of narrow layers, plain Python is quicker."""
_WORTH_LOADING_NUMPY = 2000
"""They also wait until this many patterns have been met, so that a small search need not load numpy."""
_ROOMY_KEYS = 2**60
"""Arrays need keys of under 63 bits, and the keys grow as the search meets more partitions."""
_PATTERNS_PER_PARTITION = 20
"""Working out the steps of a partition takes about as long as following them from so many patterns."""


class TwoWaySearch:
    """If `have_met` has been false after every layer so far, every plan is longer than `depth` moves."""

    def __init__(self, task: Task) -> None:
        self.space = PatternSpace(task)
        self.backward = Layers(self.space, BACKWARD)
        self.forward: Layers | None = None
        """Its first layer has a pattern in every partition, so it starts only once the backward layers are wider."""
        self._corridor: Layers | None = None
        """The backward search, continued only through patterns that the start reaches in time. See `measure`."""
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
        """An estimate that does not depend on the machine, so that runs repeat exactly."""
        return self.space.bytes + sum(layers.bytes for layers in self._all_layers())

    def begin(self) -> Pausable[None]:
        yield from self.backward.add((yield from _listed(goal_keys(self.space))))

    def have_met(self) -> bool:
        if self.forward:
            return self.backward.meets(self.forward)
        return self.backward.distances([self.space.task.start]) != [FAR]

    def grow(self) -> Pausable[None]:
        """Add a layer to the side that has the narrower frontier, or start the forward side."""
        self._widen_if_due()
        width, most_blocks = len(self.backward.frontier), self.backward.most_blocks
        if self.forward and self.forward.direction.most_blocks > most_blocks:
            self.forward = None  # Starting again with fewer blocks is cheaper than going on.
        elif not self.forward and width > _PATTERNS_PER_PARTITION * self._start_count(most_blocks):
            keys = yield from _listed(start_keys(self.space, most_blocks))
            forward = self._new_layers(Direction(False, most_blocks))
            yield from forward.add(keys)
            self.forward = forward
        else:
            side = self.forward if self.forward and 0 < len(self.forward.frontier) < width else self.backward
            yield from side.add((yield from side.successors()))

    def measure(self, moves: int) -> Pausable[None]:
        """Search on until `distances` is a lower bound for every state on a plan of at most this many moves."""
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
        """For each state, a lower bound on the moves to the goal. It holds only for the states that `measure` names."""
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
    """The keys in order. There may be too many to list, so this too can be paused."""
    found = set()
    for key in keys:
        if key is not None:
            found.add(key)
        yield estimates.LISTING_A_KEY
    return sorted(found)

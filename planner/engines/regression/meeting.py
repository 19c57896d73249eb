"""Two searches over facts such as "jugs 0 and 2 hold 7 together": back from the goal, and forwards from the start."""

from collections.abc import Iterable, Sequence
from functools import cache, partial

from jugplan.engines.regression import estimates
from jugplan.engines.regression.ends import count_start_keys, goal_keys, start_keys
from jugplan.engines.regression.layers import FAR, Layers, Pausable
from jugplan.engines.regression.patterns import BACKWARD, Direction, PatternSpace
from jugplan.model import State, Task

_WIDE_LAYER = 100
"""The search changes to numpy arrays only once its frontier has this many nodes. Below that, Python is quicker."""
_WORTH_LOADING_NUMPY = 2000
"""The search changes to numpy arrays only after visiting this many nodes, so that a small one need not import numpy."""
_ROOMY_KEYS = 2**60
"""Each node of the search is packed into one integer, and each new way to group the jugs takes a further range of them.
The search changes to numpy only while all are below this, which leaves room for more within numpy's 63 bits."""
_PATTERNS_PER_PARTITION = 20
"""Setting up the tables for one way to group the jugs takes about as long as expanding this many search nodes.

The search from the start must set up every grouping. It begins only when that is quicker than expanding the frontier of
the search from the goal.
"""


class TwoWaySearch:
    """Deepens two breadth-first searches, one from the goal and one from the start, until they meet.

    As long as they have not met after any step, every plan has more moves than their two depths together.
    """

    def __init__(self, task: Task) -> None:
        self.space = PatternSpace(task)
        self.backward = Layers(self.space, BACKWARD)
        self.forward: Layers | None = None
        """The search from the start. It is costly to set up, so it is None until the one from the goal is large."""
        self._corridor: Layers | None = None
        """An extension of the search from the goal, through only those nodes that may lie on a short enough plan."""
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
        """Take the backward or the forward search one move deeper, whichever has fewer nodes to expand.

        The forward search is costly to set up, so it is made only once the backward one has grown wide.
        """
        self._widen_if_due()
        width, most_blocks = len(self.backward.frontier), self.backward.most_blocks
        if self.forward and self.forward.direction.most_blocks > most_blocks:
            # The search from the start covers every way to split the jugs into as many groups as the search from the
            # goal once used. That one now uses fewer groups, so a new search from the start will be much smaller.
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
        """Work out the distances to the goal that A* needs as its heuristic, to find a plan of at most `moves` moves.

        The search from the goal goes on past the point where the two searches met, towards the start. It keeps a node
        only if its steps from the start and to the goal add up to at most `moves`, as they do on any such plan.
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

        The bounds are prepared for plans of up to some length. For a state on no such plan, they may be too high.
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
    """Sort the numbers, dropping None and repeats. It pauses after each one, since there may be too many to finish."""
    found = set()
    for key in keys:
        if key is not None:
            found.add(key)
        yield estimates.LISTING_A_KEY
    return sorted(found)

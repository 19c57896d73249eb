"""What a move does, for the solver's side. The reference and the checker state the rules again, on purpose."""

from jugplan.model import Move, State


def make_move(move: Move, levels: list[int], capacities: State) -> int:
    """Change `levels` by the move, and return how much water it shifted."""
    source, target = move
    if source is None:
        assert target is not None
        shifted = capacities[target] - levels[target]
    else:
        shifted = levels[source]
        if target is not None and (room := capacities[target] - levels[target]) < shifted:
            shifted = room
        levels[source] -= shifted
    if target is not None:
        levels[target] += shifted
    return shifted

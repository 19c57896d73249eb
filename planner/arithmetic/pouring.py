"""What a move does, for the solver's side. The reference and the checker state the rules again, on purpose."""

from jugplan.model import Move, State


def make_move(move: Move, levels: list[int], capacities: State) -> int:
    """Change `levels` by the move, and return how much water it shifted."""
    kind, jugs, _ = move
    source, target = jugs[0], jugs[-1]
    water, room = levels[source], capacities[target] - levels[target]
    shifted = room if kind == "fill" or (kind == "pour" and room < water) else water
    if kind != "fill":
        levels[source] -= shifted
    if kind != "empty":
        levels[target] += shifted
    return shifted

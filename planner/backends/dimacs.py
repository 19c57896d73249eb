"""DIMACS CNF, with a legend of variables in its comments."""

from collections.abc import Iterable, Iterator, Mapping, Sequence


def dimacs_lines(
    notes: Iterable[str], legend: Mapping[int, str], size: tuple[int, int], clauses: Iterable[Sequence[int]]
) -> Iterator[str]:
    """`size` is the number of variables and of clauses."""
    for comment in [*notes, *(f"var {variable} {label}" for variable, label in legend.items())]:
        yield f"c {' '.join(comment.splitlines())}\n"
    yield "p cnf {} {}\n".format(*size)
    for clause in clauses:
        yield f"{' '.join(map(str, clause))} 0\n"

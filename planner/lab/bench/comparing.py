"""Fair comparisons between the rows of a benchmark: who is quickest, and which figures may stand side by side."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace

from jugplan.lab.bench.runs import Run, grouped

NOISE_SECONDS = 0.25
"""A busy machine can delay even the shortest run by a tenth of a second. This leaves room above that."""


def par2(runs: Sequence[Run]) -> float:
    return round(sum(map(_penalised, runs)) / len(runs), 6)


def rank(runs: Sequence[Run]) -> tuple[bool, int, float]:
    """Sorts the rows: most runs solved first, and then lowest PAR-2. A row with a wrong answer comes last."""
    outcomes = [run.outcome for run in runs]
    return "wrong" in outcomes, -outcomes.count("solved"), par2(runs)


def leaders(runs: Iterable[Run]) -> list[str]:
    """The labels of the first encoding by `rank`, and of each that it does not clearly beat. One alone is the best.

    A row with a wrong answer is ruled out. There is no leader if one encoding races alone, or none solves anything.
    """
    rows = sorted(grouped((run for run in runs if run.configuration.uses_solver), "label").values(), key=rank)
    rivals = [row for row in rows if all(run.outcome != "wrong" for run in row)]
    if len(rows) < 2 or not rivals or all(run.outcome != "solved" for run in rivals[0]):
        return []
    return [row[0].label for row in rivals if not _clearly_beats(rivals[0], row)]


def _clearly_beats(ours: Sequence[Run], theirs: Sequence[Run]) -> bool:
    """Whether, with each of N seeds, their total time exceeds ours by more than 1/N of it plus NOISE_SECONDS.

    So one seed needs twice the time, and four seeds need a quarter more with each of them.
    """
    our_seeds, their_seeds = grouped(ours, "seed"), grouped(theirs, "seed")
    for seed, own in our_seeds.items():
        # A puzzle that neither solved would add the same to both totals, and so hide a real gap.
        pairs = [(a, b) for a, b in zip(own, their_seeds[seed], strict=True) if "solved" in (a.outcome, b.outcome)]
        our_time = sum(_penalised(run) for run, _ in pairs)
        # Their run may have been about to finish when its time ran out, so it counts only as the limit.
        their_time = sum(_penalised(run) / (2 if run.outcome == "timeout" else 1) for _, run in pairs)
        if their_time <= our_time * (1 + 1 / len(our_seeds)) + NOISE_SECONDS:
            return False
    return True


def _penalised(run: Run) -> float:
    return run.seconds if run.outcome == "solved" else 2 * run.configuration.time_limit


def like_for_like(runs: Iterable[Run], measure: str) -> list[Run]:
    """The solved runs whose measure, such as "conflicts", every row has for the same puzzle and seed.

    A row that never has the measure is left out. For a size, each run keeps only the horizons that all rows built.
    """
    having = [run for run in runs if run.outcome == "solved" and getattr(run, measure) is not None]
    rows = len(grouped(having, "label"))
    whole = [group for group in grouped(having, "puzzle_key", "seed").values() if len(group) == rows]
    is_size = measure in ("variables", "constraints")
    return [run for group in whole for run in (_at_shared_horizons(group) if is_size else group)]


def _at_shared_horizons(runs: Sequence[Run]) -> Iterator[Run]:
    shared = set.intersection(*({(call.horizon, call.probe) for call in run.step_attempts} for run in runs))
    for run in runs:
        yield replace(run, attempts=tuple(call for call in run.step_attempts if (call.horizon, call.probe) in shared))

"""What `--closest` adds to a result."""

from typing import Any

from jugplan.model.amounts import written
from jugplan.questions.closest import Closest


def closest_data(answer: Closest) -> dict[str, Any]:
    return {"closest": answer.amount, "distance": answer.distance, "closest_proved": answer.proved}


def closest_line(answer: Closest) -> str:
    assert answer.amount is not None
    assert answer.distance is not None
    claim = "Closest" if answer.proved else "Closest so far"
    line = f"{claim}: {written(answer.amount)}, which is {written(answer.distance)} away"
    if answer.result.status == "optimal":
        # The reason may end with the proof that the plan is best, which has a line of its own.
        return f"{line}, because {str(answer.result.reason).removesuffix(f'; {answer.result.proof}')}."
    return f"{line}." if answer.proved else f"{line}. Stopped because {answer.result.reason}."

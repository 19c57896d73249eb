"""The questions that a user can ask of a puzzle: solve, plans, closest, explore and generate."""

from typing import Literal

Side = Literal["both", "below", "above"]
"""Where `closest` looks. It is here so that the command can offer it without loading the search."""

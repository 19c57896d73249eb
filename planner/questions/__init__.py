"""The questions that a user can ask of a puzzle: solve, plans, closest, explore and generate."""

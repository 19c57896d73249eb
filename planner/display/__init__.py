"""Puzzles and results in words and tables, for a terminal or a notebook."""

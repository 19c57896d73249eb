"""Everything that `check` does: read a written answer, judge it, and report the verdict."""

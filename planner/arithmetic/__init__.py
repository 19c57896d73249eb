"""Facts about a puzzle that need no search: its invariants, its unit and its lattice."""

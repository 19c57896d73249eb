"""The expressions of written moves and `where` goals. They are data, and are never run as Python.

`syntax` reads one into a tree. `evaluation` works the tree out for the reference, and `translation` states it for
CP-SAT. Those two share no arithmetic, so the cross-check still means something.
"""

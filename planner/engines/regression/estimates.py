"""Rough figures for the time and memory that each operation of the regression search takes.

The search adds these up, and never reads a clock or measures its memory, so every run repeats exactly. If they are too
low, it reports late or is killed at the memory limit. If they are too high, it gives up early.
"""

# The estimated time of each of these search operations, in microseconds
LISTING_A_KEY = 10
EXPANDING_A_JUG, ADDING_A_KEY, ADDING_A_LAYER = 4, 2, 5
FINDING_MERGERS, EXPANDING_STATES, REACHING_A_STATE = 20, 50, 4
EXPANDING_AN_ARRAY, ADDING_AN_ARRAY = 60, 100

# For quicker operations, the estimated number of items that are handled in one microsecond
ARRAY_KEYS_MADE, ARRAY_KEYS_ADDED, ARRAY_LOOKUPS = 14, 8, 10
MERGER_WEIGHTS, TABLE_BYTES = 8, 60

# The estimated memory of each kind of item that the search stores, in bytes
PATTERN_BYTES, LIMIT_BYTES, STATE_BYTES = 130, 170, 300
PARTITION_BYTES, BLOCK_BYTES, ENDING_BYTES, STEP_BYTES = 600, 150, 170, 300
ARRAY_PATTERN_BYTES = 24  # A node in an array takes 12 bytes with its depth, and 12 more during a sort or merge.

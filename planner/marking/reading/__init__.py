"""Plans as people and programs write them.

`text` cuts an answer into lines, and `lines` and `tables` deal with its layout. `phrases` matches each line against the
`grammar`, and `meanings` turns the matches into `statements`. Nothing here replays a plan.
"""

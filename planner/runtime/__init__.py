"""Run jobs in worker processes, and users' code, within limits. Nothing here knows about jugs."""

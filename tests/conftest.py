"""Marks the tests that `pytest -m "not slow"` leaves out: those that wait for processes, solvers or a browser."""

import pytest

SLOW = (
    "backends/test_sat_builder.py",
    "certificates/test_certified.py",
    "certificates/test_checker_campaign.py",
    "end_to_end/",
    "engines/test_awkward_lattices.py",
    "faults/",
    "formats/test_input.py",
    "lab/",
    "portfolio/test_credit.py",
    "portfolio/test_solve.py",
    "questions/test_closest.py",
    "exporting/test_export.py",
    "questions/test_generate.py",
    "marking/test_marking_fuzz.py",
    "questions/test_plans.py",
    "display/test_notebook.py",
    "pictures/test_pictures_in_a_browser.py",
    "runtime/",
    "solving/test_counts.py",
    "solving/test_pruning.py",
    "solving/test_rules_and_water.py",
)


def pytest_collection_modifyitems(items):
    for item in items:
        if item.nodeid.removeprefix("tests/").startswith(SLOW):
            item.add_marker(pytest.mark.slow)

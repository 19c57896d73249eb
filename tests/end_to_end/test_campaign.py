"""A short run of the differential campaign, and a check that it can fail."""

from dataclasses import replace

import campaign
import in_process
import pytest

import jugplan

pytestmark = pytest.mark.slow


def test_a_short_campaign_finds_no_disagreement():
    statuses = list(campaign.run_batch(seed=1, size=300).values())
    assert statuses.count("optimal") > 100
    assert statuses.count("unsolvable") > 10


def test_every_two_jug_puzzle_with_a_jug_of_7():
    for other in range(9):
        assert campaign.run_two_jugs((7, other)).keys() <= {"optimal", "unsolvable"}


def test_a_planted_fault_is_found_and_shrunk(monkeypatch):
    def forgets_bans(puzzle, options):
        return replace(in_process.result(replace(puzzle, ban=[]), "search"), found_by=options.encoding)

    monkeypatch.setattr(jugplan, "solve", forgets_bans)
    with pytest.raises(AssertionError, match=r"shrunk to \(Puzzle\(capacities=\(\d(,|, \d)\)"):
        campaign.run_batch(seed=1)

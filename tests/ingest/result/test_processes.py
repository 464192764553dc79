import pytest

from crashlog.model import Analysis, Process
from ingest.result.processes import CELLS_IN_SIGHT, CELLS_SHOWN, process_grid


@pytest.mark.parametrize(
    ("ranks", "first", "left_out"),
    [(CELLS_IN_SIGHT, "rank 0", 0), (CELLS_IN_SIGHT + 1, "rank 100", 0), (CELLS_SHOWN + 7, "rank 100", 7)],
)
def test_the_rank_that_crashed_is_in_sight_among_very_many(ranks, first, left_out):
    processes = tuple(Process(f"rank {n}", None, "root" if n == 100 else "follow_on") for n in range(ranks))
    grid = process_grid(Analysis("crashed", processes=processes), {})
    [(_, cells)] = grid.hosts
    assert (cells[0].name, len(cells), grid.processes_left_out) == (first, ranks - left_out, left_out)
    assert grid.sentence == f"The log shows {ranks:,} processes."

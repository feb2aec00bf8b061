import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from chirpwise.gui.parts.outline import outline, tallest

GRID = np.linspace(65_000, 85_000, 100_001)


@given(st.integers(0, GRID.size - 1), st.floats(-1, 4.3), st.floats(0.01, 0.99))
def test_a_line_in_a_narrow_window_keeps_its_height_and_place_at_every_zoom(index, zoom, across):
    heights = np.full(GRID.size, np.nan)
    heights[max(index - 3, 0) : index + 4] = 0
    heights[index] = 1
    width = 10**zoom
    low = GRID[index] - across * width
    x, y = outline(GRID, heights, (low, low + width), 800)
    assert x.size <= 2 * 800 + 4
    assert np.nanmax(y) == 1
    assert abs(x[np.nanargmax(y)] - GRID[index]) <= width / 800


def test_a_gap_stays_a_gap():
    x, y = outline(GRID, np.where(GRID < 70_000, 1, np.nan), (65_000, 85_000), 800)
    assert np.array_equal(np.isnan(y), x >= 70_000)


@given(st.integers(0, 500), st.integers(0, 9))
def test_the_tallest_line_of_each_column_is_kept(count, seed):
    rng = np.random.default_rng(seed)
    x, y = np.sort(rng.uniform(-5, 25, count)), rng.integers(0, 5, count).astype(float)
    columns = [[i for i in range(count) if int(x[i] // 1) == column] for column in range(20)]
    assert list(tallest(x, y, (0, 20), 20)) == [max(c, key=y.__getitem__) for c in columns if c]


def test_no_points_draw_nothing():
    assert [part.size for part in outline(np.empty(0), np.empty(0), (0, 1), 10)] == [0, 0]

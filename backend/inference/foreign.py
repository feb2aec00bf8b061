"""How densely lines of no candidate, spurs and ghosts lie, estimated from the peaks seen.

An adaptive search seeks out coincidences, so a match is worth only as much as a foreign line of
that height is rare. The density grows as the noise falls, and so is a function of the height.
"""

import math
from dataclasses import dataclass

import numpy as np

from chirpwise.backend.arrays import Bools, Floats, Ints
from chirpwise.backend.inference.noise import CELLS_PER_LINE
from chirpwise.backend.inference.stack import GAIN_BINS, Stack, gain_bins

PLAIN_Z = 4.7
"""Noise alone makes a peak this significant once in some 30,000 line widths."""
BACKING_Z = 6.0
"""A peak this significant is surely something, and a candidate that fits it is not dismissed."""
_PRIOR_PEAKS, _PRIOR_LINEWIDTHS = 0.5, 500
_MATCH_LINEWIDTHS = 1.5
"""The width within which a peak passes for a line."""


@dataclass(frozen=True, eq=False)
class Foreign:
    by_gain: Floats
    """ρ for a line that just shows at each bin of gain."""
    match_mhz: float

    def chance(self, stack: Stack, cells: Ints) -> Floats:
        """ρ: the chance that a foreign line about as tall as each reading, or taller, is there."""
        log_excess = np.log(np.maximum(stack.z[cells] / PLAIN_Z, 1))
        return self.by_gain[gain_bins(stack.log_gain[cells] - log_excess)]


def differ(rho: Floats, other: Floats) -> Bools:
    """Where two estimates lie far enough apart to be worth weighing lines again."""
    return np.abs(np.log(rho / other)) > 0.2


def plain_cells(stack: Stack) -> Ints:
    """The cells of the peaks that noise is unlikely to have made."""
    return stack.peaks.cell[stack.z[stack.peaks.cell] >= PLAIN_Z]


def estimate_foreign(stack: Stack, explained: Ints) -> Foreign:
    """Count the plain peaks, but for those in the `explained` cells, where they could be seen."""
    cells = plain_cells(stack)
    if explained.size and cells.size:
        cells = np.setdiff1d(cells, explained, assume_unique=True)
    linewidths = stack.cells_by_gain[::-1].cumsum()[::-1] / CELLS_PER_LINE
    linewidths[0] = linewidths[1]
    peaks = np.zeros(GAIN_BINS)
    if cells.size:
        log_gain = stack.log_gain[cells]
        # A peak counts from where a line twice as tall would just show, to its own cell's gain.
        first = gain_bins(log_gain - np.log(stack.z[cells] / PLAIN_Z) - math.log(2))
        peaks += np.bincount(first, minlength=GAIN_BINS)
        peaks -= np.bincount(gain_bins(log_gain) + 1, minlength=GAIN_BINS + 1)[:-1]
    density = (_PRIOR_PEAKS + peaks.cumsum()) / (_PRIOR_LINEWIDTHS + linewidths)
    chance = np.minimum(_MATCH_LINEWIDTHS * np.maximum.accumulate(density), 0.5)
    return Foreign(chance, _MATCH_LINEWIDTHS * stack.linewidth_mhz)

"""All visits so far, stacked into one spectrum that knows how deep each frequency has been seen.

Visits are not phase coherent, so powers add. A visit with noise σ has the weight w = 1/σ², in a
unit where the first visit's shots each have a noise of 1. Each cell keeps Σ w (z² - 2), Σ w² and
Σ w³. Matching three moments makes that a noncentral chi-squared with 2k degrees of freedom, in
which a line of height h has the noncentrality h² × depth. For one visit, it is exactly the Rician.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from chirpwise.backend.arrays import Band, Floats, Ints
from chirpwise.backend.errors import InputError
from chirpwise.backend.inference import likelihood
from chirpwise.backend.inference.noise import (
    CELLS_PER_LINE,
    NoiseFloor,
    are_crests,
    block_noise,
    with_surroundings,
)
from chirpwise.backend.spectrometer import Spectrum

MOST_LINEWIDTHS = 10_000_000
"""In the band."""
UNMEASURED = -40.0
"""The `log_gain` of a cell that has not been measured, or is masked."""
GAIN_BINS, _UNIT_BIN = 64, 36
_AROUND = np.arange(-2, 3)


@dataclass(frozen=True, eq=False)
class Peaks:
    """Ascending local maxima of at least `likelihood.PEAK_Z`. Noise makes some of the lowest."""

    cell: Ints
    frequency_mhz: Floats


class Stack:
    def __init__(self, band_mhz: Band, linewidth_mhz: float, doppler_ppm: float = 0.0) -> None:
        if band_mhz[1] - band_mhz[0] > MOST_LINEWIDTHS * linewidth_mhz:
            raise InputError(
                f"The band is more than {MOST_LINEWIDTHS:,} line widths wide. Narrow the band."
            )
        self.band_mhz = band_mhz
        self.linewidth_mhz = linewidth_mhz
        self.doppler_ppm = doppler_ppm
        self.step_mhz = linewidth_mhz / CELLS_PER_LINE
        cells = math.ceil((band_mhz[1] - band_mhz[0]) / self.step_mhz) + 1
        self.unit = 0.0
        """The noise of one shot in the first visit, in the unit of the spectra."""
        self.floor = NoiseFloor(band_mhz, linewidth_mhz)
        self.z = np.zeros(cells, np.float32)
        self.level = np.zeros(cells, np.int8)
        self.log_gain = np.full(cells, UNMEASURED, np.float32)
        """The logarithm of the signal-to-noise ratio that a line of height 1 would have."""
        self._effort = np.zeros(cells)
        self.masked = np.zeros(cells, bool)
        self.peaks = Peaks(np.empty(0, np.intp), np.empty(0))
        self.cells_by_gain = np.zeros(GAIN_BINS, np.intp)
        self._sums = np.zeros((3, cells))

    @property
    def deepest_log_gain(self) -> float:
        """To within a bin; 0 before any visit."""
        filled = np.flatnonzero(self.cells_by_gain[1:] > 0)
        return (filled[-1] + 1.5 - _UNIT_BIN) / 2 if filled.size else 0.0

    def cells(self, frequency_mhz: Floats) -> Ints:
        position = (frequency_mhz - self.band_mhz[0]) / self.step_mhz + 0.5
        return np.minimum(np.maximum(position, 0), self.z.size - 1).astype(np.intp)

    def height(self, cells: Ints) -> Floats:
        excess, squares, _ = self._sums[:, cells]
        return np.asarray(np.sqrt(np.maximum(excess, 0) / np.maximum(squares, 1e-300)))

    def log_effort(self, cells: Ints) -> Floats:
        """`log_gain`, or what it would be but for wings and gaps, which no more visits can fill."""
        return np.maximum(np.log(self._effort[cells] + 1e-300) / 4, self.log_gain[cells])

    def note_effort(self, window_mhz: Band, shots: float) -> None:
        """At the noise that the planner expects in each cell, so that no visit promises twice."""
        first, last = self.cells(np.array(window_mhz))
        log_noise = self.floor.expected(self._cell_mhz(first, last))
        self._effort[first : last + 1] += shots**2 * np.exp(-4 * log_noise)

    def add(self, spectrum: Spectrum, shots: int, boost: float = 1.0) -> None:
        """Stack a visit in which lines are `boost` times as tall as after the widest chirp."""
        span, cell_mhz, magnitude = self._resample(spectrum)
        measured = np.isfinite(magnitude)
        kept = slice(None) if measured.all() else measured
        heard = magnitude[kept]
        if heard.size <= CELLS_PER_LINE or not heard.any():
            return
        self.unit = self.unit or float(np.median(block_noise(heard)[0])) * math.sqrt(shots)
        heard = heard / self.unit
        floor = self.floor.observe(cell_mhz[kept], heard, shots)
        noise = with_surroundings(heard, floor)
        looks = np.zeros((2, magnitude.size))
        looks[0, kept], looks[1, kept] = (heard / noise) ** 2, (boost / noise) ** 2
        sums = self._sums[:, span]
        for power, weight in self._fold(looks, cell_mhz) if self.doppler_ppm else [looks]:
            square = weight * weight
            sums[0] += weight * (power - 2)
            sums[1] += square
            sums[2] += square * weight
        self._read(span)

    def set_masks(self, masks_mhz: Sequence[Band]) -> Band | None:
        """Gives the range in which anything changed."""
        before = self.masked
        self.masked = np.zeros_like(before)
        for low_mhz, high_mhz in masks_mhz:
            if high_mhz >= self.band_mhz[0] and low_mhz <= self.band_mhz[1]:
                first, last = self.cells(np.array([low_mhz, high_mhz]))
                self.masked[first : last + 1] = True
        changed = np.flatnonzero(self.masked != before)
        if not changed.size:
            return None
        self._read(slice(changed[0], changed[-1] + 1))
        low_mhz, high_mhz = self.band_mhz[0] + self.step_mhz * changed[[0, -1]]
        return low_mhz, high_mhz

    def _cell_mhz(self, first: int, last: int) -> Floats:
        return self.band_mhz[0] + self.step_mhz * np.arange(first, last + 1)

    def _resample(self, spectrum: Spectrum) -> tuple[slice, Floats, Floats]:
        """Each cell takes its nearest point, which keeps the noise Rayleigh. Gaps become NaN."""
        frequency = spectrum.frequency_mhz
        first, last = self.cells(frequency[[0, -1]])
        cell_mhz = self._cell_mhz(first, last)
        nearest = (np.interp(cell_mhz, frequency, np.arange(frequency.size)) + 0.5).astype(np.intp)
        steps = np.sort(np.diff(frequency[:65]))
        reach_mhz = max(steps[steps.size // 2], self.linewidth_mhz)
        near = np.abs(frequency[nearest] - cell_mhz) <= reach_mhz
        return slice(first, last + 1), cell_mhz, np.where(near, spectrum.magnitude[nearest], np.nan)

    def _fold(self, looks: Floats, cell_mhz: Floats) -> list[Floats]:
        """A Doppler pair is two looks at its centre. One peak with no partner is held down."""
        shift = np.rint(cell_mhz * (self.doppler_ppm * 5e-7 / self.step_mhz)).astype(np.intp)
        index = np.arange(cell_mhz.size)
        padded = np.pad(looks, ((0, 0), (1, 1)))
        low, high = (padded.take(index + 1 + side * shift, 1, mode="clip") for side in (-1, 1))
        both = (low[1] > 0) & (high[1] > 0)
        folded = []
        for (power, weight), other in ((low, high), (high, low)):
            partner = np.maximum(other[0] - 6, 0) * weight / (other[1] + ~both)
            folded.append(np.array([np.minimum(power, 12 + 6 * partner), weight * both]))
        return folded

    def _read(self, span: slice) -> None:
        excess, squares, cubes = self._sums[:, span]
        seen = (squares > 0) & ~self.masked[span]
        squares, cubes = np.where(seen, squares, 1), np.where(seen, cubes, 1)
        log_squares = np.log2(squares)
        level = np.minimum(6 * log_squares - 4 * np.log2(cubes) + 0.5, likelihood.LEVELS - 1)
        self.level[span] = level = level.astype(np.int8)
        k = likelihood.half_freedom(level)
        power = np.maximum(2 * k + excess * np.sqrt(k / squares), likelihood.LEAST_POWER)
        self.z[span] = np.where(seen, likelihood.significance(power, k), 1)
        log_gain = np.where(seen, (log_squares + level / 2) * (math.log(2) / 4), UNMEASURED)
        self.cells_by_gain -= np.bincount(gain_bins(self.log_gain[span]), minlength=GAIN_BINS)
        self.log_gain[span] = log_gain
        self.cells_by_gain += np.bincount(gain_bins(self.log_gain[span]), minlength=GAIN_BINS)
        self._find_peaks(max(span.start - CELLS_PER_LINE, 0), span.stop + CELLS_PER_LINE)

    def _find_peaks(self, start: int, stop: int) -> None:
        old = self.peaks
        first, last = old.cell.searchsorted((start, stop))
        cells = start + np.flatnonzero(self.z[start:stop] >= likelihood.PEAK_Z)
        if first == last and not cells.size:
            return
        cells = cells[are_crests(self.z, cells)]
        frequency_mhz = self._centres(cells)
        self.peaks = Peaks(
            np.concatenate([old.cell[:first], cells, old.cell[last:]]),
            np.concatenate([old.frequency_mhz[:first], frequency_mhz, old.frequency_mhz[last:]]),
        )

    def _centres(self, cells: Ints) -> Floats:
        """The centroid of the top of each peak."""
        height = self.height(np.clip(cells[:, None] + _AROUND, 0, self.z.size - 1))
        top = np.maximum(height - 0.5 * height[:, 2:3], 0) + 1e-300
        centre = cells + top @ _AROUND / top.sum(axis=1)
        return np.asarray(self.band_mhz[0] + self.step_mhz * centre)


def gain_bins(log_gain: Floats) -> Ints:
    """Bins of half a nat. The first holds what has not been measured."""
    return np.minimum(np.maximum(2 * log_gain + _UNIT_BIN, 0), GAIN_BINS - 1).astype(np.intp)

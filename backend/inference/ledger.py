"""The evidence of each line of the candidates whose frequencies are known.

A line is at its predicted frequency, or displaced (a peak nearby, or no peak at all), or missing
altogether. Its likelihood ratio sums over those, against noise with a foreign line now and then.
A visit changes only the lines in its window.
"""

import math

import numpy as np

from chirpwise.backend.arrays import Band, Floats, Ints, log_sum, nearest, within
from chirpwise.backend.inference import likelihood
from chirpwise.backend.inference.foreign import Foreign, differ
from chirpwise.backend.inference.likelihood import ALL_SCALES, LOG_SCALES
from chirpwise.backend.inference.linelist import LOG_TEMPERATURE_PRIOR, LineList
from chirpwise.backend.inference.stack import Stack

MISSING = 0.02
"""The chance that a predicted line is not there at all."""
FOUND_NATS = 0.5
"""A line with a peak is found if it speaks for its candidate by this much."""
_IN_PLACE = 0.85
"""The chance that a line with no stated error peaks where it is predicted."""
_USUAL_PPM, _WORST_PPM = 0.3, 1.5
"""Errors that catalogs and instruments have without stating them. They matter in a jet."""
_REACH = 3.0
_CHUNK = 384
_SHAPE = (LOG_TEMPERATURE_PRIOR.size, LOG_SCALES.size)


class Ledger:
    def __init__(self, lines: LineList, stack: Stack, offset_mhz: float) -> None:
        self.lines = lines
        self._stack = stack
        least_mhz = np.hypot(offset_mhz, _USUAL_PPM * 1e-6 * lines.frequency_mhz)
        error_mhz = np.hypot(lines.uncertainty_mhz, least_mhz)
        in_place = _IN_PLACE / (1 + (error_mhz / (0.35 * stack.linewidth_mhz)) ** 2)
        self._in_place = ((1 - MISSING) * in_place).astype(np.float32)
        self.spread_mhz = np.hypot(
            np.hypot(error_mhz, stack.linewidth_mhz), _WORST_PPM * 1e-6 * lines.frequency_mhz
        )
        """One sigma of where a displaced line lies."""
        self.cell = stack.cells(lines.frequency_mhz)
        self._flanks = stack.cells(lines.frequency_mhz + np.outer((-1.5, 1.5), error_mhz))
        self._reach_mhz = _REACH * float(self.spread_mhz.max(initial=0))
        self.by_line = np.zeros((len(lines), *_SHAPE), np.float32)
        """Log likelihood ratios, by line, temperature and scale."""
        self.by_candidate = np.zeros((len(lines.of), *_SHAPE)) + LOG_TEMPERATURE_PRIOR[:, None]
        self.peak_cell = np.full(len(lines), -1)
        """The peak nearest to each line, where one is within reach."""
        self._rho = np.ones(len(lines), np.float32)
        """The chance of a foreign line at that peak, when the line was last weighed."""

    def update(self, window_mhz: Band, foreign: Foreign) -> None:
        """Weigh the lines in a window again."""
        reach = (window_mhz[0] - self._reach_mhz, window_mhz[1] + self._reach_mhz)
        span = within(reach, self.lines.frequency_mhz)
        self._enter_all(np.arange(span.start, span.stop), foreign)

    def revalue(self, foreign: Foreign) -> bool:
        """Weigh again the matches at whose height ρ has changed. Whether there were any."""
        lines = np.flatnonzero(self.peak_cell >= 0)
        lines = lines[differ(self._rho[lines], foreign.chance(self._stack, self.peak_cell[lines]))]
        self._enter_all(lines, foreign)
        return bool(lines.size)

    def best_fit(self, candidate: int) -> tuple[int, int]:
        """The positions of the likeliest temperature and scale."""
        return divmod(int(self.by_candidate[candidate].argmax()), len(LOG_SCALES))

    def found(self, candidate: int) -> Ints:
        """The candidate's lines that have a peak which speaks for it."""
        lines = self.lines.of[candidate]
        lines = lines[self.peak_cell[lines] >= 0]
        return np.asarray(lines[self.by_line[(lines, *self.best_fit(candidate))] > FOUND_NATS])

    def claims_mhz(self, candidate: int) -> Floats:
        """Ascending frequencies at which this candidate accounts for what was measured."""
        temperature, scale = self.best_fit(candidate)
        lines = np.sort(self.lines.of[candidate])
        cells = self.cell[lines]
        log_snr = self.lines.log_intensity[lines, temperature] + self._stack.log_gain[cells]
        snr = np.exp(log_snr + LOG_SCALES[scale])
        lines = lines[(snr > 0.7) & (self._stack.z[cells] < 4 * snr + 3)]
        found = self.peak_cell[self.found(candidate)]
        found_mhz = self._stack.band_mhz[0] + self._stack.step_mhz * found
        return np.sort(np.concatenate([self.lines.frequency_mhz[lines], found_mhz]))

    def without(self, candidate: int, claims_mhz: Floats) -> Floats:
        """Its log ratio by scale, when claimed frequencies can speak only against it."""
        lines = self.lines.of[candidate]
        frequency_mhz = self.lines.frequency_mhz[lines]
        gap_mhz = np.abs(claims_mhz[nearest(claims_mhz, frequency_mhz)] - frequency_mhz)
        shared = lines[gap_mhz < _REACH * self.spread_mhz[lines]]
        favour = np.maximum(self.by_line[shared], 0).sum(axis=0)
        return over_temperatures(self.by_candidate[candidate] - favour)

    def _enter_all(self, lines: Ints, foreign: Foreign) -> None:
        lines = lines[self.lines.owner[lines].argsort(kind="stable")]
        for first in range(0, lines.size, _CHUNK):
            self._enter(lines[first : first + _CHUNK], foreign)

    def _enter(self, lines: Ints, foreign: Foreign) -> None:
        new = self._weigh(lines, foreign)
        change = new - self.by_line[lines]
        self.by_line[lines] = new
        owner = self.lines.owner[lines]
        owners = np.flatnonzero(np.bincount(owner))
        owns = (owners[:, None] == owner).astype(np.float32)
        self.by_candidate[owners] += (owns @ change.reshape(lines.size, -1)).reshape(-1, *_SHAPE)

    def _weigh(self, lines: Ints, foreign: Foreign) -> Floats:
        stack, cells = self._stack, self.cell[lines]
        log_intensity, in_place = self.lines.log_intensity[lines], self._in_place[lines]
        rows, factor = against_null(stack, cells, foreign)
        ratio = likelihood.given_line(rows[:, None], log_intensity + stack.log_gain[cells, None])
        ratio *= (in_place * factor)[:, None, None]
        displaced = 1 - MISSING - in_place
        log_gain = stack.log_gain[self._flanks[:, lines]].min(axis=0)
        unseen = likelihood.unseen_rows(stack.level[cells])
        hidden = likelihood.given_line(unseen[:, None], log_intensity + log_gain[:, None])
        hidden *= displaced[:, None, None]
        ratio += hidden
        # A foreign line may sit on top of the candidate's, whatever height that has.
        covered = np.maximum(1 - factor * likelihood.given_noise(rows), 0)
        ratio += (MISSING + in_place * covered)[:, None, None]
        self._add_peaks(ratio, lines, displaced, foreign)
        return np.log(ratio, out=ratio)

    def _add_peaks(self, ratio: Floats, lines: Ints, displaced: Floats, foreign: Foreign) -> None:
        stack, peaks = self._stack, self._stack.peaks
        self.peak_cell[lines] = -1
        if not peaks.cell.size:
            return
        frequency_mhz, spread_mhz = self.lines.frequency_mhz[lines], self.spread_mhz[lines]
        peak = nearest(peaks.frequency_mhz, frequency_mhz)
        sigmas = (peaks.frequency_mhz[peak] - frequency_mhz) / spread_mhz
        near = np.flatnonzero(np.abs(sigmas) < _REACH)
        if not near.size:
            return
        self.peak_cell[lines[near]] = cells = peaks.cell[peak[near]]
        self._rho[lines[near]] = foreign.chance(stack, cells)
        density = np.exp(-0.5 * sigmas[near] ** 2) / (math.sqrt(math.tau) * spread_mhz[near])
        chance = displaced[near] * density * foreign.match_mhz
        log_intensity = self.lines.log_intensity[lines[near]]
        ratio[near] += chance[:, None, None] * peak_ratio(stack, cells, log_intensity, foreign)


def against_null(stack: Stack, cells: Ints, foreign: Foreign) -> tuple[Ints, Floats]:
    """Each cell's row of the table, and the factor that turns P(z | line) into a ratio."""
    rows = likelihood.reading_rows(stack.z[cells], stack.level[cells])
    rho = foreign.chance(stack, cells)
    null = (1 - rho) * likelihood.given_noise(rows) + rho * likelihood.given_foreign(rows)
    return rows, ((1 - rho) / null).astype(np.float32)


def peak_ratio(
    stack: Stack, cells: Ints, log_intensity: Floats, foreign: Foreign, scales: slice = ALL_SCALES
) -> Floats:
    """What each peak is worth as a line, by column of `log_intensity` and by scale."""
    rows, factor = against_null(stack, cells, foreign)
    log_snr = log_intensity + stack.log_gain[cells, None]
    chance = likelihood.given_line(rows[:, None], log_snr, scales)
    excess = np.maximum(chance - likelihood.given_noise(rows)[:, None, None], 0)
    return excess * factor[:, None, None]


def over_temperatures(log_ratio: Floats) -> Floats:
    return log_sum(log_ratio, axis=-2)

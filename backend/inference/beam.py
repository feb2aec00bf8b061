"""A beam search over the ways of assigning a rotor's lines to the peaks seen.

Lines are taken from the strongest down. Each branch holds a Gaussian over the constants and a log
likelihood ratio for each scale, and splits into "it is this peak" (a Kalman update) and "it was
not seen". The sum over branches is the candidate's evidence; pruning can only lower it,
so a candidate is not excluded where branches with weight were cut off.
"""

import math
from dataclasses import dataclass, fields

import numpy as np

from chirpwise.backend.arrays import Floats, Ints
from chirpwise.backend.inference import likelihood
from chirpwise.backend.inference.foreign import BACKING_Z, PLAIN_Z, estimate_foreign
from chirpwise.backend.inference.ledger import peak_ratio
from chirpwise.backend.inference.likelihood import ALL_SCALES, LOG_SCALES, STEP
from chirpwise.backend.inference.linearised import Linearised
from chirpwise.backend.inference.stack import UNMEASURED, Stack

PEAK_ERROR = 0.2
"""One sigma of a peak's frequency, in line widths."""
_MISSING = 0.1
_DIPOLE_ERROR = ((0.27, -0.6), (0.46, 0.0), (0.27, 0.6))
"""Weights and shifts of the logarithm of an intensity, for the error of a computed dipole."""
_SPLIT_CHANCE, _SPLIT_MHZ = 0.2, 0.4
"""A quadrupolar nucleus may have split the lines, whose parts then lie about this far off."""
_QUANTILES = np.array([-1.47, -0.79, -0.37, 0, 0.37, 0.79, 1.47])
_LOG_GAINS = STEP * np.arange(-250, 150)
_REACH = 3.5
_MOST_PEAKS, _MOST_SCALES = 1500, 20
_FAINTEST = math.log(2)
"""A line expected below this signal-to-noise ratio everywhere is not worth branching on."""
_WIDEST = 3000
_HOPELESS_NATS = 14


@dataclass(frozen=True, eq=False)
class Branches:
    log_ratio: Floats
    """By branch and scale."""
    mean: Floats
    covariance: Floats
    split_mhz: Floats
    peak: Ints
    """By branch and line: the position of the assigned peak in `Beam.cells`, or -1."""

    def take(self, index: Ints) -> "Branches":
        return Branches(*(getattr(self, field.name)[index] for field in fields(self)))


class Beam:
    """What searches share about the data as they now stand, without the peaks that are `taken`."""

    def __init__(self, stack: Stack, taken: Ints, thorough: bool) -> None:
        self._stack, self._foreign = stack, estimate_foreign(stack, taken)
        peaks = stack.peaks
        free = np.flatnonzero(~np.isin(peaks.cell, taken))
        kept = np.sort(free[np.argsort(-stack.z[peaks.cell[free]], kind="stable")[:_MOST_PEAKS]])
        self.cells, self.frequency_mhz = peaks.cell[kept], peaks.frequency_mhz[kept]
        self.backing = stack.z[self.cells] > BACKING_Z
        plain = self.cells[stack.z[self.cells] >= PLAIN_Z]
        self.width = _WIDEST if thorough else int(np.clip(20 * plain.size, 200, _WIDEST))
        self.scales = slice(0, 0)
        """The scales at which the peaks could be a candidate's strongest lines."""
        if plain.size:
            log_height = np.log(stack.height(plain))
            low, high = LOG_SCALES.searchsorted((log_height.min() - 0.8, log_height.max() + 1.5))
            self.scales = slice(low, min(high, low + _MOST_SCALES))
        row = likelihood.unseen_rows(np.zeros(1, np.intp))
        hidden = [w * likelihood.given_line(row, _LOG_GAINS + by) for w, by in _DIPOLE_ERROR]
        self._hidden = _MISSING + (1 - _MISSING) * np.sum(hidden, axis=0)

    def nothing_seen(self, model: Linearised, error_mhz: float) -> Floats:
        """The log ratio, at every scale, of the branch that assigns no line."""
        deviation_mhz = np.hypot(np.linalg.norm(model.slope_mhz, axis=1), error_mhz)
        unseen = self._unseen(model.frequency_mhz, deviation_mhz, model.log_intensity, ALL_SCALES)
        return np.asarray(unseen.sum(axis=0, dtype=float))

    def search(self, model: Linearised, sharp_mhz: float) -> tuple[Branches, Floats]:
        """The surviving branches, the best first, and by scale the log ratio of those cut off."""
        lines, size = model.slope_mhz.shape
        scales = LOG_SCALES[self.scales].size
        roots = np.log([1 - _SPLIT_CHANCE, _SPLIT_CHANCE])
        count = 2 if self._stack.linewidth_mhz < _SPLIT_MHZ else 1
        branches = Branches(
            np.zeros((count, scales), np.float32) + (roots[:, None] if count == 2 else 0),
            np.zeros((count, size)),
            np.tile(np.eye(size), (count, 1, 1)),
            np.array([0, _SPLIT_MHZ])[:count],
            np.full((count, lines), -1, np.int16),
        )
        tallest = LOG_SCALES[self.scales][-1] + self._stack.deepest_log_gain
        visible = model.log_intensity[model.log_intensity + tallest > _FAINTEST]
        worth = self._worth(visible)
        cut = np.full(scales, 1e-30)
        for line in range(visible.size):
            branches = self._branch(branches, model, line, sharp_mhz, worth[:, line], cut)
        order = np.argsort(-branches.log_ratio.max(axis=1), kind="stable")
        return branches.take(order), np.log(cut)

    def _worth(self, log_intensity: Floats) -> Floats:
        """By peak, line and scale: the log ratio of a match, less the log density of its place."""
        ratios = [
            weight
            * peak_ratio(self._stack, self.cells, log_intensity + by, self._foreign, self.scales)
            for weight, by in _DIPOLE_ERROR
        ]
        width_mhz = (1 - _MISSING) * self._foreign.match_mhz / math.sqrt(math.tau)
        return np.asarray(np.log(np.maximum(np.sum(ratios, axis=0) * width_mhz, 1e-30)))

    def _branch(
        self,
        old: Branches,
        model: Linearised,
        line: int,
        sharp_mhz: float,
        worth: Floats,
        cut: Floats,
    ) -> Branches:
        """The branches after one more line. The ratios of those dropped are added to `cut`."""
        slope = model.slope_mhz[line]
        pull = old.covariance @ slope
        variance = pull @ slope + old.split_mhz**2 + (sharp_mhz**2 + model.error_mhz[line] ** 2)
        centre_mhz, deviation_mhz = model.frequency_mhz[line] + old.mean @ slope, np.sqrt(variance)
        log_intensity = model.log_intensity[line : line + 1]
        unseen = old.log_ratio + self._unseen(centre_mhz, deviation_mhz, log_intensity, self.scales)
        parent, peak = self._pairs(centre_mhz, deviation_mhz)
        if not parent.size:
            return Branches(unseen, old.mean, old.covariance, old.split_mhz, old.peak)
        gap_mhz = self.frequency_mhz[peak] - centre_mhz[parent]
        place = -0.5 * gap_mhz**2 / variance[parent] - np.log(deviation_mhz)[parent]
        bound = place + old.log_ratio.max(axis=1)[parent] + worth.max(axis=1)[peak]
        hopeful = _best(bound, 3 * self.width)
        parent, peak, gap_mhz = parent[hopeful], peak[hopeful], gap_mhz[hopeful]
        place = place[hopeful, None].astype(np.float32)
        # A line that blends into a peak which is already assigned is neither found nor missing.
        taken = (old.peak[parent, :line] == peak[:, None]).any(axis=1, keepdims=True)
        blend = np.minimum(place + math.log(self._foreign.match_mhz / math.sqrt(math.tau)), 0) - 0.2
        seen = old.log_ratio[parent] + np.where(taken, blend, worth[peak] + place)
        log_ratio = np.concatenate([unseen, seen])
        kept = np.sort(_best(log_ratio.max(axis=1), self.width))
        if kept.size == self.width:
            cut += np.exp(np.clip(np.delete(log_ratio, kept, axis=0), -60, 0)).sum(axis=0)
        first = int(kept.searchsorted(len(unseen)))
        child = kept[first:] - len(unseen)
        parent = parent[child]
        new = old.take(np.concatenate([kept[:first], parent]))
        gain = pull[parent] / variance[parent, None]
        new.log_ratio[:] = log_ratio[kept]
        new.mean[first:] += gain * gap_mhz[child, None]
        new.covariance[first:] -= gain[:, :, None] * pull[parent, None, :]
        new.peak[first:, line] = peak[child]
        return new

    def _pairs(self, centre_mhz: Floats, deviation_mhz: Floats) -> tuple[Ints, Ints]:
        """Every branch with every peak within its reach."""
        first = self.frequency_mhz.searchsorted(centre_mhz - _REACH * deviation_mhz)
        count = self.frequency_mhz.searchsorted(centre_mhz + _REACH * deviation_mhz) - first
        parent = np.repeat(np.arange(count.size), count)
        return parent, np.arange(parent.size) + (first + count - count.cumsum())[parent]

    def _unseen(
        self, centre_mhz: Floats, deviation_mhz: Floats, log_intensity: Floats, scales: slice
    ) -> Floats:
        """The log chance of no peak, over the places where the line may be and their depths."""
        stack = self._stack
        places_mhz = centre_mhz + _QUANTILES[:, None] * deviation_mhz
        inside = (places_mhz >= stack.band_mhz[0]) & (places_mhz <= stack.band_mhz[1])
        log_gain = np.where(inside, stack.log_gain[stack.cells(places_mhz)], UNMEASURED)
        position = ((log_gain + log_intensity - _LOG_GAINS[0]) / STEP + 0.5).astype(np.intp)
        hidden = self._hidden[:, scales].take(position, axis=0, mode="clip")
        return np.asarray(np.log(hidden.sum(axis=0) / np.float32(_QUANTILES.size)))


def _best(score: Floats, most: int) -> Ints:
    kept = np.flatnonzero(score > score.max(initial=-np.inf) - _HOPELESS_NATS)
    return kept if kept.size <= most else kept[np.argpartition(-score[kept], most)[:most]]

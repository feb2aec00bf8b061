"""The window, width and dwell that promise the most information per unit of instrument time.

A look that brings a line to the signal-to-noise ratio m is worth `1 - exp(-D(m) / D₀)` of all that
the line can tell, where D is the divergence between its Rician and noise. A target's gain is that
worth, averaged over the believed scale, after the visit less before it. Gains add over a window,
so running sums give every window at once. Near the verdict they level off at what is still needed,
so that the last visit is no longer than it has to be.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass, fields, replace
from functools import cache

import numpy as np

from chirpwise.backend.arrays import Band, Floats, Ints
from chirpwise.backend.inference.likelihood import LOG_SCALES, STEP
from chirpwise.backend.spectrometer import Request

_LOG_REACH = STEP * np.arange(-160, 150)
"""The logarithm of the signal-to-noise ratio that a target would have at a scale of 1."""
_DWELL_STEPS = 3
"""Between the dwells that are tried, in steps of `_LOG_REACH`: a factor of 1.8 in shots."""
_INCOHERENCE = 1.4
"""Depths d and e stack like one visit of (d^p + e^p)^(1/p), with this p."""


@cache
def _worth(line_nats: float) -> Floats:
    nodes, weights = np.polynomial.hermite_e.hermegauss(7)
    log_snr = LOG_SCALES[:, None, None] + _LOG_REACH[:, None] + 0.35 * nodes
    power = np.exp(2 * np.clip(log_snr, -4, 4))
    worth = -np.expm1(-(power**2) / (8 + 2 * power) / line_nats) @ (weights / weights.sum())
    return np.where(worth > 1e-5, worth, 0).astype(np.float32)


_ADDED = np.arange(-_LOG_REACH.size, _LOG_REACH.size)
_LIFT = (
    np.logaddexp(0, 2 * _INCOHERENCE * STEP * _ADDED) / (2 * _INCOHERENCE * STEP) + 0.3
).astype(np.intp)
"""By how many steps a visit deepens a target, by its own depth less the target's."""


@dataclass(frozen=True, eq=False)
class Targets:
    """Places worth measuring, by ascending frequency."""

    frequency_mhz: Floats
    row: Ints
    """Of `belief`."""
    log_intensity: Floats
    weight: Floats
    extent_mhz: Floats
    """The stretch that each stands for, where a line's frequency is uncertain."""
    belief: Floats
    """For each hypothesis, how much each scale matters."""

    def take(self, index: Ints) -> "Targets":
        columns = (field.name for field in fields(self) if field.name != "belief")
        return replace(self, **{name: getattr(self, name)[index] for name in columns})

    @staticmethod
    def join(parts: Sequence["Targets"]) -> "Targets":
        """Their rows must already count on from part to part."""
        columns = ([getattr(part, field.name) for part in parts] for field in fields(Targets))
        joined = Targets(*map(np.concatenate, columns))
        return joined.take(joined.frequency_mhz.argsort(kind="stable"))


@dataclass(frozen=True)
class Costs:
    band_mhz: Band
    widths_mhz: tuple[float, ...]
    """The widest first."""
    margin_mhz: float
    """How far inside a window a line must be."""
    retune_shots: float
    shots_left: int

    def window(self, centre_mhz: float, width_mhz: float, shots: float) -> Request:
        low, high = self.band_mhz
        start = max(min(centre_mhz - width_mhz / 2, high - width_mhz), low)
        capped = min(round(shots), self.shots_left) if self.shots_left > 0 else round(shots)
        return Request(float(start), float(min(start + width_mhz, high)), max(capped, 1))


class Outlook:
    """What more measuring would bring, given how deep each target has been seen.

    `line_nats` is D₀: about as much as is wanted from any one line.
    """

    def __init__(
        self, targets: Targets, log_gain: Floats, log_noise: Floats, costs: Costs, line_nats: float
    ) -> None:
        self._targets, self._costs, self._line_nats = targets, costs, line_nats
        self._worth = (targets.belief.astype(np.float32) @ _worth(line_nats)).ravel()
        self._now = _position(targets.log_intensity + log_gain)
        self._one_shot = _position(targets.log_intensity - log_noise)
        self._first = targets.row * _LOG_REACH.size
        self._deepest = float(log_gain.max(initial=0))
        self._most = max(costs.shots_left, 1) * costs.widths_mhz[0] / costs.widths_mhz[-1]

    def left(self) -> Floats:
        """By hypothesis, the most that the remaining budget could bring."""
        gain = self._gains(np.array([round(math.log(self._most) / (2 * STEP))]))[0]
        return np.asarray(np.bincount(self._targets.row, gain, len(self._targets.belief)), float)

    def choose(self, enough_nats: float) -> tuple[Request, Floats, Floats] | None:
        """The best visit; and the centres of its rivals, with the nats that as much time gives."""
        costs, frequency_mhz = self._costs, self._targets.frequency_mhz
        if not frequency_mhz.size:
            return None
        steps = self._dwells()
        depths = np.exp(2 * STEP * steps)
        running = np.zeros((steps.size, frequency_mhz.size + 1), np.float32)
        gains, extent_mhz = self._gains(steps), self._targets.extent_mhz
        np.cumsum(gains, axis=1, out=running[:, 1:])
        best, best_rate = None, 0.0
        for width_mhz in costs.widths_mhz:
            if width_mhz < min(costs.widths_mhz[0], extent_mhz.max()):
                np.cumsum(gains * (extent_mhz <= width_mhz), axis=1, out=running[:, 1:])
            stops = frequency_mhz.searchsorted(frequency_mhz + self._usable(width_mhz), "right")
            shots = np.maximum(depths * (width_mhz / costs.widths_mhz[0]), 1)
            rate = running.take(stops, axis=1)
            rate -= running[:, :-1]
            if enough_nats < math.inf:
                rate /= 1 + rate * np.float32(self._line_nats / enough_nats)
            rate /= (shots + max(costs.retune_shots, 1)).astype(np.float32)[:, None]
            rate[1:][shots[:-1] >= max(costs.shots_left, 1)] = 0
            dwell, start = divmod(int(rate.argmax()), frequency_mhz.size)
            if rate[dwell, start] > best_rate:
                best_rate, rates = float(rate[dwell, start]), rate
                centre_mhz = (frequency_mhz + frequency_mhz[stops - 1]) / 2
                best = costs.window(centre_mhz[start], width_mhz, shots[dwell])
        if best is None:
            return None
        return (
            best,
            centre_mhz,
            rates.max(axis=0) * (best.shots + costs.retune_shots) * self._line_nats,
        )

    def _usable(self, width_mhz: float) -> float:
        return max(0.98 * width_mhz - 2 * self._costs.margin_mhz, 0)

    def _dwells(self) -> Ints:
        """Depths in steps, from a fraction of a retune up to well past the deepest look so far."""
        retune = 0.5 * math.log(max(self._costs.retune_shots, 1))
        lowest = max(retune - 0.3, self._deepest - 2.7, 0)
        highest = min(max(self._deepest, retune + 1.5) + 1.5, 0.5 * math.log(self._most) + 0.3)
        lowest = min(lowest, highest - 0.3)
        first, last = (int(end / (STEP * _DWELL_STEPS)) for end in (lowest, highest))
        return _DWELL_STEPS * np.arange(max(first, 0), last + 1)

    def _gains(self, steps: Ints) -> Floats:
        ahead = steps[:, None] + (self._one_shot - self._now + _LOG_REACH.size)
        after = _LIFT.take(ahead, mode="clip")
        after += self._now
        np.minimum(after, _LOG_REACH.size - 1, out=after)
        after += self._first
        gains = self._worth.take(after)
        gains -= self._worth.take(self._first + self._now)
        gains *= self._targets.weight
        return np.asarray(gains)


def _position(log_reach: Floats) -> Ints:
    position = (log_reach - _LOG_REACH[0]) / STEP + 0.5
    return np.asarray(np.minimum(np.maximum(position, 0), _LOG_REACH.size - 1).astype(np.intp))

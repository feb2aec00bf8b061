"""The candidates' lines as the instrument would see them: blends merged, the hopeless left out."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from chirpwise.backend.arrays import Bools, Floats, Ints, nearest
from chirpwise.backend.spectroscopy.candidate import MOST_JUDGED, WEAKEST_JUDGED, Candidate
from chirpwise.backend.spectroscopy.lines import Lines

TEMPERATURE_FACTORS = np.array([1.0, 0.5, 2.0])
LOG_TEMPERATURE_PRIOR = np.log([0.7, 0.15, 0.15])
"""Each candidate may be colder or warmer than assumed."""

_LINES_PER_FEATURE = 3
"""How many lines are read for each feature that is kept, since blends merge."""
_HOPELESS = 20.0
"""A lower level this many kT above the lowest is empty."""
_VAGUEST_MHZ = 25.0
_LINES_IN_ALL, _LINES_EACH = 200_000, (40, MOST_JUDGED // _LINES_PER_FEATURE)
_ERROR_RADIUS = 2.0
_NEIGHBOURS = 40


@dataclass(frozen=True, eq=False)
class Features:
    """One candidate's separate observations, the strongest first."""

    index: Ints
    """Of each one's strongest line, in the `Lines` that they came from."""
    frequency_mhz: Floats
    uncertainty_mhz: Floats
    intensity: Floats
    energy_kt: Floats


class LineList:
    """The features of all candidates, by ascending frequency."""

    def __init__(self, features: Sequence[Features]) -> None:
        self.features = features
        sizes = [each.index.size for each in features]
        frequency_mhz = np.concatenate([each.frequency_mhz for each in features])
        order = frequency_mhz.argsort(kind="stable")
        self.frequency_mhz = frequency_mhz[order]
        self.uncertainty_mhz = np.concatenate([each.uncertainty_mhz for each in features])[order]
        self.owner = np.repeat(np.arange(len(sizes)), sizes)[order]
        self.rank = np.concatenate([np.arange(size) for size in sizes])[order]
        self.log_intensity = np.concatenate([_log_intensity(each) for each in features])[order]
        """Relative to the candidate's strongest, with a column for each temperature."""
        self.of: list[Ints] = np.split(order.argsort(), np.cumsum(sizes)[:-1])
        """Each candidate's positions in this list, the strongest first."""

    def __len__(self) -> int:
        return self.frequency_mhz.size

    def alike(self, lines: Ints, candidate: int, linewidth_mhz: float) -> Bools:
        """Which of `lines` the candidate has too, so nearly that measuring cannot split them."""
        own = np.sort(self.of[candidate])
        if not own.size:
            return np.zeros(lines.size, bool)
        other = own[nearest(self.frequency_mhz[own], self.frequency_mhz[lines])]
        reach_mhz = 0.6 * linewidth_mhz + self.uncertainty_mhz[lines] + self.uncertainty_mhz[other]
        close = np.abs(self.frequency_mhz[other] - self.frequency_mhz[lines]) < reach_mhz
        return np.asarray(
            close & (np.abs(self.log_intensity[other, 0] - self.log_intensity[lines, 0]) < 0.8)
        )


def lines_each(candidates: int) -> int:
    """How many of its strongest features each candidate is judged on."""
    return int(np.clip(_LINES_IN_ALL // candidates, *_LINES_EACH))


def features_of(
    candidate: Candidate, lines: Lines, temperature_k: float, linewidth_mhz: float, most: int
) -> Features:
    energy_kt: Floats = np.zeros(len(lines))
    if candidate.catalog is None:
        energy_kt = lines.lower_energy_k / temperature_k
    elif candidate.catalog.temperature_k is not None:
        lowest_k = candidate.catalog.lines.lower_energy_k.min()
        energy_kt = (lines.lower_energy_k - lowest_k) / temperature_k
    usable = (energy_kt < _HOPELESS) & (lines.uncertainty_mhz < _VAGUEST_MHZ)
    intensity = np.where(usable, lines.intensity, 0)
    index = np.flatnonzero(intensity > WEAKEST_JUDGED * intensity.max(initial=0))
    index = np.sort(
        index[np.argsort(-intensity[index], kind="stable")[: _LINES_PER_FEATURE * most]]
    )
    uncertainty_mhz = lines.uncertainty_mhz[index]
    stands, frequency_mhz, total = _merge(
        lines.frequency_mhz[index], intensity[index], uncertainty_mhz, linewidth_mhz
    )
    kept = np.flatnonzero(stands)
    kept = kept[np.argsort(-total[kept], kind="stable")[:most]]
    return Features(
        index[kept], frequency_mhz[kept], uncertainty_mhz[kept], total[kept], energy_kt[index[kept]]
    )


def _merge(
    frequency_mhz: Floats, intensity: Floats, uncertainty_mhz: Floats, linewidth_mhz: float
) -> tuple[Bools, Floats, Floats]:
    """Lines that one peak could pass for are one observation, which the strongest stands for.

    It gains its neighbours' intensities, as far as they overlap it, and moves to their centroid.
    """
    stands = np.ones(frequency_mhz.size, bool)
    total, moment = intensity.copy(), np.zeros(frequency_mhz.size)
    radius_mhz = 1.5 * linewidth_mhz + _ERROR_RADIUS * uncertainty_mhz
    for apart in range(1, _NEIGHBOURS):
        gap_mhz = frequency_mhz[apart:] - frequency_mhz[:-apart]
        low = np.flatnonzero(gap_mhz < np.maximum(radius_mhz[apart:], radius_mhz[:-apart]))
        if not low.size:
            break
        high, gap_mhz = low + apart, gap_mhz[low]
        stands[np.where(intensity[low] >= intensity[high], high, low)] = False
        overlap = 1 / (1 + (2 * gap_mhz / linewidth_mhz) ** 2)
        for own, other, sign in ((low, high, 1), (high, low, -1)):
            total[own] += overlap * intensity[other]
            moment[own] += overlap * intensity[other] * sign * gap_mhz
    return stands, frequency_mhz + moment / total, total


def _log_intensity(features: Features) -> Floats:
    boltzmann = np.outer(features.energy_kt, 1 - 1 / TEMPERATURE_FACTORS)
    log_intensity = np.log(features.intensity)[:, None] + boltzmann
    return np.asarray(log_intensity - log_intensity.max(axis=0, initial=-np.inf), np.float32)

"""A rotor's spectrum: how far in J to go, and each line's intensity at a temperature."""

import math
from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from chirpwise.backend.arrays import Band, Floats, Ints
from chirpwise.backend.errors import InputError
from chirpwise.backend.spectroscopy.levels import Hamiltonian, Levels, locate
from chirpwise.backend.spectroscopy.lines import Lines
from chirpwise.backend.spectroscopy.strengths import line_strengths, pairs
from chirpwise.backend.spectroscopy.units import MHZ_PER_KELVIN

MAX_J = 400
MAX_LINEAR_J = 5_000
MAX_PREDICTED = 200_000
"""Of more lines than this in a band, the strongest are kept."""
WEAKEST = 1e-7
"""Lines weaker than this share of the band's strongest are left out."""
_INTENSITY = 4.16231e-5
"""8π³/3hc, for intensities in nm² MHz from MHz and debye."""
_LEAST_DEPTH = 5.0
"""A model must hold up to levels this many kT above the ground state."""
_HOPELESS_DEPTH = 30.0
_SLAB = 2_000_000
"""The most eigenvector elements held at once."""


@dataclass(frozen=True, eq=False)
class Transitions:
    """A rotor's lines, unsplit by hyperfine structure, and how they move with its constants."""

    lines: Lines
    level_gradient: Floats
    """n × 2 × 8: the derivatives of the upper and of the lower level's energy."""
    axis: Ints
    """The dipole component that drives each line: 0, 1, 2 for a, b, c."""

    @property
    def gradient(self) -> Floats:
        """n × 8: d frequency / d(A, B, C, ΔJ, ΔJK, ΔK, δJ, δK)."""
        return self.level_gradient[:, 0] - self.level_gradient[:, 1]


class _Found(NamedTuple):
    """Unsorted lines, whose intensities still lack the partition function."""

    frequency_mhz: Floats
    intensity: Floats
    lower_mhz: Floats
    quanta: Ints
    level_gradient: Floats
    axis: Ints


@dataclass(frozen=True)
class Prediction:
    """One request for a spectrum. A linear rotor has A = 0, and its quanta are J alone."""

    hamiltonian: Hamiltonian
    dipole_debye: Floats
    spin_weights: Floats
    band_mhz: Band
    temperature_k: float
    weakest: float
    most: int
    j_limit: int | None

    def transitions(self) -> Transitions:
        linear = not self.hamiltonian.constants_mhz[0]
        found, partition = self._linear() if linear else self._top()
        keep = np.argsort(found.frequency_mhz, kind="stable")
        lines = Lines(
            found.frequency_mhz[keep],
            found.intensity[keep] / partition,
            np.zeros(len(keep)),
            found.lower_mhz[keep] / MHZ_PER_KELVIN,
            found.quanta[keep].astype(np.int32),
        )
        return Transitions(lines, found.level_gradient[keep], found.axis[keep])

    @property
    def _kt_mhz(self) -> float:
        return self.temperature_k * MHZ_PER_KELVIN

    @property
    def _ceiling_mhz(self) -> float:
        """Levels above this are too empty to matter, beside the first R branch in the band."""
        a, b, c = self.hamiltonian.constants_mhz[:3]
        isomer = a + b if np.ptp(self.spin_weights) else 0
        entry = min(b * (self.band_mhz[0] / (b + c) + 1) ** 2, _HOPELESS_DEPTH * self._kt_mhz)
        return float(isomer + entry + self._kt_mhz * max(2 - math.log(self.weakest), 9))

    @property
    def _needed_j(self) -> float:
        return needed_j(self.hamiltonian.constants_mhz[2], self.temperature_k)

    def _top_j(self, most: int) -> tuple[int, bool]:
        """The highest J to solve, and whether that includes every level below the ceiling."""
        c, delta_j = self.hamiltonian.constants_mhz[[2, 3]]
        wanted = int(math.sqrt(self._ceiling_mhz / c)) + 2
        turning = math.sqrt(c / (2 * delta_j)) if delta_j > 0 else math.inf
        if self.j_limit is not None and not 1 <= self.j_limit <= most:
            raise InputError(f"The J limit must be from 1 to {most}, not {self.j_limit}.")
        if self.j_limit is None:
            check_j(c, self.temperature_k, most)
        if self._needed_j > turning:
            raise _too_distorted()
        top = int(min(wanted, max(turning, 1), self.j_limit or most))
        return top, top == wanted

    def _intensity(self, frequency: Floats, lower: Floats, strength: Floats) -> Floats:
        emptier = -np.expm1(-frequency / self._kt_mhz)
        population: Floats = np.exp(-lower / self._kt_mhz) * emptier
        return _INTENSITY * frequency * strength * population

    def _pruned(self, found: _Found) -> _Found:
        keep = self._strongest(found.frequency_mhz, found.intensity)
        return _Found._make(column[keep] for column in found)

    def _strongest(self, frequency_mhz: Floats, intensity: Floats) -> Ints:
        return strongest(frequency_mhz, intensity, self.band_mhz, self.weakest, self.most)

    def _linear(self) -> tuple[_Found, float]:
        top, whole = self._top_j(MAX_LINEAR_J)
        j = np.arange(top + 1)
        energy, gradient = solve(self.hamiltonian, j[:, None])
        frequency = np.maximum(np.diff(energy), 0)
        intensity = self._intensity(frequency, energy[:-1], j[1:] * self.dipole_debye[0] ** 2)
        ends = np.stack([j[1:], j[:-1]], axis=1)
        partition = (2 * j + 1) @ np.exp(-energy / self._kt_mhz)
        classical = 0 if whole else self._kt_mhz / self.hamiltonian.constants_mhz[1]
        found = _Found(frequency, intensity, energy[:-1], ends, gradient[ends], np.zeros(top, int))
        return self._pruned(found), max(partition, classical)

    def _top(self) -> tuple[_Found, float]:
        """Work up in J. Once there are `most` lines, weaker ones need not be sought."""
        top, whole = self._top_j(MAX_J)
        slabs, ceiling_mhz = _slabs(top), self._ceiling_mhz
        found, partition = self._slab(*next(slabs), top, ceiling_mhz)
        for first, last in slabs:
            if len(found.intensity) == self.most:
                less = replace(self, weakest=found.intensity.min() / found.intensity.max())
                top, whole = min(top, less._top_j(MAX_J)[0]), False
                ceiling_mhz = less._ceiling_mhz
            if first > top:
                break
            more, share = self._slab(first, min(last, top), top, ceiling_mhz)
            found = self._pruned(_Found._make(map(np.concatenate, zip(found, more, strict=True))))
            partition += share
        product = self.hamiltonian.constants_mhz[:3].prod()
        classical = 0 if whole else math.sqrt(math.pi * self._kt_mhz**3 / product)
        return found, max(partition, classical)

    def _slab(self, first: int, last: int, top: int, ceiling_mhz: float) -> tuple[_Found, float]:
        """The lines that rise from these J, and their levels' share of the partition function."""
        blocks = np.arange(4 * max(first - 1, 0), 4 * min(last + 1, top) + 4)
        top_k = self.hamiltonian.top_k(blocks // 4, ceiling_mhz + self.band_mhz[1])
        levels = Levels(self.hamiltonian, blocks, top_k)
        self._drop_collapsed(levels)
        own = (levels.j >= first) & (levels.j <= last)
        energy = np.where(own[:, None], levels.energy_mhz, np.inf)
        population: Floats = np.exp(-energy / self._kt_mhz) * (2 * levels.j + 1)[:, None]
        weights = self._weights(levels, population if (first, last) == (0, top) else None)
        lower = np.flatnonzero((energy < ceiling_mhz) & (weights > 0))
        return self._lines_from(levels, lower, weights.ravel()), (weights * population).sum()

    def _drop_collapsed(self, levels: Levels) -> None:
        """Where distortion halves a block's lowest energy, the quartic series means nothing."""
        rigid = self.hamiltonian.constants_mhz[1:3].min() * levels.j * (levels.j + 1)
        collapsed = levels.energy_mhz.min(axis=1) < rigid / 2
        if (levels.j[collapsed] < self._needed_j).any():
            raise _too_distorted()
        levels.energy_mhz[collapsed] = np.inf

    def _weights(self, levels: Levels, population: Floats | None) -> Floats:
        """Each level's spin weight, scaled to a mean of 1.

        Cooling does not turn one spin isomer into another, so each keeps its warm share of the
        `population`. A sample too warm for all its levels to be at hand has that share anyway.
        """
        ka = levels.k.astype(int)
        kc = (levels.j + levels.minus)[:, None] - ka
        kind = ka % 3 if len(self.spin_weights) == 3 else 2 * (ka & 1) + (kc & 1)
        nominal = self.spin_weights / self.spin_weights.mean()
        weights: Floats = nominal[kind]
        if population is not None and np.ptp(nominal):
            for weight in set(nominal):
                isomer = nominal[kind] == weight
                warm_share = np.mean(nominal == weight)
                weights[isomer] *= (
                    warm_share * population.sum() / (population[isomer].sum() + 1e-200)
                )
        return weights

    def _lines_from(self, levels: Levels, lower: Ints, weights: Floats) -> _Found:
        upper, lower, axis = pairs(levels, lower, np.flatnonzero(self.dipole_debye), self.band_mhz)
        energy = levels.energy_mhz.ravel()
        frequency = np.maximum(energy[upper] - energy[lower], 0)
        strength = line_strengths(levels, upper, lower) * self.dipole_debye[axis] ** 2
        intensity = self._intensity(frequency, energy[lower], strength * weights[lower])
        keep = self._strongest(frequency, intensity)
        used, ends = np.unique(np.stack([upper[keep], lower[keep]], axis=1), return_inverse=True)
        row, place = np.divmod(used, levels.k.shape[1])
        quanta = levels.quanta(row, place)[ends].reshape(-1, 6)
        gradient = levels.gradient(row, place)[ends].reshape(-1, 2, 8)
        return _Found(
            frequency[keep], intensity[keep], energy[lower[keep]], quanta, gradient, axis[keep]
        )


def needed_j(c_mhz: float, temperature_k: float) -> float:
    return math.sqrt(_LEAST_DEPTH * temperature_k * MHZ_PER_KELVIN / c_mhz)


def check_j(c_mhz: float, temperature_k: float, most: int) -> None:
    if (needed := needed_j(c_mhz, temperature_k)) > most:
        raise InputError(
            f"At {temperature_k:g} K, C = {c_mhz:g} MHz needs J up to {needed:,.0f}, over the "
            f"limit of {most:,}. Check that the constants are in MHz, or lower the temperature."
        )


def strongest(
    frequency_mhz: Floats, intensity: Floats, band_mhz: Band, weakest: float, most: int
) -> Ints:
    """The ascending indices of up to `most` lines, down to `weakest` times the band's strongest."""
    intensity = intensity * ((frequency_mhz >= band_mhz[0]) & (frequency_mhz <= band_mhz[1]))
    keep = np.flatnonzero(intensity > weakest * intensity.max(initial=0))
    if len(keep) <= most:
        return keep
    return np.sort(keep[np.argpartition(intensity[keep], -most)[-most:]])


def solve(hamiltonian: Hamiltonian, quanta: Ints) -> tuple[Floats, Floats]:
    """The energies of just these levels, and their gradients."""
    gradient = np.zeros((len(quanta), 8))
    if not hamiltonian.constants_mhz[0] or not len(quanta):
        x = quanta[:, 0] * (quanta[:, 0] + 1.0)
        gradient[:, 1], gradient[:, 3] = x, -x * x
        return gradient @ hamiltonian.constants_mhz, gradient
    energy = np.empty(len(quanta))
    block, place = locate(quanta)
    for first, last in _slabs(quanta[:, 0].max()):
        chosen = np.flatnonzero((quanta[:, 0] >= first) & (quanta[:, 0] <= last))
        if len(chosen):
            blocks, row = np.unique(block[chosen], return_inverse=True)
            top_k = hamiltonian.top_k(blocks // 4, math.inf)
            np.maximum.at(top_k, row, quanta[chosen, 1])
            levels = Levels(hamiltonian, blocks, top_k)
            energy[chosen] = levels.energy_mhz[row, place[chosen]]
            gradient[chosen] = levels.gradient(row, place[chosen])
    return energy, gradient


def _slabs(top: int) -> Iterator[tuple[int, int]]:
    """Ranges of J whose eigenvectors, about J² elements for each J, fit in memory together."""
    first = 0
    while first <= top:
        last = min(max(int((first**3 + _SLAB) ** (1 / 3)), first), top)
        yield first, last
        first = last + 1


def _too_distorted() -> InputError:
    return InputError(
        "The distortion constants outweigh the rotational constants in populated levels. "
        "Check that they are in MHz, not kHz."
    )

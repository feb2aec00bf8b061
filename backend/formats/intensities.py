"""What a catalog's intensities are, judged from the numbers, because the file does not say.

By convention they are nm² MHz at 300 K. But SPCAT writes them at whatever temperature it was
given, and a CDMS search can put Einstein A coefficients in the same column. The lines
J ← J−1 with K = 0 tell these apart, since their strength per upper state is known: J/(2J+1).
An asymmetric top is better compared with the rigid rotor that its own levels give.
"""

import math
from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from chirpwise.backend.arrays import Floats, Ints
from chirpwise.backend.errors import InputError
from chirpwise.backend.formats.cards import Cards
from chirpwise.backend.spectroscopy.levels import Hamiltonian
from chirpwise.backend.spectroscopy.prediction import solve
from chirpwise.backend.spectroscopy.rotor import Rotor
from chirpwise.backend.spectroscopy.units import MHZ_PER_KELVIN

CONVENTIONAL_K = 300.0
_TEMPERATURES_K = np.geomspace(0.2, 2000, 4000)
_PLAIN_MISFIT = 0.15
"""In decades. Asymmetry and centrifugal distortion bend the ladder by less than this."""
_EXACT_MISFIT = 0.02
_CLEARLY_BETTER = 4.0
_RUNGS = 40
_HIGHEST_J = 25
_COMPARED = 100
_DECADES = 3.0
"""A line weaker than this may have lost hyperfine components to the catalog's cut-off."""
_LEAST_LINES = 3
"""Beyond the one that sets the scale of each group."""
_ROUNDS = 6
_LEAST_C_MHZ = 10.0
_RIGID = 0.01
"""The levels of a top must fit a rigid rotor to this share of their range."""


class _Known(NamedTuple):
    """Lines whose strength per upper state is known, up to a factor for each group."""

    cards: Cards
    log_strength: Floats
    group: Ints

    def misfit(self, log_factor: Floats) -> Floats:
        """In decades, if the intensities were the strengths times this."""
        rest = self.cards.log_intensity - self.log_strength - log_factor
        spreads = [np.ptp(rest[..., self.group == each], axis=-1) for each in set(self.group)]
        return np.asarray(np.max(spreads, axis=0))


def with_temperature(cards: Cards, *, searched: bool) -> tuple[Cards, float | None]:
    """The cards with true intensities, and their temperature: 300 K unless it plainly is not.

    It is None if the lines cannot show it.
    """
    for known in filter(None, (compare(cards) for compare in (_top, _ladder))):
        usual = float(known.misfit(_log_thermal(known.cards, CONVENTIONAL_K)))
        as_einstein_a = known.misfit(3 * np.log10(known.cards.frequency_mhz))
        if searched and as_einstein_a * _CLEARLY_BETTER < usual:
            return _from_einstein_a(cards, known.cards), CONVENTIONAL_K
        if temperature_k := _temperature(known, usual):
            return cards, temperature_k
    return cards, None


def search_temperature(species: Sequence[Cards]) -> float | None:
    """A search has one temperature. It is None unless its two fullest species agree on it."""
    fullest = sorted(species, key=lambda cards: len(cards.tag))[-2:]
    (first, one_k), (second, other_k) = (with_temperature(own, searched=True) for own in fullest)
    converted = first is not fullest[0] or second is not fullest[1]
    agree = one_k and other_k and math.isclose(one_k, other_k, rel_tol=0.05)
    return other_k if agree and not converted else None


def _temperature(known: _Known, usual: float) -> float | None:
    """`usual` is the misfit at 300 K."""
    if usual > _EXACT_MISFIT:
        misfits = known.misfit(_log_thermal(known.cards, _TEMPERATURES_K[:, None]))
        least = misfits.min()
        plain = least < _PLAIN_MISFIT < usual and least * _CLEARLY_BETTER < usual
        if plain or (least * 10 < usual and len(known.group) >= 2 * _LEAST_LINES):
            return float(f"{_TEMPERATURES_K[misfits.argmin()]:.3g}")
    return CONVENTIONAL_K if usual < _PLAIN_MISFIT else None


def _top(cards: Cards) -> _Known | None:
    """An asymmetric top's strong lines, in a group for each dipole component and spin weight."""
    cards = _unsplit(cards)
    if len(cards.tag) <= _LEAST_LINES:
        return None
    rotor = _rotor(cards, -0.9) or _rotor(cards, 0.3)
    if rotor is None:
        return None
    band_mhz = (0.0, 1.1 * float(cards.frequency_mhz.max()))
    quanta = np.hstack([cards.upper, cards.lower])
    model = rotor.transitions(band_mhz, CONVENTIONAL_K, j_limit=int(quanta.max())).lines
    per_state = np.log10(model.intensity / (2 * model.quanta[:, 0] + 1))
    per_state -= _log_population(model.frequency_mhz, model.lower_energy_k, CONVENTIONAL_K)
    predicted = dict(zip(map(tuple, model.quanta.tolist()), per_state, strict=True))
    strength = np.array([predicted.get(tuple(row), -np.inf) for row in quanta.tolist()])
    strong = strength > strength.max() - 2  # Weak lines depend much on the asymmetry.
    group = quanta[strong][:, [1, 2, 4, 5]] % 2 @ [1, 2, 4, 8]
    if len(group) - len(set(group)) < _LEAST_LINES:
        return None
    return _Known(cards.take(strong), strength[strong], group)


def _unsplit(cards: Cards) -> Cards:
    """Some of the lowest vibration's lines, each as the sum of its hyperfine components."""
    low = cards.labelled & (cards.quanta_format // 100 % 5 == 3)
    if cards.upper.shape[1] < 3:
        return cards.take(np.zeros_like(low))
    for j, ka, kc in (cards.upper.T[:3], cards.lower.T[:3]):
        low &= (j <= _HIGHEST_J) & (ka >= 0) & (kc >= 0) & (ka <= j) & np.isin(ka + kc - j, (0, 1))
    if low.any() and cards.upper.shape[1] > 3 and cards.quanta_format[0] > 1000:
        state = cards.lower[low, 3][cards.lower_energy_k[low].argmin()]  # The fourth number.
        low &= (cards.upper[:, 3] == state) & (cards.lower[:, 3] == state)
    cards = cards.take(low)
    quanta = np.hstack([cards.upper[:, :3], cards.lower[:, :3]])
    ascending = quanta @ (_HIGHEST_J + 2) ** np.arange(5, -1, -1)
    _, first, line = np.unique(ascending, return_index=True, return_inverse=True)
    lines = replace(
        cards.take(first),
        log_intensity=np.log10(np.bincount(line, 10**cards.log_intensity) + 1e-300),
        upper_degeneracy=2.0 * quanta[first, 0] + 1,
        upper=quanta[first, :3],
        lower=quanta[first, 3:],
    )
    whole = np.flatnonzero(lines.log_intensity > lines.log_intensity.max(initial=-99) - _DECADES)
    return lines.take(whole[:: len(whole) // _COMPARED + 1])


def _rotor(cards: Cards, kappa: float) -> Rotor | None:
    """The rigid rotor whose levels these are, but for a common offset, if there is one.

    An energy is A, B and C times its gradient, which depends only on Ray's asymmetry κ. So each
    round of the fit, which starts from `kappa`, is linear.
    """
    lower_mhz = cards.lower_energy_k * MHZ_PER_KELVIN
    energy_mhz = np.concatenate([lower_mhz + cards.frequency_mhz, lower_mhz])
    levels = np.vstack([cards.upper, cards.lower])
    for _ in range(_ROUNDS):
        gradient = solve(Hamiltonian(np.r_[3, 2 + kappa, 1, np.zeros(5)]), levels)[1]
        terms = np.column_stack([gradient[:, :3], np.ones(len(levels))])
        fit, _, rank, _ = np.linalg.lstsq(terms, energy_mhz)
        a, b, c, _ = fit
        if rank < 4 or a == c:
            return None
        kappa, last = np.clip((2 * b - a - c) / (a - c), -0.9999, 0.9999), kappa
        if abs(kappa - last) < 1e-4:
            break
    rigid = np.abs(terms @ fit - energy_mhz).max() < _RIGID * np.ptp(energy_mhz)
    return Rotor(a, b, c, (1, 1, 1)) if rigid and a >= b >= c > _LEAST_C_MHZ else None


def _ladder(cards: Cards) -> _Known | None:
    """For each J, the K = 0 line of the lowest vibration that is strongest per upper state."""
    j = cards.upper[:, 0]
    chosen = cards.labelled & (j == cards.lower[:, 0] + 1) & (j > 0) & (cards.upper_degeneracy > 0)
    if cards.upper.shape[1] > 1:
        no_k = cards.quanta_format // 100 % 5 == 1
        chosen &= no_k | ((cards.upper[:, 1] == 0) & (cards.lower[:, 1] == 0))
    rungs = np.zeros(len(j), bool)
    per_state = cards.log_intensity - np.log10(cards.upper_degeneracy)
    for value in np.unique(j[chosen])[:_RUNGS]:
        same = np.flatnonzero(chosen & (j == value))
        lowest = same[cards.lower_energy_k[same] < cards.lower_energy_k[same].min() + 0.1]
        rungs[lowest[per_state[lowest].argmax()]] = True
    if rungs.sum() < (2 if cards.upper.shape[1] == 1 else 3):  # Only a linear rotor's is exact.
        return None
    j = j[rungs]
    return _Known(cards.take(rungs), np.log10(j / (2 * j + 1)), np.zeros(len(j), int))


def _log_thermal(cards: Cards, temperature_k: Floats | float) -> Floats:
    """The log10 of intensity over strength per upper state."""
    population = _log_population(cards.frequency_mhz, cards.lower_energy_k, temperature_k)
    return np.asarray(np.log10(cards.upper_degeneracy) + population)


def _log_population(mhz: Floats, lower_k: Floats, temperature_k: Floats | float) -> Floats:
    """log10 of ν exp(−E/kT) (1 − exp(−hν/kT))."""
    emptier = -np.expm1(-mhz / MHZ_PER_KELVIN / temperature_k)
    return np.asarray(np.log10(mhz * emptier) - lower_k / temperature_k / np.log(10))


def _from_einstein_a(cards: Cards, ladder: Cards) -> Cards:
    """I = A g c²/(8πν²) exp(−E/kT) (1 − exp(−hν/kT)) / Q, with a linear rotor's Q = kT/B + 1/3."""
    if cards.upper.shape[1] > 1 or np.isnan(cards.upper_degeneracy).any():
        raise InputError(
            "the third column holds Einstein A coefficients, not intensities. Search again with "
            "intensities at 300 K, or download the species' whole .cat file."
        )
    j = ladder.upper[0, 0]
    b_mhz, spins = ladder.frequency_mhz[0] / (2 * j), ladder.upper_degeneracy[0] / (2 * j + 1)
    partition = spins * (CONVENTIONAL_K * MHZ_PER_KELVIN / b_mhz + 1 / 3)
    nm2_mhz = 299_792_458.0**2 / (8 * np.pi * cards.frequency_mhz**3 * partition)
    log_intensity = cards.log_intensity + _log_thermal(cards, CONVENTIONAL_K) + np.log10(nm2_mhz)
    return replace(cards, log_intensity=log_intensity)

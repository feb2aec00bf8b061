"""The searches of all candidates: when to repeat each, and which have found one molecule."""

import math
from collections.abc import Mapping, Sequence
from itertools import takewhile

import numpy as np

from chirpwise.backend.arrays import Floats, Ints, nearest
from chirpwise.backend.inference.beam import Beam
from chirpwise.backend.inference.foreign import plain_cells
from chirpwise.backend.inference.likelihood import SCALE_STEP
from chirpwise.backend.inference.search import Search, Solution
from chirpwise.backend.inference.stack import Stack

_PLAIN_NATS = 6.0
"""Evidence beyond which an assignment is taken seriously enough to fit and to share."""
_DISTINCT_NATS = 12.0
"""Evidence beyond which a fit is a molecule in its own right."""
_SATELLITE_SHIFT, _ISOTOPE_SHIFT = 0.005, 0.03
"""As shares of A, B and C."""
_HINT_NATS = 2.0
_ISOTOPE_NATS = math.log(15)
_SEARCHES_PER_VISIT = 2


class Searches:
    """A search takes tens of milliseconds, so a visit repeats only the most outdated."""

    def __init__(self, searches: Mapping[int, Search], stack: Stack) -> None:
        self.each = searches
        self.log_ratio = {index: search.log_ratio for index, search in searches.items()}
        self.solutions: dict[int, Solution] = {}
        """Of the candidates that plainly fit some lines."""
        self.claimed: dict[int, Ints] = {}
        """A mixture's sure components, the best first, and their peaks. Those that come after are
        searched for without these, or a strong neighbour would hide them, or keep them in doubt."""
        self._stack = stack

    def repeat_urgent(self, shots: int) -> None:
        if not self.each:
            return
        peaks = plain_cells(self._stack).size
        urgency = {index: self._urgency(index, peaks, shots) for index in self._stale(shots)}
        first = sorted(urgency, key=lambda index: -urgency[index])[:_SEARCHES_PER_VISIT]
        self._repeat([index for index in first if urgency[index] >= 1], shots, thorough=False)

    def repeat_all(self, shots: int, thorough: bool = False) -> bool:
        """Whether any was out of date. A thorough search follows more branches."""
        stale = self._stale(shots)
        self._repeat(stale, shots, thorough)
        return bool(stale)

    def forget(self) -> None:
        for search in self.each.values():
            search.shots_seen = -1

    def claims_mhz(self, candidate: int) -> Floats:
        return _assigned_mhz(self.solutions.get(candidate) or self.each[candidate].solution)

    def without(self, candidate: int, claims_mhz: Floats) -> Floats:
        """Its own fit, which is worth nothing once a third of its peaks are claimed."""
        search, held = self.each[candidate], self.solutions.get(candidate)
        if held and held.search is not search and _one_molecule(held, search.solution):
            return np.minimum(search.log_ratio, 0)
        own_mhz = _assigned_mhz(search.solution)
        gap_mhz = np.abs(claims_mhz[nearest(claims_mhz, own_mhz)] - own_mhz)
        lost = np.count_nonzero(gap_mhz < self._stack.linewidth_mhz) / max(own_mhz.size, 1)
        return np.minimum(search.log_ratio, search.log_ratio * max(1 - 3 * lost, 0))

    def _claimants(self, candidate: int) -> frozenset[int]:
        """Those ahead of it, but for any that has only borrowed its fit."""
        own = self.each[candidate].solution
        ahead = takewhile(lambda other: other != candidate, self.claimed)
        return frozenset(
            other for other in ahead if not own or self.solutions.get(other) is not own
        )

    def _stale(self, shots: int) -> list[int]:
        return [
            index
            for index, search in self.each.items()
            if search.shots_seen != shots or search.yielded_to != self._claimants(index)
        ]

    def _repeat(self, candidates: Sequence[int], shots: int, thorough: bool) -> None:
        if not candidates:
            return
        peaks = plain_cells(self._stack).size
        beams: dict[frozenset[int], Beam] = {}
        for index in candidates:
            search, ahead = self.each[index], self._claimants(index)
            if ahead not in beams:
                taken = np.concatenate(
                    [np.empty(0, np.intp), *map(self.claimed.__getitem__, ahead)]
                )
                beams[ahead] = Beam(self._stack, np.unique(taken), thorough)
            search.run(beams[ahead])
            search.peaks_seen, search.shots_seen = peaks, shots
            search.yielded_to = ahead
        self._share()

    def _urgency(self, candidate: int, peaks: int, shots: int) -> float:
        search = self.each[candidate]
        new_peaks = abs(peaks - search.peaks_seen) / (1 + 0.15 * search.peaks_seen)
        new_shots = (shots - search.shots_seen) / (1 + 0.25 * search.shots_seen)
        new_claims = search.yielded_to != self._claimants(candidate)
        promise = np.clip(search.log_ratio.max(), 0, 3)
        return float((new_peaks + new_shots + new_claims) * (1 + promise))

    def _share(self) -> None:
        """Candidates that can reach the same constants are one molecule: only priors split them."""
        self.log_ratio = {index: search.log_ratio for index, search in self.each.items()}
        self.solutions = {}
        for index in sorted(self.each, key=lambda index: -self.log_ratio[index].max()):
            search, solution = self.each[index], self.each[index].solution
            if index in self.solutions or solution is None or search.log_ratio.max() < _PLAIN_NATS:
                continue
            self.solutions[index] = solution
            own = search.log_prior(solution)
            for other in self.each.keys() - self.solutions.keys() if own > -math.inf else ():
                self._lend(solution, other, self.each[other].log_prior(solution) - own)

    def _lend(self, solution: Solution, other: int, log_odds: float) -> None:
        borrower = self.each[other]
        lent = solution.search.log_ratio + log_odds
        same = _one_molecule(solution, borrower.solution)
        own = borrower.log_ratio.max()
        # A plain fit to other peaks is another molecule, however much weaker.
        if log_odds > -20 and (same or (max(own, 0) < lent.max() and own < _DISTINCT_NATS)):
            self.log_ratio[other] = np.maximum(lent, borrower.unassigned)
            self.solutions[other] = solution


def _one_molecule(solution: Solution, other: Solution | None) -> bool:
    """Whether the other fit has the same peaks, or could be a satellite of this one.

    Internal rotation and vibration give a second set of lines with nearly the same constants.
    Rare isotopologues lie further off, but are far weaker.
    """
    if other is None or not other.cells.size:
        return False
    if np.isin(other.cells, solution.cells).sum() > other.cells.size / 2:
        return True
    if other.search.log_ratio.max() < _HINT_NATS:
        return False
    ours, theirs = solution.constants_mhz[:3], other.constants_mhz[:3]
    fainter = SCALE_STEP * (solution.search.log_ratio.argmax() - other.search.log_ratio.argmax())
    reach = _ISOTOPE_SHIFT if fainter > _ISOTOPE_NATS else _SATELLITE_SHIFT
    return bool((np.abs(theirs - ours) <= reach * ours).all())


def _assigned_mhz(solution: Solution | None) -> Floats:
    if solution is None:
        return np.empty(0)
    return np.sort(solution.observed_mhz[np.isfinite(solution.observed_mhz)])

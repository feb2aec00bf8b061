"""The searches of all candidates: when to repeat each, and which have found one molecule."""

import math
from collections.abc import Mapping, Sequence

import numpy as np

from chirpwise.backend.arrays import Floats, nearest
from chirpwise.backend.inference.beam import Beam
from chirpwise.backend.inference.foreign import estimate_foreign, plain_cells
from chirpwise.backend.inference.search import Search, Solution
from chirpwise.backend.inference.stack import Stack

_PLAIN_NATS = 6.0
"""Evidence beyond which an assignment is taken seriously enough to fit and to share."""
_SEARCHES_PER_VISIT = 2


class Searches:
    """A search takes tens of milliseconds, so a visit repeats only the most outdated."""

    def __init__(self, searches: Mapping[int, Search], stack: Stack) -> None:
        self.each = searches
        self.log_ratio = {index: search.log_ratio for index, search in searches.items()}
        self.solutions: dict[int, Solution] = {}
        """Of the candidates that plainly fit some lines."""
        self._stack = stack

    def repeat_urgent(self, shots: int) -> None:
        if not self.each:
            return
        peaks = plain_cells(self._stack).size
        urgency = {search: self._urgency(search, peaks, shots) for search in self._stale(shots)}
        first = sorted(urgency, key=lambda search: -urgency[search])[:_SEARCHES_PER_VISIT]
        self._repeat([search for search in first if urgency[search] >= 1], shots, thorough=False)

    def repeat_all(self, shots: int, thorough: bool = False) -> bool:
        """Whether any was out of date. A thorough search follows more branches."""
        stale = self._stale(shots)
        self._repeat(stale, shots, thorough)
        return bool(stale)

    def partial_fits(self) -> dict[int, float]:
        """The best log ratio of each candidate that peaks lift well above "nothing seen".

        Lines that blend or stray can leave the true molecule with only such a fit.
        """
        lifted = {i: s.log_ratio[s.log_ratio > s.unassigned + 2] for i, s in self.each.items()}
        return {index: float(ratios.max()) for index, ratios in lifted.items() if ratios.size}

    def forget(self) -> None:
        for search in self.each.values():
            search.shots_seen = -1

    def claims_mhz(self, candidate: int) -> Floats:
        solution = self.solutions.get(candidate) or self.each[candidate].solution
        if solution is None:
            return np.empty(0)
        return np.sort(solution.observed_mhz[np.isfinite(solution.observed_mhz)])

    def without(self, candidate: int, claims_mhz: Floats) -> Floats:
        """A fit that leans on claimed peaks is worth nothing once a third of them are gone."""
        own_mhz, log_ratio = self.claims_mhz(candidate), self.log_ratio[candidate]
        gap_mhz = np.abs(claims_mhz[nearest(claims_mhz, own_mhz)] - own_mhz)
        lost = np.count_nonzero(gap_mhz < self._stack.linewidth_mhz) / max(own_mhz.size, 1)
        return np.minimum(log_ratio, log_ratio * max(1 - 3 * lost, 0))

    def _stale(self, shots: int) -> list[Search]:
        return [search for search in self.each.values() if search.shots_seen != shots]

    def _repeat(self, searches: Sequence[Search], shots: int, thorough: bool) -> None:
        if not searches:
            return
        stack = self._stack
        beam = Beam(stack, estimate_foreign(stack, np.empty(0, np.intp)), thorough)
        for search in searches:
            search.run(beam)
            search.peaks_seen, search.shots_seen = plain_cells(stack).size, shots
        self._share()

    def _urgency(self, search: Search, peaks: int, shots: int) -> float:
        new_peaks = abs(peaks - search.peaks_seen) / (1 + 0.15 * search.peaks_seen)
        new_shots = (shots - search.shots_seen) / (1 + 0.25 * search.shots_seen)
        promise = np.clip(search.log_ratio.max(), 0, 3)
        return float((new_peaks + new_shots) * (1 + promise))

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
        same = borrower.solution is not None and (
            np.isin(borrower.solution.cells, solution.cells).sum()
            > borrower.solution.cells.size / 2
        )
        if log_odds > -20 and (same or lent.max() > max(borrower.log_ratio.max(), 0)):
            self.log_ratio[other] = np.maximum(lent, borrower.unassigned)
            self.solutions[other] = solution

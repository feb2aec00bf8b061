"""Everything that the visits say about the candidates, kept up to date visit by visit."""

from collections.abc import Sequence

import numpy as np

from chirpwise.backend.arrays import Band, Floats, Ints
from chirpwise.backend.inference import belief
from chirpwise.backend.inference.belief import Belief, Question
from chirpwise.backend.inference.foreign import differ, estimate_foreign, plain_cells
from chirpwise.backend.inference.ledger import Ledger, over_temperatures
from chirpwise.backend.inference.linearised import needs_search
from chirpwise.backend.inference.linelist import LineList, features_of, lines_each
from chirpwise.backend.inference.search import Search
from chirpwise.backend.inference.searches import Searches
from chirpwise.backend.inference.signs import Signs, read_signs
from chirpwise.backend.inference.stack import Stack
from chirpwise.backend.progress import Progress, silent
from chirpwise.backend.spectroscopy.candidate import Candidate
from chirpwise.backend.spectroscopy.lines import Lines
from chirpwise.backend.spectroscopy.origin import marked

_NO_LINES = Lines.of([], [])
_CLAIMING_NATS, _MOST_ROUNDS = 7.0, 6
_MOST_RECONSIDERED, _FEWEST_PEAKS = 100, 6


class Case:
    def __init__(
        self,
        candidates: Sequence[Candidate],
        stack: Stack,
        question: Question,
        temperature_k: float,
        offset_mhz: float,
        log_prior: Floats,
        progress: Progress = silent,
    ) -> None:
        self._given = candidates, temperature_k, offset_mhz
        self.names = [candidate.name for candidate in candidates]
        self.stack, self.question = stack, question
        searches: dict[int, Search] = {}
        self.catalogs = [_NO_LINES] * len(candidates)
        for index, candidate in enumerate(candidates):
            progress(index / len(candidates), "Predicting lines")
            if needs_search(candidate):
                searches[index] = Search(candidate, stack, temperature_k, offset_mhz)
            else:
                self.catalogs[index] = candidate.strong_lines(stack.band_mhz, temperature_k)
        self.searches = Searches(searches, stack)
        most = lines_each(len(candidates))
        features = [
            features_of(candidate, lines, temperature_k, stack.linewidth_mhz, most)
            for candidate, lines in zip(candidates, self.catalogs, strict=True)
        ]
        self.ledger = Ledger(LineList(features), stack, offset_mhz)
        self.strongest = np.array([each.intensity.max(initial=0) for each in features])
        """The intensity of each candidate's strongest line in the band; 0 if it has none."""
        self.strongest[list(searches)] = [search.model.strongest for search in searches.values()]
        self.log_prior = log_prior
        self.belief = self._believe()
        self.signs = self._read_signs()
        self._foreign = estimate_foreign(stack, np.empty(0, np.intp))

    def update(self, window_mhz: Band | None, shots: int, thorough: bool = False) -> None:
        """Take in a change of the stack in a window. `thorough` leaves no search out of date."""
        if window_mhz is not None:
            self.ledger.update(window_mhz, self._foreign)
        if thorough:
            self.searches.repeat_all(shots, thorough=True)
        else:
            self.searches.repeat_urgent(shots)
        self.belief = self._believe()
        foreign = estimate_foreign(self.stack, self._explained())
        if differ(foreign.by_gain, self._foreign.by_gain).any():
            self._foreign = foreign
            if self.ledger.revalue(foreign):
                self.belief = self._believe()
        # A verdict on one molecule must not rest on rivals' searches that are out of date.
        if self.question.answered_by(self.belief) and self.searches.repeat_all(shots):
            self.belief = self._believe()
        if self.question.mixture and self.searches.each:
            self._claim(shots, thorough)
        self.signs = self._read_signs()

    def reconsidered(self, shots: int) -> "Case":
        """This case, or one in which rigid rotors have distortion, if only that explains the peaks.

        Constants given as exact but with no distortion miss a real molecule's lines by many line
        widths. It would then be reported absent while its spectrum stands in plain sight.
        """
        if self.belief.none < 0.1 or plain_cells(self.stack).size < _FEWEST_PEAKS:
            return self
        candidates, temperature_k, offset_mhz = self._given
        loose = [each if needs_search(each) else marked(each, "measured") for each in candidates]
        changed = sum(new is not old for new, old in zip(loose, candidates, strict=True))
        if not 0 < changed <= _MOST_RECONSIDERED:
            return self
        other = Case(loose, self.stack, self.question, temperature_k, offset_mhz, self.log_prior)
        other.searches.repeat_all(shots)
        other.update(self.stack.band_mhz, shots)
        return other if 1 - other.belief.none >= self.question.confidence else self

    def as_mixture(self) -> Belief:
        if self.question.mixture:
            return self.belief
        return belief.any_of(self.belief.log_ratio, self.log_prior, self)

    def claims_mhz(self, candidate: int) -> Floats:
        return self._keeper(candidate).claims_mhz(candidate)

    def without(self, candidate: int, claims_mhz: Floats) -> Floats:
        return self._keeper(candidate).without(candidate, claims_mhz)

    def found_cells(self, candidate: int, tentative: bool = False) -> Ints:
        """The peaks that a candidate explains, or if `tentative` those that it might."""
        if candidate not in self.searches.each:
            return self.ledger.peak_cell[self.ledger.found(candidate)]
        own = self.searches.each[candidate].solution if tentative else None
        solution = self.searches.solutions.get(candidate, own)
        return np.empty(0, np.intp) if solution is None else solution.cells

    def strongest_first_mhz(self) -> list[Floats]:
        """Each candidate's predicted frequencies, from its strongest line down."""
        searches = self.searches.each
        return [
            searches[index].model.frequency_mhz if index in searches else features.frequency_mhz
            for index, features in enumerate(self.ledger.lines.features)
        ]

    def _keeper(self, candidate: int) -> belief.Accounts:
        return self.searches if candidate in self.searches.each else self.ledger

    def _believe(self) -> Belief:
        log_ratio = over_temperatures(self.ledger.by_candidate)
        for index, searched in self.searches.log_ratio.items():
            log_ratio[index] = searched
        if self.question.mixture:
            return belief.any_of(log_ratio, self.log_prior, self)
        return belief.one_of(log_ratio, self.log_prior)

    def _claim(self, shots: int, thorough: bool) -> None:
        """Take the sure components' peaks from the other searches, which may then find more."""
        for _ in range(_MOST_ROUNDS):
            belief = self.belief
            sure = [index for index in belief.rivals if belief.log_bayes[index] > _CLAIMING_NATS]
            self.searches.claimed = {index: self.found_cells(index) for index in sure}
            if not (thorough and self.searches.repeat_all(shots, thorough=True)):
                return
            self.belief = self._believe()

    def _explained(self) -> Ints:
        """The peaks of the best-supported candidate, and of any other that is probably there."""
        if not self.stack.peaks.cell.size:
            return self.stack.peaks.cell
        likely = {int(self.belief.log_bayes.argmax())}
        likely.update(np.flatnonzero(self.belief.probability > 0.5).tolist())
        return np.unique(np.concatenate([self.found_cells(index) for index in likely]))

    def _read_signs(self) -> Signs:
        def tallest_z(candidate: int) -> float:
            return float(self.stack.z[self.found_cells(candidate, tentative=True)].max(initial=0))

        fits = {index: search.partial_nats for index, search in self.searches.each.items()}
        return read_signs(self.belief, self.question, tallest_z, fits)

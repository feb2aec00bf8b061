"""What is still worth finding out, as targets for the planner."""

import math
from dataclasses import dataclass, replace

import numpy as np

from chirpwise.backend.arrays import Bools, Floats, Ints
from chirpwise.backend.inference.case import Case
from chirpwise.backend.inference.likelihood import LOG_SCALES, SCALE_STEP
from chirpwise.backend.inference.planner import Costs, Outlook, Targets

_LINES_IN_ALL, _LINES_EACH = 3_000, (10, 48)
_PLACES_IN_ALL, _FEWEST_PLACES = 60_000, 100
"""For the lines of computed candidates."""
_CONTENDER_LINES = 400
_MOST_CONTENDERS = 12
_NAMING_NATS, _EXCLUDING_NATS = 8.0, 3.0
"""What is wanted from a line. Most of a mixture's time goes into excluding, which takes less."""
_CLOSING = 0.3
"""The probability from which a leader is being confirmed."""
_EXHAUSTED = 0.1
"""In lines' worth."""


@dataclass(frozen=True, eq=False)
class Aim:
    """The open questions, and what measuring could do about them."""

    outlook: Outlook
    owner: Ints
    """The candidate behind each of the outlook's hypotheses."""
    stake: Floats
    """By candidate, what a line's worth counts for."""
    enough_nats: float
    """The expected information past which a visit would overshoot the verdict."""

    def exhausted(self) -> Bools:
        """The candidates about which the rest of the budget could tell next to nothing."""
        left = np.bincount(self.owner, self.outlook.left(), self.stake.size)
        return left <= _EXHAUSTED * self.stake


def log_goal(case: Case, deepest: float, places: float) -> float:
    """The scale down to which a mixture is searched.

    It is a fixed factor below the strongest component, or else what the budget can reach for all.
    """
    belief = case.belief
    affordable = math.log(7 * math.sqrt(min(len(case.names), places) / deepest))
    named = np.flatnonzero(belief.probability >= case.question.confidence).tolist()
    below = [belief.log_scale(index)[0] - math.log(case.question.dynamic_range) for index in named]
    return max([affordable, *below])


class Aimer:
    def __init__(self, case: Case) -> None:
        self._case = case
        lines = case.ledger.lines
        each = int(np.clip(_LINES_IN_ALL // len(case.names), *_LINES_EACH))
        self._strongest = np.flatnonzero(lines.rank < each)
        self._listed: tuple[tuple[int, ...], Targets, Floats] | None = None

    def aim(self, costs: Costs, log_goal: float | None) -> Aim:
        case, stack = self._case, self._case.stack
        share, by_scale = self._one_of() if log_goal is None else self._any_of(log_goal)
        targets = self._lines(share, by_scale)
        owner: Ints = np.arange(share.size)
        if case.searches.each:
            targets, owner = self._with_searches(targets, share, by_scale, costs.widths_mhz[0])
        cells = stack.cells(targets.frequency_mhz)
        np.putmask(targets.weight, stack.masked[cells], 0)
        log_noise = stack.floor.expected(targets.frequency_mhz)
        line_nats = _EXCLUDING_NATS if case.question.mixture else _NAMING_NATS
        outlook = Outlook(targets, stack.log_effort(cells), log_noise, costs, line_nats)
        stake = by_scale.sum(axis=1) * (1 - share)
        return Aim(outlook, owner, stake, self._enough_nats(float(share.max())))

    def _enough_nats(self, lead: float) -> float:
        """A little more than the leader's log odds lack, weighted as its lines are."""
        question = self._case.question
        if question.mixture or not _CLOSING < lead < question.confidence:
            return math.inf
        lacking = math.log(question.confidence / (1 - question.confidence) * (1 - lead) / lead)
        return 1.5 * (lacking + 1) * lead * (1 - lead)

    def _one_of(self) -> tuple[Floats, Floats]:
        """Each candidate's probability, and that by scale. A passing group is all there is."""
        belief = self._case.belief
        share = belief.probability
        group = self._case.signs.group
        if group.size > 1:
            share = np.zeros(share.size)
            share[group] = belief.probability[group] / belief.probability[group].sum()
        return share, share[:, None] * self._scales()

    def _scales(self) -> Floats:
        """While a plain peak fits a candidate, a weaker one behind that peak is not pursued."""
        belief, backed = self._case.belief, self._case.signs.backed
        scales = belief.scales()
        scales[backed] *= belief.log_ratio[backed] > 0.3
        return scales

    def _any_of(self, log_goal: float) -> tuple[Floats, Floats]:
        """Once a component is known, the depth is too, and the search goes straight to it."""
        belief, confidence = self._case.belief, self._case.question.confidence
        share = belief.probability
        sought = log_goal - SCALE_STEP < LOG_SCALES
        by_scale = share[:, None] * belief.scales() * sought
        undecided = (share < confidence) & (belief.log_limits() > log_goal)
        if share.max() >= confidence:
            goal = int(sought.argmax())
            by_scale[:, goal] += 0.1 * np.exp(np.minimum(belief.log_ratio[:, goal], 0) / 2)
        hints = (share < confidence) & self._case.signs.contending
        by_scale[hints] = (share[:, None] * self._scales())[hints]
        return share, by_scale * (undecided | hints)[:, None]

    def _lines(self, share: Floats, by_scale: Floats) -> Targets:
        """A line is worth as much as the hypotheses that lack it are likely."""
        contenders = np.flatnonzero(self._case.signs.contending & (share > 1e-4))
        contenders = np.sort(contenders[np.argsort(-share[contenders])[:_MOST_CONTENDERS]])
        listed, alike = self._shortlist(tuple(contenders.tolist()))
        weight = np.maximum((1 - 1e-9 - share)[listed.row] - alike @ share[contenders], 0)
        return replace(listed, weight=weight.astype(np.float32), belief=by_scale)

    def _shortlist(self, contenders: tuple[int, ...]) -> tuple[Targets, Floats]:
        """Every candidate's strongest lines and more of the contenders', and who else has each."""
        if self._listed is None or self._listed[0] != contenders:
            lines = self._case.ledger.lines
            more = [lines.of[index][:_CONTENDER_LINES] for index in contenders]
            listed = np.unique(np.concatenate([self._strongest, *more]))
            alike = np.zeros((listed.size, len(contenders)))
            for column, index in enumerate(contenders):
                has = lines.alike(listed, index, self._case.stack.linewidth_mhz)
                alike[:, column] = has & (lines.owner[listed] != index)
            targets = Targets(
                lines.frequency_mhz[listed],
                lines.owner[listed],
                lines.log_intensity[listed, 0],
                np.ones(listed.size),
                4 * lines.uncertainty_mhz[listed],
                np.empty((0, LOG_SCALES.size)),
            )
            self._listed = contenders, targets, alike
        return self._listed[1:]

    def _with_searches(
        self, known: Targets, share: Floats, by_scale: Floats, width_mhz: float
    ) -> tuple[Targets, Ints]:
        searches, stack = self._case.searches, self._case.stack
        parts, owners = [known], [np.arange(share.size)]
        rows, most = share.size, max(_PLACES_IN_ALL // len(searches.each), _FEWEST_PLACES)
        for index in searches.each:
            solution, search = searches.solutions.get(index), searches.each[index]
            if solution and not self._case.question.mixture:
                search = solution.search
            elif solution and solution.search is not search:
                solution = None  # In a mixture, a twin's own question is whether it is there too.
            twins = [other for other, held in searches.solutions.items() if held is solution]
            lacking = max(1 - share[twins or [index]].sum() - 1e-9, 0)
            own = search.targets(width_mhz, most)
            belief = by_scale[index] * np.exp(np.minimum(own.belief - search.log_ratio, 5))
            low_mhz, high_mhz = stack.band_mhz
            kept = (own.frequency_mhz > low_mhz) & (own.frequency_mhz < high_mhz)
            kept &= (belief.sum(axis=1) > 1e-3 * by_scale[index].sum())[own.row]
            weighed = replace(own, row=own.row + rows, weight=own.weight * lacking, belief=belief)
            parts.append(weighed.take(np.flatnonzero(kept)))
            owners.append(np.full(len(belief), index))
            rows += len(belief)
        return Targets.join(parts), np.concatenate(owners)

"""When to stop, and whom to name."""

import math
from collections.abc import Callable
from dataclasses import dataclass, field

import numpy as np

from chirpwise.backend.arrays import Bools, Floats, Ints
from chirpwise.backend.inference.aim import Aim
from chirpwise.backend.inference.case import Case
from chirpwise.backend.inference.engine import Verdict

_HINT_PROBABILITY = 0.2
_NOBODY: Ints = np.empty(0, np.intp)


@dataclass(frozen=True, eq=False)
class Ruling:
    verdict: Verdict
    done: bool
    named: Ints
    unresolved: Ints = field(default_factory=lambda: _NOBODY)
    """Contenders that are not named."""


def rule_on_one(case: Case, aim: Callable[[], Aim], spent: bool, tested: bool) -> Ruling:
    belief, group = case.belief, case.signs.group
    if group.size == 1:
        return Ruling("identified", True, group)
    if group.size and (spent or aim().exhausted()[group].all()):
        if np.count_nonzero(case.as_mixture().probability[group] > 0.9) > 1:
            return Ruling("undecided", True, _NOBODY, group)
        return Ruling("indistinguishable", True, group)
    hints = _ranked(belief.probability, case.signs.contending)
    likely = belief.probability[hints].sum()
    if spent and likely < _HINT_PROBABILITY:
        return _nobody(case, tested)
    stuck = bool(
        hints.size and not group.size and aim().exhausted()[hints if likely > 0.5 else ...].all()
    )
    return Ruling("undecided", spent or stuck or not case.strongest.any(), _NOBODY, hints)


def rule_on_mixture(
    case: Case, aim: Callable[[], Aim], spent: bool, allowed: Bools, tested: bool
) -> Ruling:
    belief, confidence = case.belief, case.question.confidence
    present = belief.probability >= confidence
    named = _ranked(belief.probability, present)
    hinted = ~present & (belief.probability > _HINT_PROBABILITY) & case.signs.contending
    twins = case.signs.twins
    hinted |= twins & ~present
    hints = _ranked(belief.probability, hinted)
    pending = ~present & (allowed | hinted)
    if not (spent or not pending.any() or aim().exhausted()[pending].all()):
        return Ruling("undecided", False, named, hints)
    if hints.size:
        all_twins = twins[hints].all()
        return Ruling("indistinguishable" if all_twins else "undecided", True, named, hints)
    return Ruling("identified", True, named) if named.size else _nobody(case, tested)


def _nobody(case: Case, tested: bool) -> Ruling:
    """The end of a run in which no candidate is likely."""
    leads = _ranked(case.belief.probability, case.signs.unanswered)
    return Ruling("none" if tested and not leads.size else "undecided", True, _NOBODY, leads)


def also_present(case: Case, named: Ints) -> Ints:
    confidence = case.question.confidence
    plain = case.belief.log_bayes > math.log(confidence / (1 - confidence))
    plain[named] = False
    if case.question.mixture or np.count_nonzero(plain) < (1 if named.size else 2):
        return _NOBODY
    mixture = case.as_mixture()
    there = plain & (mixture.probability >= confidence)
    if named.size:
        twins = mixture.twins(confidence)
        there |= plain & twins & (not twins[named].any())
    return _ranked(mixture.probability, there) if named.size or there.sum() > 1 else _NOBODY


def _ranked(probability: Floats, chosen: Bools) -> Ints:
    index = np.flatnonzero(chosen)
    return index[np.argsort(-probability[index], kind="stable")]

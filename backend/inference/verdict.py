"""When to stop, and what to say."""

import math
from collections.abc import Callable
from dataclasses import dataclass, field

import numpy as np

from chirpwise.backend.arrays import Bools, Floats, Ints
from chirpwise.backend.inference.aim import Aim
from chirpwise.backend.inference.case import Case
from chirpwise.backend.inference.engine import Abundance, Result, Verdict
from chirpwise.backend.inference.exhibits import listed_peaks
from chirpwise.backend.inference.signs import NEGLIGIBLE
from chirpwise.backend.inference.summary import Circumstances, summarise

_UNTESTED = math.log(100)
"""A candidate is untested if it could hide with a line this much taller than others could."""
_HINT_PROBABILITY = 0.2
_ABUNDANCE_ERROR = 0.15
"""What no number of lines averages away: the temperature, and the gain across the band."""
_NOBODY: Ints = np.empty(0, np.intp)


@dataclass(frozen=True, eq=False)
class _Ruling:
    verdict: Verdict
    done: bool
    named: Ints
    unresolved: Ints = field(default_factory=lambda: _NOBODY)
    """Contenders that are not named."""


def judge(
    case: Case,
    aim: Callable[[], Aim],
    log_goal: float | None,
    shots: int,
    visits: int,
    spent: bool,
    verified: bool,
) -> Result:
    belief, names = case.belief, np.array(case.names, object)
    log_limits = belief.log_limits()
    signs = case.signs
    best = min(log_limits.min(), 1.5 - float(case.stack.deepest_log_gain))
    reached = log_limits < max(best, log_goal or -math.inf) + _UNTESTED
    shown = signs.contending | belief.twins(case.question.confidence)
    absent = reached & ~signs.unsettled & ~shown
    tested = absent | shown
    if log_goal is None:
        ruling = _one_of(case, aim, spent, bool(tested.any()))
    else:
        ruling = _any_of(case, aim, spent, log_limits > log_goal, bool(tested.any()))
    also = _also_present(case, ruling.named)
    limit = math.exp(log_limits[absent].max()) * case.stack.unit if absent.any() else None
    solutions = case.searches.solutions
    result = Result(
        verdict=ruling.verdict,
        done=ruling.done,
        summary="",
        names=tuple(names[ruling.named]),
        probabilities=dict(zip(case.names, belief.probability.tolist(), strict=True)),
        shots=shots,
        visits=visits,
        entropy=_entropy(belief.probability, belief.none, case.question.mixture),
        stopping_entropy=_stopping_entropy(case),
        none_probability=belief.none,
        also_present=tuple(names[also]),
        untested=tuple(names[~tested]),
        fitted={
            case.names[index]: solutions[index].fit.as_fields()
            for index in (*ruling.named, *also, *(ruling.unresolved if ruling.done else ()))
            if index in solutions
        },
        abundances=_abundances(case, ruling.named, np.where(absent, log_limits, np.inf)),
        detection_limit=limit,
    )
    lone = [
        case.found_cells(index, True).size == 1 for index in ruling.unresolved[:1] if ruling.done
    ]
    worth_listing = int((belief.probability[ruling.unresolved] > NEGLIGIBLE).sum())
    fewest = 2 if ruling.verdict == "indistinguishable" else 1
    circumstances = Circumstances(
        case.question,
        unresolved=tuple(names[ruling.unresolved[: max(worth_listing, fewest)]]),
        spent=spent,
        lone_line=any(lone),
        lineless=not case.strongest.any(),
        peaks=len(listed_peaks(case.stack, {})) if ruling.verdict == "none" else 0,
        verified=verified,
    )
    return summarise(result, circumstances)


def _one_of(case: Case, aim: Callable[[], Aim], spent: bool, tested: bool) -> _Ruling:
    belief, group = case.belief, case.signs.group
    if group.size == 1:
        return _Ruling("identified", True, group)
    if group.size and (spent or aim().exhausted()[group].all()):
        if np.count_nonzero(case.as_mixture().probability[group] > 0.9) > 1:
            return _Ruling("undecided", True, _NOBODY, group)
        return _Ruling("indistinguishable", True, group)
    hints = _ranked(belief.probability, case.signs.contending)
    likely = belief.probability[hints].sum()
    if spent and likely < _HINT_PROBABILITY:
        return _nobody(case, tested)
    stuck = bool(
        hints.size and not group.size and aim().exhausted()[hints if likely > 0.5 else ...].all()
    )
    return _Ruling("undecided", spent or stuck or not case.strongest.any(), _NOBODY, hints)


def _any_of(
    case: Case, aim: Callable[[], Aim], spent: bool, allowed: Bools, tested: bool
) -> _Ruling:
    belief, confidence = case.belief, case.question.confidence
    present = belief.probability >= confidence
    named = _ranked(belief.probability, present)
    hinted = ~present & (belief.probability > _HINT_PROBABILITY) & case.signs.contending
    twins = belief.twins(confidence)
    hinted |= twins & ~present
    hints = _ranked(belief.probability, hinted)
    pending = ~present & (allowed | hinted)
    if not (spent or not pending.any() or aim().exhausted()[pending].all()):
        return _Ruling("undecided", False, named, hints)
    if hints.size:
        all_twins = twins[hints].all()
        return _Ruling("indistinguishable" if all_twins else "undecided", True, named, hints)
    return _Ruling("identified", True, named) if named.size else _nobody(case, tested)


def _nobody(case: Case, tested: bool) -> _Ruling:
    """The end of a run in which no candidate is likely."""
    leads = _ranked(case.belief.probability, case.signs.unanswered)
    return _Ruling("none" if tested and not leads.size else "undecided", True, _NOBODY, leads)


def _also_present(case: Case, named: Ints) -> Ints:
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


def _abundances(case: Case, named: Ints, log_limits: Floats) -> dict[str, Abundance]:
    """A line's height is taken to be its intensity times its molecule's abundance."""
    if not case.question.mixture or not named.size:
        return {}
    log_scale, error = np.array([case.belief.log_scale(index) for index in named]).T
    amount = np.exp(log_scale) / case.strongest[named]
    error = np.hypot(error, _ABUNDANCE_ERROR)
    error = np.hypot(error, error[amount.argmax()]) * (amount < amount.max())
    found = {
        case.names[index]: Abundance(float(share), float(share * sigma))
        for index, share, sigma in zip(named, amount / amount.max(), error, strict=True)
    }
    for index in np.flatnonzero(np.isfinite(log_limits)):
        limit = math.exp(log_limits[index]) / case.strongest[index] / amount.max()
        found[case.names[index]] = Abundance(upper_limit=float(limit))
    return found


def _entropy(probability: Floats, none: float, mixture: bool) -> float:
    outcomes = np.append(probability, 1 - probability if mixture else none)
    return float(-outcomes @ np.log(np.maximum(outcomes, 1e-300))) + 0.0


def _stopping_entropy(case: Case) -> float:
    question = case.question
    if question.mixture:
        return 0.0
    return _entropy(np.array([question.confidence]), 1 - question.confidence, False)

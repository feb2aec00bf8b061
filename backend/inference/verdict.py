"""The result: a ruling, with its limits, fits and abundances."""

import math
from collections.abc import Callable

import numpy as np

from chirpwise.backend.arrays import Floats, Ints
from chirpwise.backend.inference.aim import Aim
from chirpwise.backend.inference.case import Case
from chirpwise.backend.inference.engine import Abundance, Result
from chirpwise.backend.inference.exhibits import listed_peaks
from chirpwise.backend.inference.ruling import also_present, rule_on_mixture, rule_on_one
from chirpwise.backend.inference.signs import NEGLIGIBLE
from chirpwise.backend.inference.summary import Circumstances, summarise

_UNTESTED = math.log(100)
"""A candidate is untested if it could hide with a line this much taller than others could."""
_ABUNDANCE_ERROR = 0.15
"""What no number of lines averages away: the temperature, and the gain across the band."""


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
    shown = signs.contending | signs.twins
    absent = reached & ~signs.unsettled & ~shown
    tested = absent | shown
    if log_goal is None:
        ruling = rule_on_one(case, aim, spent, bool(tested.any()))
    else:
        ruling = rule_on_mixture(case, aim, spent, log_limits > log_goal, bool(tested.any()))
    also = also_present(case, ruling.named)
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

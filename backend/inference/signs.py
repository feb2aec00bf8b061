"""Which candidates the measurements point to, short of naming one."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass

import numpy as np

from chirpwise.backend.arrays import Bools, Ints
from chirpwise.backend.inference.belief import Belief, Question
from chirpwise.backend.inference.foreign import BACKING_Z

NEGLIGIBLE = 0.005
"""A probability. In a long list, every spur fits some candidates by chance."""
_HINT_NATS = 1.5
_BACKED_NATS = 0.7
_UNSETTLED_NATS, _PROMISING_NATS = -4.5, 1.0


@dataclass(frozen=True, eq=False)
class Signs:
    """By candidate, but for `group`."""

    backed: Bools
    """A plain peak fits it, and nothing speaks against it."""
    contending: Bools
    """It is backed, or the evidence favours it."""
    unsettled: Bools
    """A plain peak fits its computed constants, so it is not known to be absent."""
    unanswered: Bools
    """It is so plain a lead that the verdict cannot be "none"."""
    twins: Bools
    """In a mixture, it shares lines that are surely there, but not surely its own."""
    group: Ints
    """The fewest contenders whose probabilities for one molecule reach the confidence, if any."""


def read_signs(
    belief: Belief,
    question: Question,
    tallest_z: Callable[[int], float],
    partial_fits: Mapping[int, float],
) -> Signs:
    """`tallest_z` gives a candidate's best peak, and `partial_fits` its search's best log ratio."""
    backed = (belief.log_ratio.max(axis=1) > _BACKED_NATS) & (belief.log_bayes > -_BACKED_NATS)
    backed[backed] = [tallest_z(index) > BACKING_Z for index in np.flatnonzero(backed).tolist()]
    contending = backed | (belief.log_bayes > _HINT_NATS)
    group = _passing_group(belief, question, contending)
    fit_nats = np.full(backed.size, -np.inf)
    # Once a molecule is known to be there, its many weaker lines give chance fits to all others.
    if not group.size and belief.probability.max() < question.confidence:
        fit_nats[list(partial_fits)] = list(partial_fits.values())
    unanswered = (fit_nats > _PROMISING_NATS) | (backed & (not question.mixture))
    unanswered &= belief.probability > NEGLIGIBLE
    twins = belief.twins(question.confidence)
    return Signs(backed, contending, fit_nats > _UNSETTLED_NATS, unanswered, twins, group)


def _passing_group(belief: Belief, question: Question, contending: Bools) -> Ints:
    if not question.answered_by(belief):
        return np.empty(0, np.intp)
    order = np.argsort(-belief.probability, kind="stable")
    size = int(belief.probability[order].cumsum().searchsorted(question.confidence)) + 1
    return order[: size if contending[order[:size]].all() else 0]

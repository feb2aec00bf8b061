"""From each candidate's evidence by scale to probabilities, for one molecule and for a mixture."""

import math
from dataclasses import dataclass
from typing import Protocol

import numpy as np

from chirpwise.backend.arrays import Bools, Floats, Ints, log_sum
from chirpwise.backend.inference.likelihood import LOG_SCALES, SCALE_STEP

LIMIT_RATIO = 0.05
"""A scale is excluded where its likelihood ratio is below this. A molecule that is there at that
scale is excluded at most this often, however the visits were chosen (Ville's inequality)."""


class Accounts(Protocol):
    def claims_mhz(self, candidate: int) -> Floats: ...

    def without(self, candidate: int, claims_mhz: Floats) -> Floats: ...


@dataclass(frozen=True, eq=False)
class Belief:
    log_ratio: Floats
    """By candidate and scale, against the candidate's absence."""
    log_prior: Floats
    """By scale."""
    log_bayes: Floats
    probability: Floats
    none: float
    """The probability that no candidate is there."""
    rivals: dict[int, dict[int, float]]
    """In a mixture, the chance that each other candidate truly owns a chosen one's lines."""

    def scales(self) -> Floats:
        """Each candidate's posterior over its scale, if it is there."""
        log_scales = self.log_ratio + self.log_prior - self.log_bayes[:, None]
        return np.exp(np.maximum(log_scales, -40))

    def twins(self, confidence: float) -> Bools:
        """In a mixture, those that share lines which are surely there, but not surely whose."""
        twins = np.zeros(self.probability.size, bool)
        for best, shares in self.rivals.items():
            if self.probability[best] < confidence <= self.probability[best] + sum(shares.values()):
                least = max(shares.values()) / 20
                twins[[best, *(other for other, share in shares.items() if share >= least)]] = True
        return twins

    def log_limits(self) -> Floats:
        """The scale from which each candidate is excluded; infinite if there is none."""
        allowed = self.log_ratio[:, ::-1] > math.log(LIMIT_RATIO)
        from_top = allowed.argmax(axis=1)
        return np.asarray(np.append(LOG_SCALES, np.inf)[LOG_SCALES.size - from_top])

    def log_scale(self, candidate: int) -> tuple[float, float]:
        """The best scale and its error, from a parabola through the top of the likelihood."""
        curve = self.log_ratio[candidate]
        top = int(np.clip(curve.argmax(), 1, curve.size - 2))
        below, middle, above = curve[top - 1 : top + 2]
        bend = max(2 * middle - below - above, 0.1)
        shift = float(np.clip((above - below) / (2 * bend), -1, 1))
        return float(LOG_SCALES[top]) + SCALE_STEP * shift, SCALE_STEP / math.sqrt(bend)


@dataclass(frozen=True)
class Question:
    mixture: bool
    confidence: float
    dynamic_range: float
    """In a mixture, how many times weaker than the strongest component to look."""

    def answered_by(self, belief: Belief) -> bool:
        """Whether one molecule was asked for, and is surely among the candidates."""
        return not self.mixture and 1 - belief.none >= self.confidence


def scale_prior(deepest: float, narrowing: float) -> Floats:
    """Log-uniform, down to what the whole budget could just show if it went to one line.

    `deepest` is that budget in shots of the widest chirp. Where it is large, scales that show in
    a hundred shots of the narrowest get less, because their evidence costs next to no time. The
    error rate holds under any prior that is fixed beforehand.
    """
    lowest, cheap = (math.log(3 / math.sqrt(shots)) for shots in (deepest, 100 * narrowing))
    most_nats = np.clip(cheap - lowest - 2, 0, 1.5)
    weight = np.exp(-np.clip((LOG_SCALES - cheap) / 2, 0, most_nats))
    reachable = lowest <= LOG_SCALES
    return np.where(reachable, np.log(weight / weight[reachable].sum()), -1e9)


def one_of(log_ratio: Floats, log_prior: Floats) -> Belief:
    """Half of the prior is "none of these", so the error rate holds if the sample is unlisted."""
    log_bayes = log_sum(log_ratio + log_prior)
    log_odds = np.append(log_bayes - math.log(log_bayes.size), 0)
    share = np.exp(np.maximum(log_odds - log_odds.max(), -300))
    share /= share.sum()
    return Belief(log_ratio, log_prior, log_bayes, share[:-1], float(share[-1]), {})


def any_of(log_ratio: Floats, log_prior: Floats, accounts: Accounts) -> Belief:
    """Each candidate on its own, with every line explained once.

    The best-supported candidate claims its lines, the rest are weighed without them, and so on.
    What a candidate loses by that gives the odds that it, and not the claimant, owns those lines.
    """
    log_ratio = log_ratio.copy()
    prior_odds = math.log(2 / (len(log_ratio) + 1))
    log_bayes = log_sum(log_ratio + log_prior)
    waiting: Ints = np.flatnonzero(log_bayes > 0)
    claims_mhz = np.empty(0)
    rivals: dict[int, dict[int, float]] = {}
    while waiting.size and log_bayes[waiting].max() + prior_odds > 0:
        best = int(waiting[log_bayes[waiting].argmax()])
        waiting = waiting[waiting != best]
        before = np.logaddexp(0, log_bayes[waiting] + prior_odds)
        if waiting.size:
            claims_mhz = np.union1d(claims_mhz, accounts.claims_mhz(best))
        for other in waiting if claims_mhz.size else ():
            log_ratio[other] = accounts.without(int(other), claims_mhz)
        log_bayes[waiting] = log_sum(log_ratio[waiting] + log_prior)
        lost = np.maximum(before - np.logaddexp(0, log_bayes[waiting] + prior_odds), 0)
        lead = log_bayes[best] + prior_odds
        swap = np.exp(np.minimum(lost - lead, 0)) * -np.expm1(-lost)
        share = swap / (1 + math.exp(-lead) + swap.sum())
        rivals[best] = {int(o): float(p) for o, p in zip(waiting, share, strict=True) if p > 1e-6}
        waiting = waiting[log_bayes[waiting] > 0]
    probability = np.exp(-np.logaddexp(0, -log_bayes - prior_odds))
    none = float(np.prod(1 - probability))
    for best, shares in rivals.items():
        probability[best] *= 1 - sum(shares.values())
        for other, chance in shares.items():
            probability[other] += chance * (1 - probability[other])
    return Belief(log_ratio, log_prior, log_bayes, probability, none, rivals)

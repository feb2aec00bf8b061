"""The case laid out for people: believed heights, the evidence line by line, and the peaks."""

import math

import numpy as np

from chirpwise.backend.arrays import Bools, Floats, Ints
from chirpwise.backend.inference.case import Case
from chirpwise.backend.inference.engine import LineEvidence, LineStatus, Peak, Posterior
from chirpwise.backend.inference.ledger import FOUND_NATS
from chirpwise.backend.inference.likelihood import LOG_SCALES
from chirpwise.backend.inference.stack import UNMEASURED, Stack
from chirpwise.backend.spectroscopy.lines import Lines

LISTED_Z = 5.5
"""Noise alone makes a peak this significant once in some two million line widths."""
_MOST_LINES = 500
_SCATTER = 0.35
_VISIBLE_SNR, _HINT_Z = 4.0, 3.3


def posterior(case: Case) -> Posterior:
    """Each plausible line's height: its prediction, drawn towards what was measured there.

    Scales far above anything seen would swamp a mean, so each candidate has its median scale.
    """
    stack, belief, lines = case.stack, case.belief, case.ledger.lines
    log_scale = _median_scales(case)
    shown = np.flatnonzero((belief.probability[lines.owner] > 1e-3) & (lines.rank < _MOST_LINES))
    at_peak = case.ledger.peak_cell[shown]
    cells = np.where(at_peak >= 0, at_peak, case.ledger.cell[shown])
    parts = [(lines.frequency_mhz[shown], cells, lines.log_intensity[shown, 0], lines.owner[shown])]
    for index, solution in case.searches.solutions.items():
        fit, log_intensity = solution.fit, solution.search.model.log_intensity
        cells = stack.cells(
            np.where(np.isfinite(fit.observed_mhz), fit.observed_mhz, fit.predicted_mhz)
        )
        parts.append((fit.predicted_mhz, cells, log_intensity, np.full(cells.size, index)))
    frequency_mhz, cells, log_intensity, owner = map(np.concatenate, zip(*parts, strict=True))
    prior = np.exp(log_intensity + log_scale[owner])
    trust = 1 / (1 + np.exp(-2 * stack.log_gain[cells].astype(float)) / (_SCATTER * prior) ** 2)
    height = prior + trust * (stack.height(cells) - prior)
    chance = belief.probability[owner]
    variance = chance * ((_SCATTER * prior) ** 2 * (1 - trust) + (1 - chance) * height**2)
    order = frequency_mhz.argsort()
    mean, deviation = chance * height * stack.unit, np.sqrt(variance) * stack.unit
    return Posterior(frequency_mhz[order], mean[order], deviation[order])


def evidence(case: Case, candidate: int, done: bool) -> tuple[LineEvidence, ...]:
    belief, stack, ledger = case.belief, case.stack, case.ledger
    log_scale = _shown_scale(case, candidate, done)
    if candidate in case.searches.each:
        return _searched(case, candidate, log_scale)
    lines = ledger.lines.of[candidate][:_MOST_LINES]
    temperature = ledger.best_fit(candidate)[0] if belief.log_bayes[candidate] > 0 else 0
    log_ratio = ledger.by_line[lines, temperature, np.abs(LOG_SCALES - log_scale).argmin()]
    found = (ledger.peak_cell[lines] >= 0) & (log_ratio > FOUND_NATS)
    observed_mhz = np.full(lines.size, np.nan)
    peaks = stack.peaks.cell.searchsorted(ledger.peak_cell[lines[found]])
    observed_mhz[found] = stack.peaks.frequency_mhz[peaks]
    return _rows(
        stack,
        case.catalogs[candidate].take(ledger.lines.features[candidate].index[:_MOST_LINES]),
        ledger.lines.frequency_mhz[lines],
        observed_mhz,
        ledger.lines.log_intensity[lines, temperature] + log_scale,
        log_ratio,
    )


def peaks(case: Case) -> tuple[Peak, ...]:
    owners: dict[int, str] = {}
    probability = case.as_mixture().probability
    for index in np.argsort(probability)[np.sort(probability) > 0.3]:
        owners |= dict.fromkeys(case.found_cells(index).tolist(), case.names[index])
    return listed_peaks(case.stack, owners)


def listed_peaks(stack: Stack, owners: dict[int, str]) -> tuple[Peak, ...]:
    plain = stack.z[stack.peaks.cell] >= LISTED_Z
    cells = stack.peaks.cell[plain]
    columns = (stack.peaks.frequency_mhz[plain], stack.height(cells) * stack.unit, stack.z[cells])
    return tuple(
        Peak(frequency_mhz, height, z, owners.get(cell))
        for cell, frequency_mhz, height, z in zip(
            *(c.tolist() for c in (cells, *columns)), strict=True
        )
    )


def _shown_scale(case: Case, candidate: int, done: bool) -> float:
    """A candidate with no sign of it is shown as strong as the leader, or else at its limit.

    While the run goes on with no leader, it may simply be too weak to have shown.
    """
    belief, contenders = case.belief, np.flatnonzero(case.signs.contending)
    if belief.log_bayes[candidate] > 0:
        return belief.log_scale(candidate)[0]
    if contenders.size:
        return belief.log_scale(int(contenders[belief.probability[contenders].argmax()]))[0]
    limit = float(belief.log_limits()[candidate])
    return limit if done and math.isfinite(limit) else float(_median_scales(case)[candidate])


def _median_scales(case: Case) -> Floats:
    log_scale = LOG_SCALES[(case.belief.scales().cumsum(axis=1) >= 0.5).argmax(axis=1)]
    stack = case.stack
    tallest = stack.height(stack.peaks.cell).max(initial=0)
    ceiling = math.log(max(3 * tallest, _VISIBLE_SNR * math.exp(-stack.deepest_log_gain)))
    return np.asarray(np.minimum(log_scale, ceiling))


def _searched(case: Case, candidate: int, log_scale: float) -> tuple[LineEvidence, ...]:
    """Until a search has a fit, its lines' places are too vague for any to be found or missing.

    A fit's evidence belongs to its lines together, so each found line shows an equal share.
    """
    solution = case.searches.solutions.get(candidate)
    model = (case.searches.each[candidate] if solution is None else solution.search).model
    nothing = np.zeros(len(model.lines))
    log_height = model.log_intensity + log_scale
    if solution is None:
        frequency_mhz = model.lines.frequency_mhz
        return _rows(
            case.stack, model.lines, frequency_mhz, nothing + np.nan, log_height, nothing, False
        )
    fit = solution.fit
    found = np.isfinite(fit.observed_mhz)
    shares = found * case.belief.log_bayes[candidate] / max(found.sum(), 1)
    return _rows(case.stack, model.lines, fit.predicted_mhz, fit.observed_mhz, log_height, shares)


def _rows(
    stack: Stack,
    lines: Lines,
    frequency_mhz: Floats,
    observed_mhz: Floats,
    log_height: Floats,
    log_ratio: Floats,
    placed: bool = True,
) -> tuple[LineEvidence, ...]:
    found = np.isfinite(observed_mhz)
    cells = stack.cells(np.where(found, observed_mhz, frequency_mhz))
    looked = placed & (stack.log_gain[cells] > UNMEASURED)
    hinted = (log_ratio > 1) & (stack.z[cells] > _HINT_Z)
    statuses = _statuses(stack, cells, found | hinted, looked, log_height, log_ratio)
    inside = (frequency_mhz >= stack.band_mhz[0]) & (frequency_mhz <= stack.band_mhz[1])
    return tuple(
        LineEvidence(
            frequency_mhz=float(frequency_mhz[row]),
            intensity=float(lines.intensity[row]),
            label=lines.label(row),
            status=statuses[row],
            quanta=tuple(lines.quanta[row].tolist()),
            observed_mhz=float(observed_mhz[row]) if found[row] else None,
            signal_to_noise=max(float(stack.z[cells[row]]), 0) if looked[row] else 0.0,
            expected_height=math.exp(log_height[row]) * stack.unit,
            log_ratio=float(log_ratio[row]),
        )
        for row in np.flatnonzero(inside).tolist()
    )


def _statuses(
    stack: Stack, cells: Ints, found: Bools, looked: Bools, log_height: Floats, log_ratio: Floats
) -> list[LineStatus]:
    visible = log_height + stack.log_gain[cells] > math.log(_VISIBLE_SNR)
    missing = (log_ratio < -1) | (visible & (stack.z[cells] < _VISIBLE_SNR))
    statuses: list[LineStatus] = np.select(
        [stack.masked[cells], found, ~looked, missing],
        ["masked", "found", "not looked at", "missing"],
        "too weak",
    ).tolist()
    return statuses

"""Wrong names at 99% confidence, also under conditions that the engine does not assume.

A count meets its target unless a one-sided binomial test at 5% rejects a rate of 1%. The
reliability plot in verdicts.md comes from the same runs.
"""

from dataclasses import replace
from pathlib import Path

import numpy as np
from matplotlib.figure import Figure as Plot
from scipy.stats import binom

from benchmarks import computed, mixtures
from benchmarks.figure import Figure
from benchmarks.trials import Outcome, Trial, run_all

PICTURE = Path(__file__).parents[1] / "docs" / "images" / "reliability.png"
_TROUBLES = {
    "as assumed": {},
    "half the temperature": {"temperature_k": 15.0},
    "twice the temperature": {"temperature_k": 60.0},
    "gain varies threefold": {"gain_ratio": 3.0},
    "1,000 foreign lines": {"foreign_lines": 1000, "foreign_strength": 0.2},
    "offset of a line width": {"offset_mhz": 0.5},
}
_MODES = {
    "Narrow chirps": (Trial(narrowest_mhz=5.0), 100),
    "Mixtures": (replace(mixtures.TRIAL, strength=(0.01, 1), max_shots=10**8), 20),
    "Computed at 0.3%": (replace(computed.TRIAL, max_shots=5 * 10**7), 8),
}
_CASES = {
    "The sample is not a candidate": (Trial(sample="unlisted"), 300),
    "The cell is empty": (Trial(sample="empty"), 300),
    "Strength from 0.005 to 5 per shot": (Trial(strength=(0.005, 5)), 300),
    "A strong stranger, 5 MHz chirps": (
        Trial(sample="unlisted", strength=(1, 10), narrowest_mhz=5.0),
        100,
    ),
    "A stranger among computed candidates": (
        replace(computed.TRIAL, sample="unlisted", max_shots=5 * 10**7),
        20,
    ),
}
_MIMIC = replace(
    computed.TRIAL, candidates=1, sample="mimic", relative_uncertainty=0.01, max_shots=5 * 10**6
)
_EDGES = [0, 0.01, 0.1, 0.3, 0.5, 0.7, 0.9, 0.99, 1]
_COLOURS = ("#000000", "#56B4E9", "#D55E00", "#009E73", "#CC79A7", "#E69F00")


def measure(quick: bool) -> list[Figure]:
    def runs(trial: Trial, count: int) -> list[Outcome]:
        return run_all(trial, range(1000, 1000 + (2 if quick else count)))

    figures = [_errors(name, runs(*case)) for name, case in _CASES.items()]
    strong = _with(Trial(narrowest_mhz=5.0), best_width_mhz=20.0)
    figures.append(_errors("Strong pulses that peak at 20 MHz, 5 MHz chirps", runs(strong, 100)))
    mimics = runs(_MIMIC, 100)
    method = f"{len(mimics)} runs. The same B + C, and A 15-60% larger: a worst case, so no target"
    name = "A mimic of the one candidate, computed at 1%"
    figures.append(Figure(name, sum(run.wrong for run in mimics), "wrong", method=method))
    plot = Plot(figsize=(10.5, 3.9), layout="constrained")
    for axes, (mode, (trial, count)) in zip(
        plot.subplots(1, 3, sharey=True), _MODES.items(), strict=True
    ):
        for (trouble, changes), colour in zip(_TROUBLES.items(), _COLOURS, strict=True):
            outcomes = runs(_with(trial, **changes), count)
            figures.append(_errors(f"{mode}: {trouble}", outcomes))
            axes.plot(*_reliability(outcomes), "o-", color=colour, label=trouble, ms=4, lw=1)
        axes.plot([0, 1], [0, 1], ":", color="grey")
        axes.set(title=mode, xlabel="Stated probability")
    plot.axes[0].set_ylabel("Share that was true")
    plot.legend(
        *plot.axes[0].get_legend_handles_labels(),
        loc="outside lower center",
        columnspacing=1,
        ncols=6,
        frameon=False,
        fontsize=8,
    )
    if not quick:
        plot.savefig(PICTURE, dpi=90)
    return figures


def _with(trial: Trial, **changes: float) -> Trial:
    return replace(trial, conditions=trial.conditions.model_copy(update=changes))


def _errors(name: str, runs: list[Outcome]) -> Figure:
    wrong, right = sum(run.wrong for run in runs), sum(run.right for run in runs)
    allowed = int(binom.ppf(0.95, len(runs), 0.01))
    method = f"{len(runs)} runs" + (f", {right} wholly right" if right else "")
    return Figure(name, wrong, "wrong", at_most=allowed, method=method)


def _reliability(runs: list[Outcome]) -> tuple[list[float], list[float]]:
    """Every candidate's probability after every visit, in bins that at least three runs reach."""
    stated, true = (np.concatenate([run.forecasts[row] for run in runs]) for row in (0, 1))
    source = np.concatenate([np.full(run.forecasts.shape[1], i) for i, run in enumerate(runs)])
    bins = np.digitize(stated, _EDGES[1:-1])
    full = [bins == each for each in np.unique(bins) if np.unique(source[bins == each]).size >= 3]
    return [stated[kept].mean() for kept in full], [true[kept].mean() for kept in full]

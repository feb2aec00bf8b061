"""Ten candidates whose constants are only computed, under the standard conditions.

The true constants are off by the stated uncertainty, and the truth has centrifugal distortion that
the candidates lack. The budget is 500 million shots, so that it cuts no sweep short.
The engine's settings were chosen on other seeds.
"""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from benchmarks.figure import Figure
from benchmarks.trials import Outcome, Trial, mean_cost, run_all
from chirpwise.backend.setup.sample import Conditions

TRIAL = Trial(relative_uncertainty=0.003, conditions=Conditions(distortion=1), max_shots=5 * 10**8)


def measure(quick: bool) -> list[Figure]:
    loose = replace(TRIAL, relative_uncertainty=0.01)
    return [*_figures(TRIAL, 2 if quick else 100), *_figures(loose, 2 if quick else 50)]


def _figures(trial: Trial, count: int) -> Iterator[Figure]:
    seeds = range(3000, 3000 + count)
    runs = run_all(trial, seeds)
    sweep = run_all(replace(trial, policy="sweep"), seeds[: max(count // 5, 1)])
    at, targets = f"At {100 * trial.relative_uncertainty:g}%", trial == TRIAL
    method = f"{count} runs"
    right, wrong = (
        100 * np.mean([getattr(run, name) for run in runs]) for name in ("right", "wrong")
    )
    yield Figure(f"{at}: identified", right, "%", 95 if targets else None, method=method)
    yield Figure(f"{at}: wrong names", wrong, "%", at_most=1 if targets else None, method=method)
    slow, fast = mean_cost(sweep), mean_cost(runs[: len(sweep)])
    method = f"{slow:,.0f} against {fast:,.0f} shots, {len(sweep)} runs"
    yield Figure(
        f"{at}: sweep over adaptive", slow / fast, "×", 3 if targets else None, method=method
    )
    covered = np.array([_covered(run) for run in runs if run.right])
    method = (
        f"All three at once; each alone {', '.join(f'{share:.0%}' for share in covered.mean(0))}"
    )
    yield Figure(
        f"{at}: 95% intervals cover A, B and C", 100 * covered.all(1).mean(), "%", 90, method=method
    )


def _covered(run: Outcome) -> list[bool]:
    (fitted,), true = run.result.fitted.values(), run.sample.truth[0].molecule.rotor
    return [
        abs(fitted[f"{axis}_mhz"] - getattr(true, f"{axis}_mhz"))
        < 1.96 * fitted[f"{axis}_error_mhz"]
        for axis in "abc"
    ]

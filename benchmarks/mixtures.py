"""Mixtures of 1 to 5 among 50 candidates, under the standard conditions.

The strongest component has a signal-to-noise ratio of 0.1 per shot, and the others are up to 100
times weaker. The budget is ample, so both policies stop at the same depth below the strongest.
"""

from dataclasses import replace

from benchmarks.figure import Figure
from benchmarks.trials import Trial, mean_cost, run_all

TRIAL = Trial(50, sample="mixture", strength=(0.001, 0.1), max_shots=10**12)


def measure(quick: bool) -> list[Figure]:
    seeds = range(3 if quick else 150)
    runs, sweep = run_all(TRIAL, seeds), run_all(replace(TRIAL, policy="sweep"), seeds[::5])
    named = [name in run.true_names for run in runs for name in run.result.names]
    components = [(part, run) for run in runs for part in run.sample.truth]
    found = [
        part.molecule.name in run.result.names
        for part, run in components
        if part.strength * run.noise > (run.result.detection_limit or 0)
    ]
    above = f"{sum(found)} of the {len(found)} above the stated limit; {len(components)} in all"
    slow, fast = mean_cost(sweep), mean_cost(runs[::5])
    times = f"{slow:,.0f} against {fast:,.0f} shots, {len(sweep)} runs"
    right = f"{sum(named)} of {len(named)} in {len(runs)} runs"
    return [
        Figure("Names that are right", 100 * sum(named) / len(named), "%", 99, method=right),
        Figure("Components found", 100 * sum(found) / len(found), "%", 95, method=above),
        Figure("Sweep over adaptive", slow / fast, "×", 3, method=times),
    ]

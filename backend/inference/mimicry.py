"""How much of a fit's evidence some other molecule would give as well.

The beam takes each matched peak for an independent coincidence. But every rotor has regular series
and clusters of lines, so one with the same B + C, say, matches a whole a-type branch at once. A fit
that leaves a constant open is therefore worth only as much as such a mimic is rare, and a better
fit counts for that much plus its lead over the best of those.
"""

import math

import numpy as np

from chirpwise.backend.arrays import Bools, Floats, log_sum
from chirpwise.backend.inference.beam import Branches
from chirpwise.backend.inference.linearised import Linearised

_RARITY_NATS = 5.5
"""Of a mimic, where constants are 1% uncertain."""
_SETTLED_B = 3.5e-4
"""B is open unless a fit has it to this share of itself, and to a tenth of its prior error."""
_SETTLED_A = 0.3
"""Of its prior error. A is not held against a fit where the strong lines cannot do much better."""
_STRONG_LINES, _STRONG_NATS = 16, -1.2


class Mimicry:
    def __init__(
        self, model: Linearised, root: Floats, b_mhz: float, peak_error_mhz: float
    ) -> None:
        a, b = (np.append(root[axis], 0) for axis in (0, 1))
        a_error_mhz, b_error_mhz = np.linalg.norm(root[:2], axis=1)
        self._slope = model.slope_mhz / np.hypot(peak_error_mhz, model.error_mhz[:, None])
        strong = self._slope[:_STRONG_LINES][model.log_intensity[:_STRONG_LINES] > _STRONG_NATS]
        attainable_mhz = math.sqrt(a @ np.linalg.solve(np.eye(a.size) + strong.T @ strong, a))
        open_a_mhz = max(_SETTLED_A * a_error_mhz, 1.5 * attainable_mhz)
        open_b_mhz = max(min(0.1 * b_error_mhz, _SETTLED_B * b_mhz), 5 * peak_error_mhz)
        # To leave only A open, a mimic must lie within the errors of both other constants.
        rarer = 2 * max(math.log(0.012 * b_mhz / b_error_mhz), 0)
        self._tests = (a, open_a_mhz, _RARITY_NATS + rarer), (b, open_b_mhz, _RARITY_NATS)

    def doubt(self, branches: Branches) -> tuple[float, Bools]:
        """What to take from the log ratio of every branch, and the lines that could restore it."""
        nats, settling = 0.0, np.ones(self._slope.shape[0], bool)
        for constant, error_mhz, rarity in self._tests:
            loose = np.flatnonzero(branches.covariance @ constant @ constant > error_mhz**2)
            excess = log_sum(branches.log_ratio[loose], axis=0).max() - rarity if loose.size else 0
            if excess > nats:
                covariance = branches.covariance[loose[0]]
                pull = self._slope @ covariance @ constant
                variance = ((self._slope @ covariance) * self._slope).sum(axis=1) + 1
                gain = pull**2 / variance
                nats, settling = float(excess), gain > 0.3 * gain[:_STRONG_LINES].max()
        return nats, settling

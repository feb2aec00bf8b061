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
        self._model = model
        self._a, self._b = (np.append(root[axis], 0) for axis in (0, 1))
        b_error_mhz = float(np.linalg.norm(self._b))
        self._slope = model.slope_mhz / np.hypot(peak_error_mhz, model.error_mhz[:, None])
        self._open_b_mhz = max(min(0.1 * b_error_mhz, _SETTLED_B * b_mhz), 5 * peak_error_mhz)
        # To leave only A open, a mimic must lie within the errors of both other constants.
        self._rarity_a = _RARITY_NATS + 2 * max(math.log(0.012 * b_mhz / b_error_mhz), 0)

    def doubt(self, branches: Branches) -> tuple[float, Bools]:
        """What to take from the log ratio of every branch, and the lines that could restore it.

        The best branch must come first.
        """
        nats, settling = 0.0, np.ones(self._slope.shape[0], bool)
        for constant, error_mhz, rarity in (
            (self._a, self._open_a_mhz(branches), self._rarity_a),
            (self._b, self._open_b_mhz, _RARITY_NATS),
        ):
            loose = np.flatnonzero(branches.covariance @ constant @ constant > error_mhz**2)
            excess = log_sum(branches.log_ratio[loose], axis=0).max() - rarity if loose.size else 0
            if excess > nats:
                covariance = branches.covariance[loose[0]]
                pull = self._slope @ covariance @ constant
                variance = ((self._slope @ covariance) * self._slope).sum(axis=1) + 1
                gain = pull**2 / variance
                nats, settling = float(excess), gain > 0.3 * gain[:_STRONG_LINES].max()
        return nats, settling

    def _open_a_mhz(self, branches: Branches) -> float:
        """Only the types of line that the best open fit has count: a computed dipole may be off."""
        a, model = self._a, self._model
        settled_mhz = _SETTLED_A * math.sqrt(a @ a)
        best = (branches.covariance @ a @ a > settled_mhz**2).argmax()
        axes = model.axis[branches.peak[best] >= 0]
        seen = np.flatnonzero(np.isin(model.axis, axes))[:_STRONG_LINES]
        strong = self._slope[seen[model.log_intensity[seen] > _STRONG_NATS]]
        attainable_mhz = math.sqrt(a @ np.linalg.solve(np.eye(a.size) + strong.T @ strong, a))
        return max(settled_mhz, 1.5 * attainable_mhz)

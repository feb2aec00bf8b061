"""How much of a fit's evidence some other molecule would give as well.

The beam takes each matched peak for an independent coincidence. But every rotor has regular series
and clusters of lines, so one with the same B + C, say, matches a whole a-type branch at once. A fit
that leaves a constant open is therefore worth only as much as such a mimic is rare, and a better
fit counts for that much plus its lead over the best of those.
"""

import math

import numpy as np

from chirpwise.backend.arrays import Floats
from chirpwise.backend.inference.beam import Branches
from chirpwise.backend.inference.ledger import log_sum
from chirpwise.backend.inference.linearised import Linearised

_RARITY_NATS = 5.5
"""Of a mimic, where constants are 1% uncertain."""
_SETTLED_B = 3.5e-4
"""B is open unless a fit has it to this share of itself, and to a tenth of its prior error."""
_SETTLED_A = 0.3
"""Of its prior error. A is not held against a fit where the strong lines cannot do much better."""
_STRONG_LINES, _STRONG_LOG_INTENSITY = 16, -1.2


class Mimicry:
    def __init__(
        self, model: Linearised, root: Floats, b_mhz: float, peak_error_mhz: float
    ) -> None:
        self._a, self._b = (np.append(root[axis], 0) for axis in (0, 1))
        a_error_mhz, b_error_mhz = np.linalg.norm(root[:2], axis=1)
        self._open_b_mhz = max(min(0.1 * b_error_mhz, _SETTLED_B * b_mhz), 5 * peak_error_mhz)
        attainable_mhz = _attainable_mhz(model, self._a, peak_error_mhz)
        self._open_a_mhz = max(_SETTLED_A * a_error_mhz, 1.5 * attainable_mhz)
        # To leave only A open, a mimic must lie within the errors of both other constants.
        self._rarity_a = _RARITY_NATS + 2 * max(math.log(0.012 * b_mhz / b_error_mhz), 0)

    def nats(self, branches: Branches) -> float:
        """What to take from the log ratio of every branch."""
        return max(
            _open_nats(branches, self._b, self._open_b_mhz) - _RARITY_NATS,
            _open_nats(branches, self._a, self._open_a_mhz) - self._rarity_a,
            0,
        )


def _attainable_mhz(model: Linearised, constant: Floats, peak_error_mhz: float) -> float:
    """The error that a constant would have if all the strong lines were assigned."""
    strong = np.flatnonzero(model.log_intensity[:_STRONG_LINES] > _STRONG_LOG_INTENSITY)
    slope = model.slope_mhz[strong] / np.hypot(peak_error_mhz, model.error_mhz[strong, None])
    return math.sqrt(constant @ np.linalg.solve(np.eye(constant.size) + slope.T @ slope, constant))


def _open_nats(branches: Branches, constant: Floats, error_mhz: float) -> float:
    """The best scale's log ratio, of the branches that know a constant no better than this."""
    log_ratio = branches.log_ratio[branches.covariance @ constant @ constant > error_mhz**2]
    return float(log_sum(log_ratio, axis=0).max()) if log_ratio.size else -math.inf

"""A molecule as a semi-rigid rotor: its constants, and the lines that follow from them."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import Literal

import numpy as np

from chirpwise.backend.arrays import Band, Floats, Ints
from chirpwise.backend.errors import InputError
from chirpwise.backend.spectroscopy.checks import check_conditions, number
from chirpwise.backend.spectroscopy.hyperfine import Quadrupole as Quadrupole
from chirpwise.backend.spectroscopy.levels import Hamiltonian
from chirpwise.backend.spectroscopy.prediction import MAX_PREDICTED, WEAKEST, Prediction, solve
from chirpwise.backend.spectroscopy.prediction import Transitions as Transitions

WATSON_A = ("DeltaJ", "DeltaJK", "DeltaK", "deltaJ", "deltaK")
WATSON_S = ("DJ", "DJK", "DK", "d1", "d2")


@dataclass(frozen=True)
class Rotor:
    """Constants in representation Ir, for oblate tops too.

    A linear rotor has `a_mhz=None`. It has one constant, `b_mhz`, which `c_mhz` follows.
    """

    a_mhz: float | None
    b_mhz: float
    c_mhz: float
    dipole_debye: tuple[float, float, float]
    distortion_mhz: Mapping[str, float] = field(default_factory=dict, hash=False)
    """Quartic constants, by the names in `WATSON_A` or `WATSON_S`."""
    quadrupole: Quadrupole | None = None
    spin_weights: tuple[float, ...] = ()
    """Of Ka Kc = ee, eo, oe, oo; or, for a threefold prolate top, of K = 3n, 3n + 1, 3n + 2."""

    def __post_init__(self) -> None:
        if np.asarray(self.dipole_debye, object).shape != (3,):
            raise InputError("Give the dipole as three components, along a, b and c, in debye.")
        if unknown := set(self.distortion_mhz) - {*WATSON_A, *WATSON_S}:
            raise InputError(
                f"Unknown distortion constant {', '.join(sorted(map(str, unknown)))}. "
                f"Use {', '.join(WATSON_A)} (Watson A) or {', '.join(WATSON_S)} (Watson S)."
            )
        linear = self.a_mhz is None
        cleaned = {
            "a_mhz": None if linear else _constant("A", self.a_mhz),
            "b_mhz": _constant("B", self.b_mhz),
            "c_mhz": _constant("C", self.b_mhz if linear else self.c_mhz),
            "dipole_debye": tuple(number("The dipole", mu) for mu in self.dipole_debye),
            "distortion_mhz": {key: number(key, d) for key, d in self.distortion_mhz.items()},
            "spin_weights": tuple(number("A spin weight", w) for w in self.spin_weights),
        }
        for name, value in cleaned.items():
            object.__setattr__(self, name, value)
        if linear and any(self.dipole_debye[1:]):
            raise InputError(
                "A linear rotor's dipole lies along a. Give it as (μ, 0, 0), or give A."
            )
        if linear and self.quadrupole and self.quadrupole.chi_bb_minus_cc_mhz:
            raise InputError("A linear rotor has no χbb − χcc. Give its eQq as χaa.")
        weights = self.spin_weights
        if weights and (
            linear or len(weights) not in (3, 4) or min(weights) < 0 or not any(weights)
        ):
            raise InputError("Spin weights are three or four numbers of 0 or more, for a top.")

    @property
    def kind(self) -> Literal["linear", "prolate", "oblate", "asymmetric"]:
        if self.a_mhz is None:
            return "linear"
        if self.b_mhz == self.c_mhz:
            return "prolate"
        return "oblate" if self.a_mhz == self.b_mhz else "asymmetric"

    @property
    def constants_mhz(self) -> Floats:
        """The eight constants that gradients refer to. A linear rotor's A is given as 0."""
        given = self.distortion_mhz.get
        quartic = np.array([[given(key, 0.0) for key in keys] for keys in (WATSON_A, WATSON_S)])
        together = quartic[0] + quartic[1] * (1, 1, 1, -1, 0)
        return np.array([self.a_mhz or 0.0, self.b_mhz, self.c_mhz, *together])

    def with_constants(self, constants_mhz: Floats) -> "Rotor":
        """This rotor with other `constants_mhz`, in Watson A's names. Any d2 stays as it is."""
        a, b, c, *quartic = constants_mhz
        distortion = dict(zip(WATSON_A, quartic, strict=True)) | {"d2": self._hamiltonian.d2_mhz}
        return replace(
            self,
            a_mhz=self.a_mhz and a,
            b_mhz=b,
            c_mhz=c,
            distortion_mhz={key: value for key, value in distortion.items() if value},
        )

    def transitions(
        self,
        band_mhz: Band,
        temperature_k: float,
        *,
        weakest: float = WEAKEST,
        most: int = MAX_PREDICTED,
        j_limit: int | None = None,
    ) -> Transitions:
        """The band's lines down to `weakest` times its strongest, or the `most` strongest of those.

        J goes as high as such lines can come from, or to `j_limit`. A symmetric top's +K and -K
        are two lines at one frequency. A linear rotor's gradient is all on B and ΔJ.
        """
        check_conditions(band_mhz, temperature_k)
        dipole, weights = np.array(self.dipole_debye), np.array(self.spin_weights or (1.0,) * 4)
        return Prediction(
            self._hamiltonian, dipole, weights, band_mhz, temperature_k, weakest, most, j_limit
        ).transitions()

    def predict(self, quanta: Ints) -> tuple[Floats, Floats]:
        """The frequency and gradient of just the lines with these quanta, wherever they fall."""
        energy, gradient = solve(self._hamiltonian, quanta.reshape(-1, quanta.shape[1] // 2))
        return energy[::2] - energy[1::2], gradient[::2] - gradient[1::2]

    @property
    def _hamiltonian(self) -> Hamiltonian:
        return Hamiltonian(self.constants_mhz, self.distortion_mhz.get("d2", 0.0))


def _constant(name: str, value: float | None) -> float:
    result = number(name, value)
    if result < 1e-3:
        raise InputError(f"{name} must be positive and in MHz, not {result:g}.")
    return result

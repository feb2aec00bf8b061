"""Gaussian and ORCA outputs.

The printed constants and dipole will not do: ORCA uses average masses, and Gaussian's dipole is
not on the principal axes. So both are worked out from the last geometry.
"""

import io
import logging
import re
import warnings
from pathlib import Path
from typing import Any

import numpy as np

from chirpwise.backend.arrays import Floats
from chirpwise.backend.errors import InputError
from chirpwise.backend.formats.files import tidy_name
from chirpwise.backend.spectroscopy.candidate import Candidate
from chirpwise.backend.spectroscopy.origin import COMPUTED_UNCERTAINTY

_MHZ_AMU_A2 = 505_379.009
"""h / 8π², which turns a moment of inertia into a rotational constant."""
_NO_DIPOLE_DEBYE = 0.002
"""Below this, a component is the numerical noise of a calculation without symmetry."""
_SAME_MOMENT = 1e-5
_LARGEST = 1e6
"""In ångströms or debye."""
_DEBYE_PER_E_ANGSTROM = 4.803_204_7
_PROGRAMS = {
    "Gaussian": re.compile(r"Gaussian, Inc\.|Entering Gaussian System"),
    "ORCA": re.compile(r"O   R   C   A"),
}
_ENDS = re.compile(
    r"Normal termination|Error termination|Proceeding to internal|TERMINATED NORMALLY"
)


def is_output(text: str) -> bool:
    return _program(text) is not None


def read_output(path: Path, text: str) -> Candidate:
    program = str(_program(text))
    text = "\n".join(line.rstrip() for line in text.split("\n"))
    ends = _ENDS.findall(text)
    if not ends or "normal" not in ends[-1].lower() or "optimization did not converge" in text:
        raise InputError(
            f"this {program} job did not end normally, so its last geometry cannot be trusted. "
            "Finish the job, or type its constants in."
        )
    data = _parse(
        program, _gaussian_sections(text) if program == "Gaussian" else _orca_sections(text)
    )
    masses = np.array([_main_isotope_mass(int(number)) for number in data.atomnos])
    angstroms, dipole = data.atomcoords[-1], np.asarray(data.moments[1])
    if charges := re.findall(r"\n Charge = *(-?\d+) Multiplicity", text):
        # An ion's dipole depends on the origin, and Gaussian's is not the centre of mass.
        dipole -= int(charges[0]) * _DEBYE_PER_E_ANGSTROM * (masses @ angstroms) / masses.sum()
    constants_mhz, dipole = principal_axes(masses, angstroms, dipole)
    dipole[dipole < _NO_DIPOLE_DEBYE] = 0.0
    if not dipole.any():
        raise InputError(
            "the molecule has no dipole, so it has no rotational spectrum. Leave it out."
        )
    a, b, c = constants_mhz.tolist()
    return Candidate.from_constants(
        tidy_name(path.stem),
        a_mhz=a if np.isfinite(a) else None,
        b_mhz=b,
        c_mhz=c,
        dipole_debye=dipole.tolist(),
        relative_uncertainty=COMPUTED_UNCERTAINTY,
        source=f"{program} output {path.name}: last geometry, main isotopes",
    )


def principal_axes(masses: Floats, angstroms: Floats, dipole: Floats) -> tuple[Floats, Floats]:
    """A, B and C in MHz, and the size of the dipole along each axis. A linear rotor's A is inf."""
    centred = angstroms - masses @ angstroms / masses.sum()
    second = (centred.T * masses) @ centred
    moments, axes = np.linalg.eigh(np.trace(second) * np.eye(3) - second)
    if not moments[1] > 0:
        raise InputError("a single atom does not rotate.")
    along = np.abs(dipole @ axes)
    for pair in (slice(0, 2), slice(1, 3)):  # Rounded coordinates must not split a symmetric top.
        if np.ptp(moments[pair]) < _SAME_MOMENT * moments[2]:
            moments[pair] = moments[pair].mean()
    if moments[0] < _SAME_MOMENT * moments[2]:
        return np.array([np.inf, *_MHZ_AMU_A2 / moments[1:]]), along * (1, 0, 0)
    return _MHZ_AMU_A2 / moments, along


def _program(text: str) -> str | None:
    return next((name for name, mark in _PROGRAMS.items() if mark.search(text, 0, 50_000)), None)


def _gaussian_sections(text: str) -> str:
    """The dipole is in the standard orientation, unless the job turned symmetry off."""
    dipole = _last(text, "dipole moment", r" Dipole moment \(field-independent.*\n.*\n")
    frame = "Standard" if "Standard orientation:" in text else "(?:Input|Z-Matrix)"
    geometry = _last(text, "geometry", rf"{frame} orientation:(?:.*\n){{5}}(?: +\d.*\n)+ -+\n")
    return " " * 25 + "Standard " + geometry.split(" ", 1)[1] + dipole + "\n"


def _orca_sections(text: str) -> str:
    """ORCA 6 put lines about the method before the dipole, which cclib 1.8 does not expect."""
    geometry = _last(text, "geometry", r"CARTESIAN COORDINATES \(ANGSTROEM\)\n(?:.+\n)+\n")
    dipole = _last(text, "dipole moment", r"Electronic contribution *:(?:.*\n){3}Total Dipole.*\n")
    return f"{geometry}DIPOLE MOMENT\n-------------\n X Y Z\n{dipole}"


def _last(text: str, what: str, pattern: str) -> str:
    if not (found := re.findall(pattern, text)):
        raise InputError(f"the output gives no {what}. Run a job that prints it.")
    return str(found[-1])


def _parse(program: str, sections: str) -> Any:
    """Given only the last geometry and dipole, cclib cannot pair them wrongly or trip elsewhere."""
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")
        from cclib import parser  # Slow to import.

    try:
        data = getattr(parser, program)(io.StringIO(sections), loglevel=logging.CRITICAL).parse()
        sound = bool(np.abs([*data.atomcoords[-1], data.moments[1]]).max() < _LARGEST)
    except Exception:  # cclib has no error type of its own.
        sound = False
    if not sound:
        raise InputError(f"the last geometry or dipole of this {program} output cannot be read.")
    return data


def _main_isotope_mass(atomic_number: int) -> float:
    import periodictable

    if not 0 < atomic_number < 119:
        raise InputError("the geometry has a dummy or ghost atom. Run the job without it.")
    return float(max(periodictable.elements[atomic_number], key=lambda i: i.abundance).mass)

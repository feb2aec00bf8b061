"""A candidate in words: what it is made from, and how far it can be trusted."""

import math

from chirpwise.backend.spectroscopy.accuracy import ModelError
from chirpwise.backend.spectroscopy.candidate import Candidate
from chirpwise.gui import words
from chirpwise.gui.parts.table import Column


def basis(candidate: Candidate) -> str:
    return words.count(len(candidate.catalog.lines), "line") if candidate.catalog else "constants"


def uncertainty(candidate: Candidate) -> str:
    share = candidate.relative_uncertainty
    if not share:
        return "per line" if candidate.catalog or candidate.model_error != ModelError() else "exact"
    return f"{100 * share:.2g}%" if share >= 1e-4 else f"{1e6 * share:.2g} ppm"


def details(candidate: Candidate) -> str:
    """Everything that a table's row has no room for."""
    facts = []
    if rotor := candidate.rotor:
        constants = {"A": rotor.a_mhz, "B": rotor.b_mhz, "C": rotor.a_mhz and rotor.c_mhz}
        facts.append(", ".join(f"{k} = {v:.9g}" for k, v in constants.items() if v) + " MHz")
        facts.append("dipole " + ", ".join(f"{mu:.3g}" for mu in rotor.dipole_debye) + " D")
        facts.append("with distortion" if rotor.distortion_mhz else "rigid")
        if rotor.quadrupole:
            facts.append("with quadrupole coupling")
        if floor_mhz := candidate.model_error.floor_mhz:
            facts.append(f"each line uncertain by at least {floor_mhz:.2g} MHz")
    if candidate.catalog:
        first, last = candidate.catalog.lines.frequency_mhz[[0, -1]] / 1000
        facts.append(f"{basis(candidate)} from {first:.5g} to {last:.5g} GHz")
    elif candidate.coverage_mhz[1] < math.inf:
        facts.append(f"good up to {candidate.coverage_mhz[1] / 1000:.5g} GHz")
    return f"{candidate.name}: {'; '.join(facts)}.\nSource: {candidate.source or 'not stated'}"


NAME: Column[Candidate] = Column("Name", lambda candidate: candidate.name)
BASIS: Column[Candidate] = Column("Given as", basis, sample="100,000 lines")
UNCERTAINTY: Column[Candidate] = Column(
    "Uncertainty",
    lambda candidate: candidate.relative_uncertainty,
    uncertainty,
    sample="Uncertainty  ",
    tip="One sigma of each of A, B and C. Where those are accurate, each line has its own.",
)

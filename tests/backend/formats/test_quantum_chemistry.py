import json

import numpy as np
import pytest
from scipy.spatial.transform import Rotation

from chirpwise.backend.errors import InputError
from chirpwise.backend.formats import read_candidates

HYDROGEN, OXYGEN, CHLORINE_35 = 1.00782503, 15.99491462, 34.96885268
RULE = " " + "-" * 69 + "\n"


def gaussian(numbers, angstroms, dipole, charge=0):
    atoms = "".join(
        f"{i + 1:7d}{z:11d}{0:12d}    {x:12.6f}{y:12.6f}{w:12.6f}\n"
        for i, (z, (x, y, w)) in enumerate(zip(numbers, angstroms, strict=True))
    )
    return (
        f" Entering Gaussian System\n Charge = {charge:2d} Multiplicity = 1\n"
        f"{'Standard orientation:':>46}\n{RULE} Center Atomic\n Number Number\n{RULE}{atoms}{RULE}"
        " Dipole moment (field-independent basis, Debye):\n"
        "    X={:20.4f}    Y={:20.4f}    Z={:20.4f}  Tot={:20.4f}\n".format(*dipole, 1)
        + " Normal termination of Gaussian 16\n"
    )


def water(seed):
    turn = Rotation.random(random_state=seed)
    angstroms = turn.apply([[0, 0, 0], [0.75, 0.6, 0], [-0.75, 0.6, 0]]) + 1
    return gaussian([8, 1, 1], angstroms, turn.apply([0, 1.85, 0]))


@pytest.mark.parametrize("seed", range(3))
def test_the_last_geometry_gives_the_same_rotor_in_any_frame(write, seed):
    earlier = gaussian([8, 1, 1], np.eye(3), [1, 0, 0])
    (candidate,) = read_candidates(write("water.log", earlier + water(seed)))
    moment_a = 2 * HYDROGEN * OXYGEN / (2 * HYDROGEN + OXYGEN) * 0.6**2
    moment_b = 2 * HYDROGEN * 0.75**2
    moments = np.array([moment_a, moment_b, moment_a + moment_b])
    assert candidate.rotor.constants_mhz[:3] == pytest.approx(505_379 / moments, rel=1e-5)
    assert candidate.rotor.dipole_debye == pytest.approx((0, 1.85, 0), abs=1e-3)
    assert (candidate.name, candidate.relative_uncertainty) == ("water", 0.01)


def test_an_output_copied_from_a_terminal_has_spaces_after_its_lines(write):
    padded = water(0).replace("\n", "   \n")
    (clean,), (copied,) = (read_candidates(write("a.log", text)) for text in (water(0), padded))
    assert copied.rotor == clean.rotor


def test_an_ions_dipole_is_taken_about_its_centre_of_mass(write):
    text = gaussian([8, 1], [[0, 0, 0], [0, 0, 1]], [0, 0, 1], charge=-1)
    (candidate,) = read_candidates(write("ion.log", text))
    assert candidate.rotor.dipole_debye[0] == pytest.approx(1 + 4.8032 * 1.0078 / 17.0027, abs=1e-3)


ORCA = """\
* O   R   C   A *
CARTESIAN COORDINATES (ANGSTROEM)
---------------------------------
  Cl     0.000000    0.000000    0.000000
  H      0.750000    1.000000    0.000000

DIPOLE MOMENT
-------------

Method             : SCF
                                X                 Y                 Z
Electronic contribution:      0.100000000       0.100000000       0.000000000
Nuclear contribution   :      0.200000000       0.300000000       0.000000000
                        -----------------------------------------
Total Dipole Moment    :      0.300000000       0.400000000       0.000000000
****ORCA TERMINATED NORMALLY****
"""


def test_orca_gets_main_isotopes_and_debye(write):
    (candidate,) = read_candidates(write("hcl.out", ORCA))
    reduced = HYDROGEN * CHLORINE_35 / (HYDROGEN + CHLORINE_35)
    assert candidate.rotor.kind == "linear"
    assert candidate.rotor.b_mhz == pytest.approx(505_379 / (reduced * 1.25**2), rel=1e-6)
    assert candidate.rotor.dipole_debye == pytest.approx((0.5 * 2.541746, 0, 0), rel=1e-5)


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (water(0).replace("Normal", "Error"), "did not end normally"),
        (water(0) + " Proceeding to internal job step number  2.\n", "did not end normally"),
        (ORCA + "The optimization did not converge\n", "did not end normally"),
        (ORCA.replace("Total Dipole", "Total"), "gives no dipole moment"),
        (ORCA.replace("0.750000", "0.75.000"), "cannot be read"),
        (ORCA.replace("0.750000", "0.75E166"), "cannot be read"),
        (gaussian([8, 8], [[0, 0, 0], [0, 0, 1.2]], [0, 0, 0]), "has no dipole"),
        ("1.5 2.5\n", "not an output of Gaussian or ORCA"),
    ],
    ids=lambda value: value if len(value) < 40 else "",
)
def test_refusals_name_the_file_and_the_cause(write, text, cause):
    with pytest.raises(InputError, match=rf"job\.out: .*{cause}"):
        read_candidates(write("job.out", text))


def test_published_outputs(shared_data):
    folder = shared_data / "qchem"
    for name, expected in json.loads((folder / "expected.json").read_text()).items():
        if not any(expected["abs_mu_abc_D"]):
            with pytest.raises(InputError, match=f"{name}: the molecule has no dipole"):
                read_candidates(folder / name)
            continue
        rotor = read_candidates(folder / name)[0].rotor
        assert [rotor.a_mhz, rotor.b_mhz, rotor.c_mhz] == pytest.approx(
            expected["ABC_MHz"], abs=2e-3
        )
        assert rotor.dipole_debye == pytest.approx(expected["abs_mu_abc_D"], abs=2e-4)

from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from chirpwise.backend.errors import InputError
from chirpwise.backend.spectroscopy.lookalikes import PROPENE
from chirpwise.backend.spectroscopy.rotor import Rotor

QUARTIC = {"DeltaJ": 5e-3, "DeltaJK": -4e-3, "DeltaK": 1e-2, "deltaJ": 2e-3, "deltaK": -6e-4}
DISTORTED = Rotor(10_165.2, 7_515.16, 4_910.2, (1.1, 2.0, 0.6), QUARTIC)
EVERYWHERE = (0, np.inf)


@st.composite
def tops(draw):
    c = draw(st.floats(1_500, 10_000))
    b = c * draw(st.floats(1, 2))
    return Rotor(b * draw(st.floats(1, 8)), b, c, (1.0, 0.7, 0.4))


def dense_levels(rotor, j):
    """A Ja² + B Jb² + C Jc² from the angular momentum matrices, quantised along c."""
    m = np.arange(-j, j + 1.0)
    up = np.diag(np.sqrt(j * (j + 1) - m[:-1] * (m[:-1] + 1)), -1)
    plus, minus = (up + up.T) / 2, (up - up.T) / 2
    matrix = rotor.a_mhz * plus @ plus - rotor.b_mhz * minus @ minus + rotor.c_mhz * np.diag(m**2)
    return np.linalg.eigvalsh(matrix)


def assert_matches_dense_levels(rotor, lines):
    energy = {j: dense_levels(rotor, j) for j in set(lines.quanta[:, ::3].ravel())}
    ends = [[energy[j][j + ka - kc] for j, ka, kc in row.reshape(2, 3)] for row in lines.quanta]
    np.testing.assert_allclose(lines.frequency_mhz, np.dot(ends, [1, -1]), rtol=0, atol=1e-3)


@given(tops())
def test_frequencies_and_labels_match_a_dense_diagonalisation(rotor):
    assert_matches_dense_levels(rotor, rotor.transitions((1_000, 200_000), 5).lines)


@pytest.mark.parametrize("a_mhz", [2_100, 3_500, 30_000])
def test_high_j_survives_the_cut_basis_and_the_slabs(a_mhz):
    rotor = Rotor(a_mhz, 2_000, 1_400, (1, 1, 1))
    lines = rotor.transitions((70_000, 75_000), 150).lines
    assert lines.quanta[:, 0].max() > 110
    assert_matches_dense_levels(rotor, lines)


@given(tops())
def test_line_strengths_of_a_level_sum_to_its_degeneracy(rotor):
    """In the hot limit I ∝ ν² S μ², and Σ S = 2J + 1 for each axis."""
    rotor = replace(rotor, a_mhz=rotor.a_mhz + 40, b_mhz=rotor.b_mhz * 1.003)
    found = rotor.transitions(EVERYWHERE, 100_000, weakest=1e-25, j_limit=4)
    lines = found.lines
    strength = lines.intensity / lines.frequency_mhz**2 / np.square(rotor.dipole_debye)[found.axis]
    levels = lines.quanta.reshape(-1, 2, 3)
    sums = [
        strength[(levels == level).all(axis=2).any(axis=1) & (found.axis == axis)].sum() / weight
        for level, weight in (((0, 0, 0), 1), ((2, 1, 1), 5), ((3, 1, 3), 7))
        for axis in range(3)
    ]
    np.testing.assert_allclose(sums, sums[0], rtol=1e-3)


def test_an_oblate_top_has_lines_at_2bj_only():
    lines = Rotor(5_000, 5_000, 2_700, (0, 0, 1)).transitions((0, 45_000), 10).lines
    np.testing.assert_allclose(lines.frequency_mhz, 10_000 * lines.quanta[:, 0])
    assert len(lines) == 1 + 3 + 5 + 7
    assert len(Rotor(5_000, 5_000, 2_700, (0, 0, 1)).transitions((1, 9_000), 10).lines) == 0


@pytest.mark.parametrize(
    "rotor",
    [
        DISTORTED,
        replace(DISTORTED, distortion_mhz={"DJ": 3e-3, "d1": -7e-4, "d2": -3e-5}),
        Rotor(None, 6_081.5, 6_081.5, (0.7, 0, 0), {"DJ": 1.3e-3}),
    ],
)
def test_the_gradient_matches_finite_differences(rotor):
    found = rotor.transitions((20_000, 60_000), 10)
    frequency, gradient = rotor.predict(found.lines.quanta)
    np.testing.assert_allclose(frequency, found.lines.frequency_mhz, rtol=0, atol=1e-5)
    np.testing.assert_allclose(gradient, found.gradient, rtol=1e-6, atol=1e-4)
    for step, slope in zip(np.diag([1e-2] * 3 + [1e-5] * 5), gradient.T, strict=True):
        above, below = (
            rotor.with_constants(rotor.constants_mhz + sign * step).predict(found.lines.quanta)[0]
            for sign in (1, -1)
        )
        np.testing.assert_allclose((above - below) / 2 / step.sum(), slope, rtol=1e-5, atol=1e-2)


def test_predict_answers_for_any_quanta():
    bent = replace(PROPENE, distortion_mhz={"DeltaK": 500.0})
    assert np.isfinite(bent.predict(np.array([[21, 20, 1, 20, 20, 0]]))[0]).all()
    assert PROPENE.predict(np.empty((0, 6), int))[1].shape == (0, 8)


def test_a_cold_sample_still_has_its_strongest_lines_in_a_high_band():
    lines = PROPENE.transitions((260_000, 290_000), 2).lines
    deep = PROPENE.transitions((260_000, 290_000), 2, weakest=1e-40).lines
    strong = deep.frequency_mhz[deep.intensity > 1e-6 * deep.intensity.max()]
    assert len(strong) > 5
    assert np.abs(strong[:, None] - lines.frequency_mhz).min(axis=1).max() < 1e-4


def test_a_j_limit_leaves_intensities_alone():
    whole, cut = (PROPENE.transitions((0, 20_000), 300, j_limit=j).lines for j in (None, 5))
    assert cut.quanta.max() == 5
    first = [lines.intensity[lines.quanta[:, 3] == 0] for lines in (whole, cut)]
    np.testing.assert_allclose(*first, rtol=1e-3)


def test_a_light_rotor_stops_where_its_quartic_terms_turn_over():
    water = Rotor(835_840, 435_352, 278_139, (0, 1.86, 0), {"DeltaJ": 37.6, "DeltaK": 973.3})
    lines = water.transitions((0, 1e6), 1_000).lines
    assert lines.quanta[:, 1].max() <= np.sqrt(835_840 / 2 / 973.3)
    assert lines.lower_energy_k.min() == pytest.approx(34.23, abs=0.01)  # 1(0,1), at B + C.


def test_a_floppy_rotor_gains_no_lines_from_collapsed_levels():
    rigid = Rotor(5_000, 2_000, 1_500, (1, 1, 0))
    floppy = replace(rigid, distortion_mhz={"DeltaJK": 0.15})
    before, after = (r.transitions((8_000, 18_000), 100).lines for r in (rigid, floppy))
    assert after.lower_energy_k[after.quanta[:, 3] > 100].min() > 300
    first = [lines.intensity[lines.quanta[:, 3] == 1].sum() for lines in (before, after)]
    assert first[1] == pytest.approx(first[0], rel=0.15)


def test_spin_weights_scale_or_remove_lines():
    plain, weighted = (
        replace(PROPENE, spin_weights=weights).transitions((60_000, 80_000), 100, weakest=1e-3)
        for weights in ((), (1, 1, 3, 3))
    )
    for ka, factor in ((0, 0.5), (1, 1.5)):
        before, after = (
            t.lines.intensity[(t.lines.quanta[:, :2] == (4, ka)).all(axis=1) & (t.axis == 0)]
            for t in (plain, weighted)
        )
        np.testing.assert_allclose(after, factor * before, rtol=1e-3)
    dioxide = Rotor(60_779, 10_318, 8_800, (0, 1.6, 0), spin_weights=(1, 0, 0, 1))
    assert not (dioxide.transitions((0, 1e5), 30).lines.quanta[:, 1:3].sum(axis=1) % 2).any()


def test_spin_isomers_keep_their_shares_in_a_jet():
    """At 0.1 K a quarter of formaldehyde is in 0(0,0). Its ortho levels, 15 K up, hold the rest."""
    rotor = Rotor(281_971, 38_834, 34_004, (2.3, 0, 0))
    plain, frozen = (
        replace(rotor, spin_weights=weights).transitions((0, 80_000), 0.1).lines
        for weights in ((), (1, 1, 3, 3))
    )
    assert [frozen.label(i) for i in (0, -1)] == ["1(1,0) ← 1(1,1)", "1(0,1) ← 0(0,0)"]
    assert frozen.intensity[-1] == pytest.approx(plain.intensity[-1] / 4, rel=1e-6)


def test_of_too_many_lines_the_strongest_are_kept():
    every = DISTORTED.transitions((0, 50_000), 20).lines
    kept = DISTORTED.transitions((0, 50_000), 20, most=50).lines
    np.testing.assert_array_equal(np.sort(kept.intensity), np.sort(every.intensity)[-50:])


@pytest.mark.parametrize(
    ("rotor", "message"),
    [
        (Rotor(46.7, 9.2, 8.1, (1, 0, 0)), "over the limit of 400.*in MHz"),
        (replace(PROPENE, distortion_mhz={"DeltaJ": 6.5}), "not kHz"),
        (replace(PROPENE, distortion_mhz={"DeltaJK": 300.0}), "not kHz"),
    ],
)
def test_constants_in_the_wrong_unit_are_refused(rotor, message):
    with pytest.raises(InputError, match=message):
        rotor.transitions((65_000, 85_000), 300)

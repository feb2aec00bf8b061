"""Images that meet by chance, in FIDs made here from damped cosines."""

import numpy as np

from chirpwise.backend.setup.profile.plan import plan, receive_lo_mhz, spare_tunings
from chirpwise.backend.spectrometer import Fid
from chirpwise.instruments.composed.cleaning import in_both
from tests.instruments.benches import SHARED

WINDOW_MHZ = (75_000, 75_100)
LOS_MHZ = [
    receive_lo_mhz(SHARED, tuning)
    for tuning in (*plan(SHARED, WINDOW_MHZ), *spare_tunings(SHARED, WINDOW_MHZ))
]
TIME_US = np.arange(2300) / 1000


def cleaned(lines_mhz, rng):
    """The spectrum over its noise, and the number of spare settings that it took."""

    def fid(lo_mhz):
        if_mhz = np.abs(np.subtract(lines_mhz, lo_mhz))
        tones = np.cos(2 * np.pi * np.outer(if_mhz, TIME_US)).sum(axis=0)
        return Fid(tones * np.exp(-TIME_US / 0.76) + rng.normal(0, 1, 2300), 0.001, lo_mhz, "upper")

    agreed, spares = in_both(*map(fid, LOS_MHZ[:2]), WINDOW_MHZ), 0
    while agreed.doubtful and spares < 3:
        agreed, spares = agreed.checked_by(fid(LOS_MHZ[2 + spares])), spares + 1
    return agreed.spectrum.magnitude / agreed.part_noise, spares


def test_two_images_that_meet_leave_no_peak_wherever_they_meet():
    rng = np.random.default_rng(0)
    for ghost_mhz in rng.uniform(75_002, 75_098, 40):
        heights, spares = cleaned([2 * lo_mhz - ghost_mhz for lo_mhz in LOS_MHZ[:2]], rng)
        assert spares
        assert heights.max() < 4


def test_no_spare_setting_is_spent_on_a_line_or_an_image_that_stands_alone():
    rng = np.random.default_rng(0)
    heights, spares = cleaned([75_050], rng)
    assert (heights.max() > 8, spares) == (True, 0)
    heights, spares = cleaned([2 * LOS_MHZ[0] - 75_050], rng)
    assert (heights.max() < 4, spares) == (True, 0)

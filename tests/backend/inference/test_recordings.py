"""Published spectra with known answers."""

import pytest

from chirpwise.backend import Identifier, Request, read_candidates, read_spectra
from chirpwise.backend.inference.survey import survey

TOLUENE = "2,3,4-trifluorotoluene"


@pytest.fixture(scope="module")
def judge(shared_data):
    library = read_candidates(shared_data / "catalogs" / "library")

    def judge(folder, temperature_k, table=None, mixture=False):
        spectra = read_spectra(shared_data / "measured" / folder)
        tables = shared_data / "measured" / "trifluorotoluene_candidates"
        candidates = library + (read_candidates(tables / table) if table else [])
        found = survey(spectra)
        shape = (
            found.band_mhz,
            found.segment_mhz,
            found.linewidth_mhz,
            temperature_k,
            len(spectra),
        )
        engine = Identifier(candidates, *shape, mixture=mixture, doppler_ppm=found.doppler_ppm)
        for each in spectra:
            engine.tell(
                Request(*each.frequency_mhz[[0, -1]], 1), each.frequency_mhz, each.magnitude
            )
        return engine.result

    return judge


def test_trifluorotoluene_is_named_only_when_it_is_listed(judge):
    assert judge("trifluorotoluene", 2, "fitted.csv").names == (TOLUENE,)
    assert judge("trifluorotoluene", 2).verdict == "none"


def test_trifluorotoluene_is_fitted_from_estimates(judge):
    result = judge("trifluorotoluene", 2, "estimated.csv")
    assert (result.names[0], result.also_present) == (TOLUENE, ())
    constants = [result.fitted[TOLUENE][f"{axis}_mhz"] for axis in "abc"]
    assert constants == pytest.approx([2086.9, 1201.4, 766.0], abs=0.5)


def test_the_methyl_rotors_second_set_of_lines_is_not_a_second_isomer(judge):
    result = judge("trifluorotoluene", 2, "estimated.csv", mixture=True)
    assert (result.verdict, result.names) == ("indistinguishable", ())
    assert "2,3,6-trifluorotoluene" not in result.untested


def test_the_cell_holds_two_species_and_cannot_test_the_main_one(judge):
    result = judge("ocs_cell", 300, mixture=True)
    assert set(result.names) == {"OC34S", "OCS_v2=1"}
    assert "OCS_v=0" in result.untested


@pytest.mark.parametrize("folder", ["ocs_jet_windowed", "ocs_jet_unwindowed"])
def test_the_jet_ranks_four_isotopologues_first(judge, folder):
    result, species = judge(folder, 2, mixture=True), {"OCS_v=0", "OC34S", "O13CS", "18OCS"}
    assert set(sorted(result.probabilities, key=result.probabilities.get)[-4:]) == species
    assert {"OCS_v=0", "OC34S"} <= set(result.names) <= species
    natural = 4.25 / 94.99
    assert result.abundances["OC34S"].value == pytest.approx(natural, rel=0.5)

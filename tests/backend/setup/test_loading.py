import shutil
from types import SimpleNamespace

import pytest

from chirpwise.backend.errors import InputError
from chirpwise.backend.session import Session
from chirpwise.backend.session.presets import preset_names, remove_preset, save_preset
from chirpwise.backend.setup import Setup
from chirpwise.backend.setup.checks import estimate_bytes, problems
from chirpwise.backend.setup.loading import demo_names, load_candidates, load_setup
from chirpwise.backend.setup.section import from_toml, to_toml
from chirpwise.instruments.factory import connect
from tests.backend.run.support import finish, molecules, new_session, small_setup

TYPED = {"name": "x", "a_mhz": 9000, "b_mhz": 3000, "c_mhz": 2400, "dipole_debye": (1, 0, 0)}


@pytest.mark.parametrize("name", demo_names())
def test_each_demo_is_sound_and_survives_printing(name):
    setup = load_setup(name)
    candidates = load_candidates(setup)
    assert from_toml(Setup, to_toml(setup), name) == setup
    assert "propene" in [candidate.name for candidate in candidates]
    assert problems(setup, candidates, connect(setup, candidates).capabilities) == []


def test_the_demos_propene_is_exact_only_against_a_simulation(tmp_path):
    demo = load_setup()
    exact = load_candidates(demo)
    assert {candidate.relative_uncertainty for candidate in exact} == {0}
    real = Setup.model_validate(dict(demo) | {"instrument": {"kind": "rack", "profile": "bench"}})
    assert {candidate.relative_uncertainty for candidate in load_candidates(real)} == {0.01}
    with Session.open(new_session(tmp_path / "a.chirp", real, exact)) as session:
        assert {candidate.relative_uncertainty for candidate in session.candidates} == {0.01}
        assert not isinstance(session.setup.instrument.profile, str)


@pytest.mark.parametrize(
    ("origin", "distortion_mhz", "least_mhz", "most_mhz"),
    [("measured", {"DeltaJ": 1e-3}, 0, 0), ("Measured", {}, 0.5, 100), ("computed", {}, 300, 3000)],
)
def test_typed_constants_are_as_vague_as_their_origin(origin, distortion_mhz, least_mhz, most_mhz):
    typed = TYPED | {"origin": origin, "distortion_mhz": distortion_mhz}
    (candidate,) = load_candidates(Setup(candidates={"constants": [typed]}))
    lines = candidate.lines((65_000, 85_000), 30)
    assert least_mhz <= lines.uncertainty_mhz[lines.intensity.argmax()] <= most_mhz


def test_choices_may_be_in_any_case_and_gigahertz_are_caught():
    text = "[method]\nacquisition = 'MSTD'\n[instrument]\nsegment_mhz = 50"
    setup = from_toml(Setup, text, "It")
    assert (setup.method.acquisition, setup.instrument.kind) == ("mstd", "simulator")
    with pytest.raises(InputError, match="looks like GHz"):
        from_toml(Setup, "band_mhz = [65, 85]", "It")


def test_paths_start_from_the_setup_files_folder(tmp_path):
    (tmp_path / "lines.csv").write_text("frequency_mhz,intensity\n10100,1\n10400,2\n")
    (tmp_path / "s.toml").write_text('[candidates]\npaths = ["lines.csv"]\nlibrary = ["OCS"]')
    names = [candidate.name for candidate in load_candidates(load_setup(tmp_path / "s.toml"))]
    assert names == ["lines", "carbonyl sulfide"]


def test_all_faults_of_a_file_are_told_at_once(tmp_path):
    path = tmp_path / "s.toml"
    path.write_text(
        "band_mhz = [9, 1]\n[sample]\ntemprature_k = 2\n[[candidates.constants]]\nname = 'x'\n"
        "b_mhz = 1\ndipole_debye = [1, 0, 0]"
    )
    with pytest.raises(InputError, match=r"(?s)band_mhz.*temprature_k.*origin"):
        load_setup(path)
    with pytest.raises(InputError, match=r"(?s)gone\.cat.*unobtainium"):
        load_candidates(Setup(candidates={"paths": ["gone.cat"], "library": ["unobtainium"]}))


def test_problems_are_collected_with_their_sections(tmp_path, monkeypatch):
    setup = small_setup()
    capabilities = connect(setup, molecules()).capabilities
    wider = setup.model_copy(update={"band_mhz": (9_000, 11_000)})
    found = problems(wider, molecules() * 2, capabilities, tmp_path / "no" / "a.chirp")
    assert [problem.section for problem in found] == ["candidates", "band_mhz", "file"]
    monkeypatch.setattr(shutil, "disk_usage", lambda _: SimpleNamespace(free=1e6))
    (problem,) = problems(setup, molecules(), capabilities, tmp_path / "a.chirp")
    assert "1 MB free" in problem.text


def test_the_size_estimate_is_near_that_of_a_run_without_a_verdict(tmp_path):
    setup = small_setup({"molecules": {}, "empty": True})
    snapshot = finish(new_session(tmp_path / "a.chirp", setup))
    assert 0.1 < snapshot.path.stat().st_size / estimate_bytes(setup, snapshot.capabilities) < 1.5


def test_a_preset_does_not_replace_the_default_demo():
    setup = small_setup(seed=7)
    save_preset("propene", setup, molecules(), connect(setup, molecules()).capabilities)
    assert (load_setup("propene").seed, load_setup().candidates.look_alikes) == (7, 9)


@pytest.mark.parametrize("name", ["Jet, 2 K", "../a/b: é?", "con"])
def test_a_preset_keeps_its_name_and_its_candidates(name):
    setup = small_setup(seed=7)
    for candidates in (molecules(2), molecules(3)):
        save_preset(name, setup, candidates, connect(setup, candidates).capabilities)
    assert preset_names() == [name]
    assert load_setup(name).seed == 7
    assert [candidate.name for candidate in load_candidates(load_setup(name))] == ["a", "b", "c"]
    remove_preset(name)
    with pytest.raises(InputError, match="no file, demo or preset"):
        load_setup(name)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("[sample]\ntemperature = 2", "did you mean temperature_k, under [sample]?"),
        ("[candidates]\nband_mhz = [8000, 9000]", "mean band_mhz, above the first section?"),
        ("confidence = 0.9", "did you mean confidence, under [stopping]?"),
        ("[instrument]\nqqq = 1", "instrument.qqq: there is no such setting; check"),
        ("[instrument]\nlinewidth_mhz = 0", ": instrument.linewidth_mhz: should be"),
        ("[candidates]\nlibrary = 'OCS'", "should be a list in [brackets], not 'OCS'"),
        ("[sample]\nmixture = True", "true and false are in lower case"),
    ],
)
def test_a_slip_is_explained_in_the_files_own_terms(text, message):
    with pytest.raises(InputError) as refusal:
        from_toml(Setup, text, "It")
    assert message in str(refusal.value)


def test_a_rotor_too_heavy_for_its_temperature_is_named_before_any_prediction():
    heavy = TYPED | {"origin": "computed", "a_mhz": 300, "b_mhz": 90, "c_mhz": 70}
    warm, jet = (
        Setup(candidates={"constants": [heavy]}, sample={"temperature_k": kelvin})
        for kelvin in (300, 2)
    )
    ((section, text),) = problems(warm, load_candidates(warm), None)
    assert section == "candidates"
    assert text.startswith("x: At 300 K, C = 70 MHz needs J up to 668, over the limit of 400")
    assert problems(jet, load_candidates(jet), None) == []

import json
import subprocess
import sys

import numpy as np
import pytest
from click.testing import CliRunner

from chirpwise.backend import Candidate, library
from chirpwise.backend.errors import InstrumentError
from chirpwise.backend.paper.engine import PaperEngine
from chirpwise.backend.session import Session
from chirpwise.backend.setup.loading import demo_names
from chirpwise.cli import driving
from chirpwise.cli.main import COMMANDS, main
from tests.backend.run.support import Spy, new_session, small_setup

HEADER = "name,a_mhz,b_mhz,c_mhz,mu_a_debye,mu_b_debye,mu_c_debye,relative_uncertainty\n"
CONSTANTS = {"a_mhz": 5200.0, "b_mhz": 1900.0, "c_mhz": 1400.0, "dipole_debye": (1, 1, 0)}


@pytest.fixture(autouse=True)
def _in_an_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def chirpwise(*arguments):
    return CliRunner().invoke(main, list(map(str, arguments)), catch_exceptions=False)


def result_of(*arguments):
    outcome = chirpwise(*arguments, "--json")
    assert outcome.exit_code == 0, outcome.stderr
    return json.loads(outcome.stdout)


@pytest.fixture
def recording(tmp_path):
    """A jet spectrum made by hand, and a table with its molecule among two others."""
    lines = Candidate.from_constants("x", **CONSTANTS).lines((8_000, 18_000), 2)
    frequency_mhz = np.arange(8_000, 18_000, 0.25)
    rng = np.random.default_rng(0)
    signal = rng.normal(size=frequency_mhz.size) + 1j * rng.normal(size=frequency_mhz.size)
    strong = lines.take(lines.intensity > 0.02 * lines.intensity.max())
    for line_mhz, intensity in zip(strong.frequency_mhz, strong.intensity, strict=True):
        signal += 200 * intensity / lines.intensity.max() / (1 + 4j * (frequency_mhz - line_mhz))
    np.savetxt(tmp_path / "jet.txt", np.c_[frequency_mhz, np.abs(signal)], "%.4f")
    rows = "[red]x,5200,1900,1400,1,1,0,0\ny,5300,1850,1390,1,1,0,0\nz,4100,2000,1500,1,1,0,0"
    (tmp_path / "table.csv").write_text(HEADER + rows)
    return ("identify", "jet.txt", "--temperature", "2")


def test_the_printed_setup_runs_like_the_demo_and_show_and_resume_repeat_its_result(tmp_path):
    (tmp_path / "s.toml").write_text(chirpwise("setup").stdout, encoding="utf-8")
    result = result_of("run", "--out", "demo.chirp")
    assert (result["verdict"], result["names"]) == ("identified", ["propene"])
    assert result_of("run", "s.toml", "--out", "printed.chirp") == result
    before = (tmp_path / "demo.chirp").read_bytes()
    assert result_of("show", "demo.chirp") == result_of("resume", "demo.chirp") == result
    assert "never overwritten" in chirpwise("run", "--out", "demo.chirp").stderr
    assert (tmp_path / "demo.chirp").read_bytes() == before
    assert "look-alike" in chirpwise("show", "demo.chirp").stdout


def test_any_verdict_exits_with_zero_and_the_budget_can_be_extended(tmp_path):
    setup = small_setup({"molecules": {}, "empty": True}, stopping={"budget_shots": 20_000})
    path = new_session(tmp_path / "a.chirp", setup)
    assert result_of("resume", path)["names"] == []
    assert result_of("resume", path, "--extend", 2)["shots"] == 40_000


def test_a_fault_exits_with_its_message_and_names_what_may_still_be_on(tmp_path, monkeypatch):
    path = new_session(tmp_path / "a.chirp")
    spy = Spy({1: InstrumentError("The scope did not trigger.")}, unconfirmed=("AWG",))
    monkeypatch.setattr(driving, "connect", spy)
    outcome = chirpwise("resume", path, "--json")
    assert (outcome.exit_code, outcome.stdout) == (1, "")
    assert all(text in outcome.stderr for text in ("did not trigger", "resume", "by hand: AWG"))


def test_a_run_that_could_not_connect_leaves_no_session_in_the_way(monkeypatch):
    monkeypatch.setattr(driving, "connect", Spy({"open": InstrumentError("No answer.")}))
    assert "No answer." in chirpwise("run", "--out", "a.chirp").stderr
    assert chirpwise("run", "--out", "a.chirp").exit_code == 0


def test_identify_needs_no_session_and_can_save_one(recording, tmp_path):
    arguments = (*recording, "--candidates", "table.csv")
    result = result_of(*arguments)
    assert (result["verdict"], result["names"]) == ("identified", ["[red]x"])
    assert not list(tmp_path.glob("*.chirp*"))
    assert "[red]x  " in chirpwise(*arguments, "--out", "jet.chirp").stdout
    assert result_of("show", "jet.chirp") == result
    assert result_of(*arguments, "jet.txt") == result
    assert result_of(*arguments, "--mask", 8_000, 18_000)["names"] == []


def test_the_published_engine_keeps_the_users_population_in_the_session(tmp_path, monkeypatch):
    given, begin = [], PaperEngine.__init__

    def spy(self, *arguments, **settings):
        given.append((settings["update"], [each.rotor.a_mhz for each in settings["population"]]))
        begin(self, *arguments, **settings)

    monkeypatch.setattr(PaperEngine, "__init__", spy)
    (folder := tmp_path / "setups").mkdir()
    (folder / "s.toml").write_text(
        "band_mhz = [8000, 18000]\n[sample]\ntemperature_k = 2\n[stopping]\nbudget_s = 0.1\n"
        "[candidates]\nlibrary = ['OCS', 'furan']\n[instrument]\nsegment_mhz = 500\n"
        "[method]\nengine = 'published'\nupdate = 'Whole'\npopulation = 'mine.csv'"
    )
    assert "mine.csv, is no file" in chirpwise("run", "setups/s.toml", "--out", "a.chirp").stderr
    (folder / "mine.csv").write_text(
        "A,B,C,mua,mub,muc\n5200.5,1900,1400,1,1,0\n6e3,2e3,1700,1,0,1"
    )
    first = result_of("run", "setups/s.toml", "--out", "a.chirp")
    (folder / "mine.csv").unlink()
    assert result_of("run", "a.chirp", "--out", "again.chirp") == first
    assert result_of("resume", "a.chirp", "--extend", 2)["shots"] > first["shots"]
    assert given == [("whole", [5200.5, 6000])] * 3


def test_a_fit_goes_to_the_library_as_an_accurate_candidate(recording, tmp_path):
    (tmp_path / "guess.csv").write_text(HEADER + "x,5210,1897,1403,1,1,0,0.003")
    outcome = chirpwise(*recording, "--candidates", "guess.csv", "--save-fit", "mine")
    assert "Fit of x" in outcome.stdout
    assert library.find("mine").rotor.a_mhz == pytest.approx(5200, abs=0.2)
    assert result_of(*recording, "--library", "mine")["names"] == ["mine"]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("show gone.chirp", "does not exist"),
        ("gone.chirp", "does not exist"),
        ("show .", "is a folder"),
        ("resume junk.txt", "not a Chirpwise session"),
        ("shw", "No such command"),
        ("setup propane", "no file, demo or preset"),
        ("run junk.txt --out a.chirp", "not valid TOML"),
        ("run empty.toml --out a.chirp", "no candidates"),
        ("run --out no/a.chirp", "does not exist"),
        ("identify junk.txt", "--candidates"),
        ("identify junk.txt --library OCS", "junk.txt"),
        ("identify junk.txt --candidates gone.cat", "gone.cat"),
        ("identify junk.txt --library OCS --temperature nan", "temperature"),
    ],
)
def test_bad_input_gets_one_message_and_leaves_nothing(tmp_path, arguments, message):
    (tmp_path / "junk.txt").write_text("no numbers here\n" * 50)
    (tmp_path / "empty.toml").touch()
    outcome = chirpwise(*arguments.split())
    assert (outcome.exit_code > 0, outcome.stdout) == (True, "")
    assert message in outcome.stderr
    assert outcome.stderr.count("Error:") == 1
    assert len(list(tmp_path.iterdir())) == 2


def test_a_session_or_nothing_opens_the_window(tmp_path, monkeypatch):
    opened = []
    monkeypatch.setattr("chirpwise.gui.launch.launch", opened.append)
    path = new_session(tmp_path / "a.chirp")
    assert chirpwise().exit_code == chirpwise(path).exit_code == 0
    assert opened == [None, path]


def test_a_running_session_can_be_shown_but_not_resumed(tmp_path):
    path = new_session(tmp_path / "a.chirp")
    with Session.open(path, write=True):
        assert result_of("show", path)["verdict"] == "undecided"
        assert "open in another" in chirpwise("resume", path).stderr


def test_help_is_complete_and_imports_no_numerics():
    command = [sys.executable, "-X", "importtime", "-m", "chirpwise.cli", "--help"]
    done = subprocess.run(command, capture_output=True, text=True, check=True)
    assert all(name in done.stdout for name in COMMANDS)
    assert not any(name in done.stderr for name in ("numpy", "pydantic", "PySide6"))
    assert all(chirpwise(name, "--help").exit_code == 0 for name in COMMANDS)
    assert all(name in chirpwise("setup", "--help").stdout for name in demo_names())


@pytest.mark.parametrize(("demo", "warned"), [("bench", True), ("propene", False)])
def test_showing_a_crashed_rack_session_warns_of_the_outputs(tmp_path, demo, warned):
    (tmp_path / "a.toml").write_text(chirpwise("setup", demo).stdout, encoding="utf-8")
    chirpwise("run", "a.toml", "--out", "a.chirp")
    with Session.open(tmp_path / "a.chirp", write=True) as session:
        session.set_facts(running=True)
    assert ("outputs may still be on" in chirpwise("show", "a.chirp").stderr) == warned

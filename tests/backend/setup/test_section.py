from unittest.mock import Mock

import pytest
from hypothesis import given
from hypothesis import strategies as st

from chirpwise.backend.errors import InputError
from chirpwise.backend.setup.instrument import RackSetup, SimulatorSetup
from chirpwise.backend.setup.section import from_toml, read_toml, to_toml, write_toml


@given(name=st.text(), strength=st.floats(1e-9, 1e6), narrowest_mhz=st.none() | st.floats(2, 100))
def test_settings_come_back_exactly(name, strength, narrowest_mhz):
    sample = {"molecules": {name: 1}, "strength": strength}
    settings = SimulatorSetup(narrowest_mhz=narrowest_mhz, sample=sample)
    assert from_toml(SimulatorSetup, to_toml(settings), "it") == settings


def test_every_fault_is_listed_by_its_place():
    text = "shot_s = -1\n[sample]\nstrenght = 2\n[sample.conditions]\noffset_mhz = nan"
    with pytest.raises(InputError) as refusal:
        from_toml(SimulatorSetup, text, "mine.toml")
    for part in ("mine.toml", "shot_s:", "sample.strenght: there is no", "conditions.offset_mhz:"):
        assert part in str(refusal.value)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("shot_s = 0,1", "decimal point"),
        pytest.param("a = " + "[" * 5000, "not valid TOML", id="nested too deep"),
        ("narrowest_mhz = 200", "wider than the widest"),
        ("narrowest_mhz = 1", "four line widths"),
        ("[sample]\nempty = true\nmolecules = {a = 1}", "holds no molecules"),
    ],
)
def test_a_mistake_is_explained(text, message):
    with pytest.raises(InputError, match=message):
        from_toml(SimulatorSetup, text, "it")


def test_a_faulty_profile_in_a_setup_is_not_also_blamed_for_being_no_name():
    with pytest.raises(InputError, match=r"profile\.band_mhz: this setting is required") as refusal:
        from_toml(RackSetup, "[profile]\nnotes = 'mine'", "it")
    assert "string" not in str(refusal.value)


def test_a_file_from_notepad_is_read(tmp_path):
    (path := tmp_path / "mine.toml").write_bytes(b"\xef\xbb\xbfspeed = 3\r\n")
    assert read_toml(SimulatorSetup, path).speed == 3


def test_a_failed_write_keeps_the_old_settings(tmp_path, monkeypatch):
    write_toml(SimulatorSetup(speed=3), path := tmp_path / "mine.toml")
    monkeypatch.setattr("os.fsync", Mock(side_effect=OSError(28, "No space left on device")))
    with pytest.raises(InputError, match="Cannot write"):
        write_toml(SimulatorSetup(speed=4), path)
    assert read_toml(SimulatorSetup, path).speed == 3

"""The stand-ins as any VISA client sees them, and whole runs through them."""

import asyncio
import socket

import pytest
import pyvisa

from benchmarks.rack import campaign, shows_its_window
from chirpwise.backend.errors import InputError
from chirpwise.instruments.rack import Rack
from chirpwise.instruments.rack.faults import Faults
from chirpwise.instruments.rack.server import TWINS
from tests.instruments.benches import WINDOW, cell, changed, in_loop, opened


@pytest.fixture
def synthesizer():
    with (
        Rack(changed(), cell(changed())) as rack,
        pyvisa.ResourceManager("@py").open_resource(
            rack.addresses["transmit LO"], read_termination="\n", write_termination="\n"
        ) as resource,
    ):
        yield resource


def test_short_long_and_relative_headers_mean_the_same(synthesizer):
    assert synthesizer.query(":source:frequency:cw 1.2e10;CW?;:FREQ?") == "12000000000;12000000000"


@pytest.mark.parametrize(
    ("command", "code"), [("FREQU 1e9", -113), ("FREQ 1e15", -222), ("OUTP MAYBE", -224)]
)
def test_a_bad_command_goes_to_the_error_queue_and_changes_nothing(synthesizer, command, code):
    synthesizer.write(command)
    assert synthesizer.query("SYST:ERR?").startswith(f"{code},")
    assert synthesizer.query("SYST:ERR?;:FREQ?;:OUTP?") == '+0,"No error";20000000000;0'


@pytest.mark.parametrize("model", TWINS)
def test_no_stand_in_is_brought_down_by_a_slip_of_the_keyboard(model):
    twin = TWINS[model]("instrument", Faults())
    for message in ("?", "? ", ":", ";?;", "*", "S1 ?", "F x", ","):
        twin.respond(message, lambda: None)
    asked = "ID" if "valon" in model else "*IDN?"
    assert twin.identity.encode() in twin.respond(asked, lambda: None)


def test_a_port_in_use_is_explained():
    with socket.create_server(("127.0.0.1", 0)) as taken:
        rack = Rack(changed(), cell(changed()), first_port=taken.getsockname()[1])
        with pytest.raises(InputError, match="cannot listen"), rack:
            pass


def test_runs_with_random_faults_lose_and_misfile_nothing(tmp_path):
    figures = asyncio.run(campaign(tmp_path, 3))
    assert [figure for figure in figures if not figure.met] == []


@in_loop
async def test_the_campaign_can_tell_a_misfiled_visit():
    lines_mhz = (75_010, 75_031, 75_077)
    async with opened(changed(), lines_mhz=lines_mhz) as (spectrometer, _):
        measurement = await spectrometer.measure(WINDOW, 0)
    assert shows_its_window(measurement, cell(changed(), lines_mhz))
    assert not shows_its_window(measurement, cell(changed(), (75_010, 75_031.7, 75_077)))
    assert not shows_its_window(measurement, cell(changed(), lines_mhz[:2]))

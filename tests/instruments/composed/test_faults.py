"""A fault costs a retry or a pause, and never a wrong record."""

import asyncio

import pytest

from chirpwise.backend.errors import InstrumentError
from chirpwise.backend.spectrometer import Request
from chirpwise.instruments.drivers.tektronix import Dpo70000, Dpo70000FastFrame
from chirpwise.instruments.rack import Fault
from chirpwise.instruments.rack.faults import RECORD_FAULTS
from tests.instruments.benches import (
    LINE_MHZ,
    MAKE_UPS,
    NEXT_LINE_MHZ,
    NEXT_WINDOW,
    WINDOW,
    changed,
    in_loop,
    opened,
    peaks_mhz,
)

OTHER = "awg7000, infiniium, valons"


def hasty(name="bench"):
    return changed(MAKE_UPS[name], timeout_s=0.3)


@pytest.mark.parametrize(
    ("name", "kind", "place", "after"),
    [
        *(("bench", kind, "digitizer", 0) for kind in RECORD_FAULTS),
        *((OTHER, kind, "digitizer", 0) for kind in ("cut block", "stale record", "no trigger")),
        ("bench", "timeout", "receive LO", 0),
        ("bench", "late reply", "digitizer", 0),
        (OTHER, "late reply", "transmit LO", 0),
        ("bench", "unlocked", "receive LO", 8),
        ("bench", "unlocked", "transmit LO", 22),
        (OTHER, "unlocked", "receive LO", 10),
        *(("bench", "dropped link", "chirp source", after) for after in (0, 8, 12, 18)),
        *(("bench", "dropped link", "digitizer", after) for after in (0, 22, 23)),
        ("gate on a 9520", "dropped link", "pulse generator", 0),
    ],
)
@in_loop
async def test_a_passing_fault_is_retried(name, kind, place, after, caplog):
    async with opened(hasty(name)) as (spectrometer, rack):
        await spectrometer.measure(WINDOW, 0)
        rack.inject(Fault(kind, place, after))
        measurement = await spectrometer.measure(NEXT_WINDOW, 1)
        assert [fault.kind for fault in rack.faults.struck] == [kind]
        assert f"The {place} " in caplog.text
        assert peaks_mhz(measurement) == pytest.approx([NEXT_LINE_MHZ], abs=0.2)


@pytest.mark.parametrize(
    ("kind", "place", "words"),
    [
        ("timeout", "receive LO", r"receive LO did not answer ':SOUR:FREQ .*within 0.3 s"),
        ("dropped link", "chirp source", "chirp source at TCPIP.* could not be reached for"),
        ("cut block", "digitizer", "digitizer .* ':CURVE\\?'"),
        ("no trigger", "digitizer", "digitizer had no trigger"),
        ("stale record", "digitizer", "previous record again"),
        ("zero record", "digitizer", "no signal and no noise"),
        ("clipped record", "digitizer", "clipped record. Raise its full scale"),
        ("unlocked", "transmit LO", "transmit LO is not locked"),
    ],
)
@in_loop
async def test_a_lasting_fault_stops_safely_says_why_and_can_be_continued(kind, place, words):
    async with opened(hasty()) as (spectrometer, rack):
        await spectrometer.measure(NEXT_WINDOW, 0)
        rack.inject(Fault(kind, place, lasting=True))
        with pytest.raises(InstrumentError, match=words):
            await spectrometer.measure(WINDOW, 1)
        assert rack.wiring.outputs_on() <= {place}
        rack.heal()
        assert peaks_mhz(await spectrometer.measure(WINDOW, 1)) == pytest.approx(
            [LINE_MHZ], abs=0.2
        )


@pytest.mark.parametrize(
    "meddle",
    [
        lambda rack: rack.wiring.chirps.stop(),
        lambda rack: rack.twins["transmit LO"].put("OUTPut[:STATe]", 0),
        lambda rack: rack.twins["receive LO"].put("[SOURce:]FREQuency[:CW]", 12.48e9),
        lambda rack: setattr(rack.twins["receive LO"], "was_unlocked", True),
    ],
    ids=["chirps stopped", "LO off", "LO moved", "lock lost and regained"],
)
@in_loop
async def test_a_record_is_dropped_if_a_source_changed_under_it(meddle):
    async with opened(changed()) as (spectrometer, rack):
        await spectrometer.measure(WINDOW, 0)
        rack.call(lambda: (meddle(rack), rack._inspect()))
        rack.log.clear()
        assert peaks_mhz(await spectrometer.measure(WINDOW, 1)) == pytest.approx(
            [LINE_MHZ], abs=0.2
        )
        assert ("digitizer", ":ACQUIRE:STATE OFF") in rack.log


@in_loop
async def test_clipping_that_an_average_would_hide_is_found_at_the_start():
    async with opened(changed(digitizer__full_scale_v=0.05), lines_mhz=()) as (spectrometer, _):
        assert not (await spectrometer.look(Request(75_000, 75_100, 100))).clipped
        await spectrometer.make_safe()
        with pytest.raises(InstrumentError, match="clipped"):
            await spectrometer.measure(Request(75_000, 75_100, 100), 0)


@in_loop
async def test_a_query_that_the_model_lacks_shows_the_instruments_own_error(monkeypatch):
    monkeypatch.setattr(Dpo70000, "progress", lambda self: self.numbers(":ACQUIRE:DONE?"))
    async with opened(hasty()) as (spectrometer, _):
        with pytest.raises(InstrumentError, match=r"':ACQUIRE:DONE\?'.* reports: -113"):
            await spectrometer.measure(WINDOW, 0)


@in_loop
async def test_a_setting_that_the_instrument_refuses_is_named():
    async with opened(changed(chirp_source__amplitude_v=0.1)) as (spectrometer, rack):
        with pytest.raises(InstrumentError, match=r"refused ':SOURCE1:VOLTAGE 0.1': -222"):
            await spectrometer.measure(WINDOW, 0)
        assert rack.wiring.outputs_on() == set()


@in_loop
async def test_frames_beyond_the_one_asked_for_are_an_error(monkeypatch):
    send = Dpo70000FastFrame.send
    monkeypatch.setattr(
        Dpo70000FastFrame,
        "send",
        lambda self, *sent: send(self, *(each for each in sent if "FRAMESTART" not in each)),
    )
    async with opened(changed(digitizer__model="tektronix-dpo70000-fastframe")) as (
        spectrometer,
        _,
    ):
        with pytest.raises(InstrumentError, match="more follows the block"):
            await spectrometer.measure(WINDOW, 0)


@in_loop
async def test_the_event_loop_runs_while_an_instrument_hangs():
    async with opened(changed(timeout_s=30)) as (spectrometer, rack):
        rack.inject(Fault("timeout", "digitizer"))
        visit = asyncio.create_task(spectrometer.measure(WINDOW, 0))
        while not rack.faults.struck:
            await asyncio.sleep(0.005)
        await asyncio.sleep(0.02)
        assert not visit.done()
        visit.cancel()
        assert await asyncio.wait_for(spectrometer.make_safe(), 10) == ()


@pytest.mark.parametrize("kind", [None, "dropped link", "unlocked"])
@in_loop
async def test_retuning_ahead_turns_nothing_on_takes_no_shot_and_survives_a_fault(kind):
    async with opened(hasty()) as (spectrometer, rack):
        await spectrometer.retune_ahead(WINDOW)
        assert rack.wiring.outputs_on() == set()
        await spectrometer.measure(WINDOW, 0)
        if kind:
            rack.inject(Fault(kind, "receive LO"))
        busy_s = rack.digitizer.busy_s
        await spectrometer.retune_ahead(NEXT_WINDOW)
        assert rack.digitizer.busy_s == busy_s
        rack.log.clear()
        measurement = await spectrometer.measure(NEXT_WINDOW, 1)
        assert peaks_mhz(measurement) == pytest.approx([NEXT_LINE_MHZ], abs=0.2)
        assert kind or rack.log[0][1].endswith(":ACQUIRE:STATE ON")


@pytest.mark.parametrize("name", ["bench", OTHER, "m8195a, fastframe, train"])
@in_loop
async def test_an_average_longer_than_the_timeout_is_no_lost_trigger(name, caplog):
    async with opened(hasty(name)) as (spectrometer, _):
        await spectrometer.measure(Request(75_000, 75_100, 6000), 0)
    assert "no trigger" not in caplog.text

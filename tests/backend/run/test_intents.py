import asyncio
from dataclasses import replace

import numpy as np
import pytest

from chirpwise.backend import Request, read_spectra
from chirpwise.backend.errors import InputError
from chirpwise.backend.run import Run, State, judge_spectra, rehearse, review
from chirpwise.backend.run.analysis import Analysis
from chirpwise.backend.session import Session
from chirpwise.backend.session.entries import RetuneCost
from chirpwise.backend.setup import Setup
from chirpwise.backend.spectroscopy.fourier import spectrum_of
from chirpwise.instruments.factory import connect
from tests.backend.run.support import (
    BAND_MHZ,
    Spy,
    finish,
    molecules,
    new_session,
    small_setup,
    stored,
    until,
)

EMPTY = {"molecules": {}, "empty": True}


async def to_rest(run, intent):
    await intent
    await run.wait()
    assert run.snapshot.fault == ""
    return run.snapshot.view


async def test_measuring_by_hand_makes_one_visit_there(path):
    line_mhz = molecules()[1].lines(BAND_MHZ, 300).frequency_mhz[5]
    async with Run(path, connect) as run:
        view = await to_rest(run, run.measure_at(line_mhz, 200_000))
        assert (view.visits, view.shots) == (1, 200_000)
        near = np.abs(view.measured.frequency_mhz - line_mhz) < 0.5
        assert view.measured.magnitude[near].max() > 3 * np.nanmedian(view.measured.magnitude)
        assert np.isnan(view.measured.magnitude).mean() == pytest.approx(0.9, abs=0.01)
        with pytest.raises(InputError, match="outside the band"):
            await run.measure_at(12_000)


async def test_masks_take_a_verdict_away_and_lifting_them_brings_it_back(path):
    async with Run(path, connect) as run:
        before = (await to_rest(run, run.start())).result
        await run.mask((10_990, 10_000))
        assert run.snapshot.view.result.names == ()
        assert run.snapshot.view.masks_mhz == ((10_000, 10_990),)
        await run.unmask((10_500, 10_500))
        assert run.snapshot.view.result.probabilities == pytest.approx(
            before.probabilities, abs=1e-3
        )
        assert run.snapshot.state is State.FINISHED


async def test_known_spurs_are_masked_from_the_start(tmp_path):
    async with Run(new_session(tmp_path / "a.chirp", spurs_mhz=(10_250.0,)), connect) as run:
        assert run.snapshot.view.masks_mhz == ((10_249, 10_251),)


async def test_a_blank_run_marks_the_spurs_and_nothing_else(tmp_path):
    setup = small_setup({"spurs": 6, "spur_strength": 1}, stopping={"budget_s": 3})
    blank = new_session(tmp_path / "blank.chirp", setup.for_blank())
    await asyncio.to_thread(finish, blank)
    spurs_mhz = connect(setup, molecules()).cell.sample.spur_mhz
    async with Run(new_session(tmp_path / "a.chirp", setup), connect) as run:
        assert await run.mask_blank(blank) >= 5
        masks = run.snapshot.view.masks_mhz
        assert all(any(low < spur < high for low, high in masks) for spur in spurs_mhz)
        assert sum(high - low for low, high in masks) < 40
        with pytest.raises(InputError, match="own blank"):
            await run.mask_blank(run.snapshot.path)


async def test_other_candidates_judge_the_same_data_and_the_sample_stays(tmp_path):
    setup = small_setup({"molecules": {}}, stopping={"budget_s": 10})
    path, everyone = new_session(tmp_path / "a.chirp", setup), molecules()
    async with Run(path, connect) as run:
        first = await to_rest(run, run.start())
        (truth,) = first.result.names
        await run.set_candidates([each for each in everyone if each.name != truth])
        assert run.snapshot.view.visits == first.visits
        assert truth not in run.snapshot.view.result.probabilities
        assert (await to_rest(run, run.start())).result.verdict == "none"
        assert run.snapshot.view.unexplained
        await run.set_candidates(everyone)
        assert run.snapshot.view.result.names == (truth,)
        with pytest.raises(InputError, match="no candidates"):
            await run.set_candidates([])


async def test_slow_intents_turn_the_outputs_off_and_then_carry_on(path, unbroken):
    spy, copy = Spy({2: "hang"}), path.with_name("copie été.chirp")
    async with Run(path, spy) as run:
        await run.start()
        await until(lambda: spy.hanging)
        await to_rest(run, run.save_as(copy))
        assert spy.calls[3:6] == [2, "safe for a pause", 2]
        assert run.snapshot.path == copy
        Session.open(path, write=True).close()
    assert stored(copy) == unbroken
    assert len(stored(path)[1]) == 2


async def test_a_time_budget_counts_retunes_and_can_be_extended(tmp_path):
    setup = small_setup(EMPTY, {"retune_s": 0.1}, stopping={"budget_s": 4})
    async with Run(new_session(tmp_path / "a.chirp", setup), connect) as run:
        view = await to_rest(run, run.start())
        assert view.result.done
        assert view.instrument_s == pytest.approx(4, abs=0.2)
        assert view.instrument_s == pytest.approx(view.shots * 1e-4 + view.visits * 0.1)
        await run.extend_budget(3)
        assert run.snapshot.state is State.READY
        assert (await to_rest(run, run.start())).instrument_s == pytest.approx(12, abs=0.3)


def test_a_budget_in_shots_is_kept(tmp_path):
    setup = small_setup(EMPTY, stopping={"budget_shots": 30_000})
    view = finish(new_session(tmp_path / "a.chirp", setup)).view
    assert view.shots == 30_000
    assert "sensitivity is unverified" in view.result.summary


def test_the_measured_retune_time_reaches_the_engine_through_the_log(tmp_path):
    path = new_session(tmp_path / "a.chirp", small_setup(EMPTY, stopping={"budget_s": 5}))
    finish(path, Spy(alter=lambda measurement, _: replace(measurement, retune_s=0.25)))
    with Session.open(path) as session:
        costs = [c.shots for _, c in session.changes().dated if isinstance(c, RetuneCost)]
    assert costs == pytest.approx([100, 2500])


async def test_a_log_with_every_kind_of_entry_replays_to_the_live_state(tmp_path):
    sample = EMPTY | {"conditions": {"noise_ratio": 4}}
    path = new_session(tmp_path / "a.chirp", small_setup(sample, method={"noise_map": True}))
    async with Run(path, connect) as run:
        while run.snapshot.view.noise_map is None:
            await to_rest(run, run.step())
        noise = run.snapshot.view.noise_map.noise
        assert 1.5 < max(noise) / min(noise) < 8
        for intent in (
            lambda: run.mask((10_100, 10_200)),
            lambda: run.set_candidates(molecules(6)),
            lambda: run.measure_at(10_500),
            run.extend_budget,
            run.map_noise,
        ):
            await to_rest(run, intent())
            await to_rest(run, run.step())
        live = await run.inspect(lambda analysis: (analysis.result, analysis.plan().request))
    with Session.open(path) as session:
        replayed = Analysis.replay(session, session.changes(), session.visit_count)
    assert (replayed.result, replayed.plan().request) == live


async def test_scrubbing_shows_what_was_on_screen_then(path):
    async with Run(path, connect) as run:
        await to_rest(run, run.step())
        then = await to_rest(run, run.step())
        await to_rest(run, run.start())
        await run.mask((10_000, 10_500))
        quick, full = await run.glimpse(2), await run.look_back(2)
        assert (await run.look_back(0)).visits == 0
    assert quick.result.probabilities == then.result.probabilities
    assert quick.masks_mhz == ()
    np.testing.assert_array_equal(quick.history.scores, then.history.scores)
    np.testing.assert_array_equal(full.measured.magnitude, then.measured.magnitude)
    np.testing.assert_array_equal(full.posterior.mean, then.posterior.mean)


async def test_evidence_follows_the_selection(path):
    async with Run(path, connect) as run:
        view = await to_rest(run, run.start())
        assert "found" in {line.status for line in view.evidence["b"]}
        await run.select(["a", "gone"])
        assert list(run.snapshot.view.evidence) == ["a"]
        assert run.snapshot.view.measured is view.measured
        assert run.snapshot.view.history is view.history


async def test_the_stored_result_and_picture_show_whatever_todays_engine_says(path, monkeypatch):
    last = (await asyncio.to_thread(finish, path)).view
    with Session.open(path, write=True) as session:
        session.append([], replace(last.result, summary="An earlier engine's words."))
        assert review(session).result.summary == "An earlier engine's words."
    async with Run(path, connect) as run:
        await run.select(["a"])
        assert run.snapshot.view.result.summary == "An earlier engine's words."

    def refuse(*_):
        raise InputError("No engine today.")

    monkeypatch.setattr(Analysis, "replay", refuse)
    async with Run(path, connect) as run:
        await until(lambda: run.snapshot.fault == "No engine today.")
        view = run.snapshot.view
    np.testing.assert_allclose(view.measured.frequency_mhz, last.measured.frequency_mhz)
    np.testing.assert_allclose(view.measured.magnitude, last.measured.magnitude, rtol=1e-6)
    np.testing.assert_array_equal(view.history.entropy, last.history.entropy)


def test_a_rehearsal_foretells_the_time_and_a_weaker_sample_takes_longer(path):
    setup = small_setup()
    arguments = (setup, molecules(), connect(setup, molecules()).capabilities, connect)
    usual, weak = rehearse(*arguments), rehearse(*arguments, strength=0.0125, runs=3)
    assert usual.right == usual.runs == 5
    assert 1 / 5 < usual.median_s / finish(path).view.instrument_s < 5
    assert weak.median_s > 3 * usual.median_s
    hopeless = rehearse(*arguments, strength=1e-5, runs=2)
    assert "0 named the right molecules, and 2 missed a molecule" in hopeless.summary


async def test_a_replay_uses_each_piece_once_even_across_a_resume(tmp_path):
    source = new_session(tmp_path / "a.chirp", small_setup(EMPTY, stopping={"budget_s": 2}))
    recorded = (await asyncio.to_thread(finish, source)).view.visits
    setup = Setup(instrument={"kind": "replay", "paths": [source], "visit_s": 0})
    path = new_session(tmp_path / "replay.chirp", setup)
    async with Run(path, connect) as run:
        await to_rest(run, run.step())
        await to_rest(run, run.step())
    assert (await asyncio.to_thread(finish, path)).state is State.FINISHED
    volts = [visit[-1] for visit in stored(path)[1]]
    assert len(set(volts)) == len(volts) == recorded


@pytest.mark.parametrize("whole", [True, False])
async def test_recorded_spectra_open_as_a_session_that_can_be_judged_again(tmp_path, whole):
    simulator = connect(small_setup({"strength": 3}), molecules())
    files = [tmp_path / f"{number}.txt" for number in range(10)]
    for number, file in enumerate(files):
        request = Request(10_000 + 100 * number, 10_100 + 100 * number, 100)
        spectrum = spectrum_of(simulator.measure_now(request, number))
        np.savetxt(file, np.c_[spectrum.frequency_mhz, spectrum.magnitude])
    setup, path = Setup(instrument={"kind": "recording", "paths": files}), tmp_path / "a.chirp"
    if whole:
        judge_spectra(path, setup, molecules(1), [read_spectra(file)[0] for file in files])
    else:
        new_session(path, setup, molecules(1))
    async with Run(path, connect) as run:
        view = await to_rest(run, run.start())
        assert (view.visits, view.result.done, view.result.names) == (10, True, ())
        await run.set_candidates(molecules())
        assert run.snapshot.view.result.names == ("b",)
        with pytest.raises(InputError, match="already recorded"):
            await run.measure_at(10_500)


async def test_reading_a_blank_can_be_cancelled_to_the_last_and_then_masks_nothing(tmp_path, path):
    def cancel_at_the_end(share, stage):
        if share == 1:
            raise asyncio.CancelledError

    setup = small_setup({"spurs": 5, "spur_strength": 3}, stopping={"budget_s": 1}).for_blank()
    blank = new_session(tmp_path / "blank.chirp", setup)
    await asyncio.to_thread(finish, blank)
    async with Run(path, connect) as run:
        with pytest.raises(asyncio.CancelledError):
            await run.mask_blank(blank, cancel_at_the_end)
        assert run.snapshot.view.masks_mhz == ()
        assert await run.mask_blank(blank) > 0

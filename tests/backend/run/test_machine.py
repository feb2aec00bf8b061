import asyncio
import gc
import logging
import random
import threading
import time
from dataclasses import replace

import pytest

from chirpwise.backend import Identifier
from chirpwise.backend.errors import InstrumentError, SessionError
from chirpwise.backend.run import Run, State
from chirpwise.backend.session import Session
from chirpwise.instruments.factory import connect
from tests.backend.run.support import Spy, finish, new_session, small_setup, stored, until


def test_a_run_names_the_sample_and_ends_safe(path):
    spy = Spy()
    snapshot = finish(path, spy)
    assert snapshot.state is State.FINISHED
    assert (snapshot.view.result.verdict, snapshot.view.result.names) == ("identified", ("b",))
    assert spy.calls == ["open", *range(snapshot.view.visits), "safe", "close"]
    with Session.open(path) as session:
        assert session.result == snapshot.view.result
        assert "simulator" in session.identities
        assert not session.interrupted


async def test_opening_touches_no_instrument_and_a_finished_run_does_not_start(path):
    await asyncio.to_thread(finish, path)
    async with Run(path, lambda *_: pytest.fail("an instrument was made")) as run:
        await run.start()
        await run.wait()
        assert (run.snapshot.state, run.snapshot.fault) == (State.FINISHED, "")


@pytest.mark.parametrize(
    ("intent", "calls", "state"),
    [
        ("pause", ["safe for a pause"], State.PAUSED),
        ("stop", ["safe", "close"], State.READY),
        ("close", ["safe", "close"], State.CLOSED),
    ],
)
async def test_halting_abandons_an_endless_visit(path, unbroken, intent, calls, state):
    spy = Spy({2: "hang"})
    async with Run(path, spy) as run:
        await run.start()
        await until(lambda: spy.hanging)
        await getattr(run, intent)()
        assert spy.calls == ["open", 0, 1, 2, *calls]
        assert (run.snapshot.state, run.snapshot.view.visits) == (state, 2)
    assert spy.calls[-2:] == ["safe", "close"]
    await asyncio.to_thread(finish, path)
    assert stored(path) == unbroken


async def test_outputs_are_made_safe_while_the_engine_is_busy(path):
    spy, free = Spy({1: "hang"}), threading.Event()
    async with Run(path, spy) as run:
        await run.start()
        await until(lambda: spy.hanging)
        busy = asyncio.gather(run.inspect(lambda _: free.wait(30)), run.stop())
        await until(lambda: "safe" in spy.calls)
        free.set()
        await busy


async def test_a_blocked_caller_does_not_hold_up_the_visits(path):
    async with Run(path, connect) as run:
        await run.start()
        deadline = time.monotonic() + 30
        while run.snapshot.state is not State.FINISHED and time.monotonic() < deadline:
            time.sleep(0.005)
        assert run.snapshot.state is State.FINISHED


async def test_each_step_is_one_visit_that_is_committed_before_the_next(path):
    committed = []

    def count(measurement, visit):
        with Session.open(path) as session:
            committed.append(session.visit_count)
        return measurement

    async with Run(path, Spy(alter=count)) as run:
        for visits in (1, 2):
            await run.step()
            await run.wait()
            assert (run.snapshot.state, run.snapshot.view.visits) == (State.PAUSED, visits)
        await run.start()
        await run.wait()
    assert committed == list(range(run.snapshot.view.visits))


@pytest.mark.parametrize("error", [InstrumentError("The scope did not trigger."), KeyError("bug")])
async def test_a_fault_pauses_safely_and_the_run_continues_as_if_unbroken(path, unbroken, error):
    spy = Spy({1: error})
    async with Run(path, spy) as run:
        await run.start()
        await run.wait()
        assert run.snapshot.state is State.PAUSED
        assert error.args[0] in run.snapshot.fault
        assert spy.calls[-1] == "safe for a pause"
        await run.start()
        await run.wait()
        assert (run.snapshot.state, run.snapshot.fault) == (State.FINISHED, "")
    assert stored(path) == unbroken


async def test_a_failed_connection_is_made_afresh(path):
    spy = Spy({"open": InstrumentError("No answer.")})
    async with Run(path, spy) as run:
        await run.start()
        await run.wait()
        assert (run.snapshot.state, run.snapshot.fault) == (State.READY, "No answer.")
        await run.step()
        await run.wait()
        assert spy.calls[:5] == ["open", "safe", "close", "open", 0]


@pytest.mark.parametrize(("outcome", "named"), [(("AWG",), "AWG"), (OSError(), "simulator")])
def test_unconfirmed_instruments_are_named(path, outcome, named):
    spy = Spy(unconfirmed=outcome)
    snapshot = finish(path, spy)
    assert snapshot.unconfirmed == (named,)
    assert spy.calls[-1] == "close"
    with Session.open(path) as session:
        assert any(f"by hand: {named}" in message.text for message in session.messages())


def test_a_fault_that_a_driver_got_over_is_kept_with_the_session(path):
    def retried(measurement, visit):
        logging.getLogger("chirpwise.instruments.scope").warning("Retried visit %d.", visit)
        return measurement

    finish(path, Spy(alter=retried))
    with Session.open(path) as session:
        assert "Retried visit 1." in [message.text for message in session.messages()]


async def test_a_start_after_a_stop_waits_until_the_links_are_closed(path):
    class Slow(Spy):
        async def make_safe(self, *, pausing=False):
            await asyncio.sleep(0.03)
            return await super().make_safe(pausing=pausing)

    spy = Slow({0: "hang"})
    async with Run(path, spy) as run:
        await run.start()
        await until(lambda: spy.hanging)
        pausing = asyncio.create_task(run.pause())
        await until(lambda: run.snapshot.state is not State.RUNNING)
        await asyncio.gather(pausing, run.stop(), run.step())
        await run.wait()
        assert spy.calls[2:7] == ["safe for a pause", "safe", "close", "open", 0]


async def test_a_stop_wins_over_a_start_that_was_waiting(path):
    spy = Spy({0: "hang"})
    async with Run(path, spy) as run:
        await run.start()
        await until(lambda: spy.hanging)
        await asyncio.gather(run.pause(), run.start(), run.stop())
        await asyncio.sleep(0.05)
        assert not run.snapshot.state.active
        assert spy.calls[-2:] == ["safe", "close"]


@pytest.mark.parametrize("seed", range(4))
async def test_any_storm_of_buttons_gives_the_unbroken_result(path, unbroken, seed):
    rng, spy = random.Random(seed), Spy()
    async with Run(path, spy) as run:
        presses = []
        for _ in range(25):
            press = rng.choice([run.start, run.pause, run.step, run.stop])
            presses.append(asyncio.create_task(press()))
            await asyncio.sleep(rng.random() * 0.004)
        await asyncio.gather(*presses)
        await run.start()
        await run.wait()
        assert (run.snapshot.state, run.snapshot.fault) == (State.FINISHED, "")
    assert stored(path) == unbroken
    assert spy.calls[-2:] == ["safe", "close"]
    assert spy.calls.count("open") == spy.calls.count("close")


async def test_closing_carries_out_earlier_intents_and_refuses_later_ones(path):
    run = Run(path, connect)
    await asyncio.gather(run.set_notes("last words"), run.close())
    with Session.open(path, write=True) as session:
        assert session.notes == "last words"
    with pytest.raises(SessionError, match="closed"):
        await run.start()


async def test_closing_cuts_slow_work_short_and_logs_nothing(path, monkeypatch, caplog):
    def endless(session, changes, visits, progress):
        while True:
            progress(0.5, "Training")
            time.sleep(0.001)

    monkeypatch.setattr("chirpwise.backend.run.analysis.Analysis.replay", endless)
    async with Run(path, connect) as run:
        await until(lambda: run.snapshot.task == "Training")
    gc.collect()
    assert (run.snapshot.state, run.snapshot.task, caplog.text) == (State.CLOSED, "", "")


async def test_a_full_disk_pauses_and_loses_no_committed_visit(tmp_path):
    setup = small_setup({"molecules": {}, "empty": True}, stopping={"budget_s": 5})
    path, other = (new_session(tmp_path / name, setup) for name in ("a.chirp", "b.chirp"))
    await asyncio.to_thread(finish, other)
    spy = Spy()
    async with Run(path, spy) as run:
        await run.step()
        await run.wait()
        database = run._keeper.session._db
        await run.inspect(lambda _: database.execute("PRAGMA max_page_count = 1").fetchall())
        await run.start()
        await run.wait()
        assert "is full" in run.snapshot.fault
        assert spy.calls[-1] == "safe for a pause"
        kept = stored(path)[1]
        assert kept == stored(other)[1][: run.snapshot.view.visits] != []
        await run.inspect(lambda _: database.execute("PRAGMA max_page_count = 99999").fetchall())
        await run.start()
        await run.wait()
    assert stored(path) == stored(other)


async def test_a_session_opened_twice_can_be_watched_and_copied_but_not_run(path, unbroken):
    async with Run(path, connect) as first, Run(path, connect) as second:
        with pytest.raises(SessionError, match="open in another"):
            await second.start()
        await first.step()
        await first.wait()
        await second.save_as(path.with_name("copy.chirp"))
        await second.start()
        await second.wait()
    assert stored(path.with_name("copy.chirp")) == unbroken
    assert len(stored(path)[1]) == 1


async def test_a_start_that_cannot_connect_does_not_clear_the_warning(path):
    spy = Spy({0: InstrumentError("The AWG is gone.")}, unconfirmed=("AWG",))
    async with Run(path, spy) as run:
        await run.start()
        await run.wait()
        await run.stop()
        spy.troubles, spy.unconfirmed = {"open": InstrumentError("Still gone.")}, ()
        for unconfirmed in (("AWG",), ()):
            await run.step()
            await run.wait()
            assert run.snapshot.unconfirmed == unconfirmed


def test_a_rack_retunes_during_a_slow_commit_but_takes_no_shot(path, unbroken, monkeypatch):
    retuned, append, committed = threading.Semaphore(0), Session.append, []

    class Retuning(Spy):
        async def retune_ahead(self, request):
            self.calls.append(request)
            retuned.release()

        async def measure(self, request, visit):
            assert len(committed) == visit
            return await super().measure(request, visit)

    def slowly(session, entries, result, record=None, flushing=lambda: None):
        def wait():
            flushing()
            assert not record or result.done or retuned.acquire(timeout=10)
            time.sleep(0.01)

        append(session, entries, result, record, wait)
        committed.extend([record] if record else [])

    monkeypatch.setattr(Session, "append", slowly)
    assert finish(path, spy := Retuning()).fault == ""
    assert stored(path) == unbroken
    assert spy.calls[2:-2:2] == [request for _, request, *_ in unbroken[1][1:]] != []


@pytest.mark.parametrize("stricter", [True, False])
async def test_a_later_engine_leaves_the_stored_result_until_the_run_goes_on(
    path, unbroken, monkeypatch, stricter
):
    async with Run(path, connect) as run:
        await (run.start() if stricter else run.step())
        await run.wait()
    then, visits = run.snapshot.view.result, run.snapshot.view.visits
    judged = Identifier.result.func

    def otherwise(engine):
        result = judged(engine)
        if stricter and result.visits <= visits:
            return replace(result, verdict="undecided", done=False, names=(), summary="Unsure.")
        return result if stricter else replace(result, verdict="none", done=True)

    monkeypatch.setattr(Identifier, "result", property(otherwise))
    async with Run(path, connect) as run:
        await run.inspect(lambda _: None)
        await run.select(["b"])
        assert run.snapshot.view.result == stored(path)[0] == then
        assert run.snapshot.messages[-1].text.endswith("otherwise: Unsure.") == stricter
        if stricter:
            await run.extend_budget()
        await run.start()
        await run.wait()
        assert (run.snapshot.state, run.snapshot.fault) == (State.FINISHED, "")
    result, kept = stored(path)
    assert (result.verdict, len(kept) > visits) == ("identified" if stricter else "none", stricter)
    assert kept[:visits] == unbroken[1][:visits]

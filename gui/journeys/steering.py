"""Changes to the open session that need a dialog."""

from collections.abc import Sequence
from functools import partial
from pathlib import Path

from chirpwise.backend.arrays import Band
from chirpwise.backend.errors import InputError
from chirpwise.backend.run.wording import duration
from chirpwise.gui import tasks, words
from chirpwise.gui.bench import Bench
from chirpwise.gui.form.asking import ask_numbers
from chirpwise.gui.journeys import opening
from chirpwise.gui.panels.spots import nearly_all


async def edit_candidates(bench: Bench, files: Sequence[Path] = ()) -> None:
    from chirpwise.gui.candidates import CandidatesDialog
    from chirpwise.gui.candidates.preview import Conditions

    if not (snapshot := bench.live):
        return
    view, temperature_k = snapshot.view, snapshot.setup.sample.temperature_k
    conditions = Conditions.of(snapshot.capabilities, temperature_k, view.masks_mhz)
    dialog = CandidatesDialog(bench.window, view.candidates, conditions)
    if files:
        dialog.add_files(files)
    if await tasks.run_dialog(dialog):
        candidates = dialog.candidates()
        bench.look_back(None)
        bench.send(lambda run: run.set_candidates(candidates))


async def extend_budget(bench: Bench) -> None:
    if not (snapshot := bench.live):
        return
    budget = snapshot.view.budget
    now = duration(budget.seconds) if budget.seconds else words.count(budget.max_shots, "shot")
    prompt, factor = f"The budget is {now}.", {"multiply_it_by": 2}
    if typed := await ask_numbers(bench.window, "Extend the Budget", prompt, factor, (1.1, 1000)):
        bench.send(lambda run: run.extend_budget(typed[0]))


async def measure_at(bench: Bench, view_mhz: Band) -> None:
    prompt, centre = "The next visit is made here.", {"frequency_mhz": sum(view_mhz) / 2}
    if typed := await _ask_in_band(bench, "Measure At", prompt, centre):
        bench.send(lambda run: run.measure_at(typed[0]))


async def mask_range(bench: Bench, view_mhz: Band) -> None:
    prompt = "This range is ignored, in past visits too. Right-click the mask to lift it."
    ends = {"from_mhz": view_mhz[0], "to_mhz": view_mhz[1]}
    if typed := await _ask_in_band(bench, "Mask a Range", prompt, ends):
        band_mhz = min(typed), max(typed)
        if bench.live and nearly_all(band_mhz, bench.live.capabilities.band_mhz):
            raise InputError("That would mask the whole band. Give a narrower range.")
        bench.send(lambda run: run.mask(band_mhz))


async def record_blank(bench: Bench) -> None:
    """Set up a sweep of the same band on the same instrument, to be run with no sample."""
    if snapshot := bench.live:
        await opening.new(bench, snapshot.setup.for_blank(), snapshot.view.candidates)


async def mask_blank(bench: Bench) -> None:
    title = "Choose a Session or a Spectrum That Was Recorded Without the Sample"
    paths = await tasks.choose_files(bench.window, title, many=False)
    if paths and (run := bench.run):
        masked = await tasks.watched(bench.window, paths[0].name, partial(run.mask_blank, paths[0]))
        tasks.tell(bench.window, f"Masked {words.count(masked, 'line')} that the blank run shows.")


async def tune(bench: Bench) -> None:
    from chirpwise.gui import instrument

    if (snapshot := bench.live) and await opening.leave_instrument(bench):
        setup, candidates = snapshot.setup, snapshot.view.candidates
        band_mhz, temperature_k = snapshot.capabilities.band_mhz, setup.sample.temperature_k
        tuned = await instrument.tune(
            bench.window, setup.instrument, candidates, band_mhz, temperature_k
        )
        question = "A session keeps the settings that it began with. Set up one with the new ones?"
        if tuned != setup.instrument and await tasks.ask(bench.window, question, "New Session…"):
            await opening.new(bench, setup.model_copy(update={"instrument": tuned}), candidates)


async def _ask_in_band(
    bench: Bench, title: str, prompt: str, defaults_mhz: dict[str, float]
) -> list[float]:
    if not (live := bench.live):
        return []
    return await ask_numbers(bench.window, title, prompt, defaults_mhz, live.capabilities.band_mhz)

"""Changes to the open session that need a dialog."""

from collections.abc import Sequence
from functools import partial
from pathlib import Path

from PySide6.QtWidgets import QDialog, QDialogButtonBox, QDoubleSpinBox, QFormLayout, QInputDialog

from chirpwise.backend.arrays import Band
from chirpwise.backend.run.wording import duration
from chirpwise.gui import tasks, words
from chirpwise.gui.bench import Bench
from chirpwise.gui.journeys import opening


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
    dialog = QInputDialog(bench.window)
    dialog.setWindowTitle("Extend the Budget")
    dialog.setLabelText(f"The budget is {now}. Multiply it by:")
    dialog.setDoubleDecimals(1)
    dialog.setDoubleRange(1.1, 1000)
    dialog.setDoubleValue(2)
    if await tasks.run_dialog(dialog):
        factor = dialog.doubleValue()
        bench.send(lambda run: run.extend_budget(factor))


async def measure_at(bench: Bench, view_mhz: Band) -> None:
    if typed := await _ask_frequencies(bench, "Measure At", {"&Frequency": sum(view_mhz) / 2}):
        bench.send(lambda run: run.measure_at(typed[0]))


async def mask_range(bench: Bench, view_mhz: Band) -> None:
    ends = dict(zip(("&From", "&To"), view_mhz, strict=True))
    if typed := await _ask_frequencies(bench, "Mask a Range", ends):
        bench.send(lambda run: run.mask((min(typed), max(typed))))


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


async def _ask_frequencies(bench: Bench, title: str, fields_mhz: dict[str, float]) -> list[float]:
    if not bench.live:
        return []
    dialog = QDialog(bench.window)
    dialog.setWindowTitle(title)
    form, boxes = QFormLayout(dialog), []
    for label, frequency_mhz in fields_mhz.items():
        boxes.append(box := QDoubleSpinBox(decimals=3, suffix=" MHz"))
        box.setRange(*bench.live.capabilities.band_mhz)
        box.setValue(frequency_mhz)
        form.addRow(label, box)
    boxes[0].selectAll()
    kinds = QDialogButtonBox.StandardButton
    form.addRow(buttons := QDialogButtonBox(kinds.Ok | kinds.Cancel))
    buttons.accepted.connect(dialog.accept)
    buttons.rejected.connect(dialog.reject)
    return [box.value() for box in boxes] if await tasks.run_dialog(dialog) else []

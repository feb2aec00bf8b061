"""The ranking, and one candidate's evidence line by line."""

from collections import Counter
from typing import NamedTuple

from PySide6.QtCore import QSize, Qt
from PySide6.QtGui import QShortcut
from PySide6.QtWidgets import QSplitter, QVBoxLayout, QWidget

from chirpwise.backend.inference.engine import Abundance, LineEvidence, LineStatus
from chirpwise.backend.run import Snapshot, View
from chirpwise.backend.run.wording import abundance, percent
from chirpwise.gui.bench import Bench
from chirpwise.gui.panels.lines import MEGAHERTZ, LineTable
from chirpwise.gui.panels.panel import Panel
from chirpwise.gui.parts.table import Column, Table
from chirpwise.gui.theme import PlainLabel, Tone

_WITHIN = Qt.ShortcutContext.WidgetWithChildrenShortcut


class Ranked(NamedTuple):
    name: str | None
    """None stands for "none of these"."""
    probability: float | None
    """None until it is judged, or if it is untested and so not known to be absent."""
    standing: str = ""
    abundance: Abundance = Abundance()


def _tone(row: Ranked) -> Tone:
    if row.name is None or row.standing == "untested":
        return "muted"
    return "warning" if row.standing == "in group" else "good" if row.standing else "text"


_PROBABILITY = Column[Ranked](
    "Probability",
    lambda row: row.probability,
    lambda row: "" if row.probability is None else percent(row.probability),
    "Classifier score",
    bar=True,
)
_SCORE = Column[Ranked](
    "Classifier score",
    lambda row: row.probability,
    ".3f",
    tip="The published method's output. It is not a calibrated probability.",
    bar=True,
)
_RANKING: list[Column[Ranked]] = [
    Column("Candidate", lambda row: row.name or "none of these", tone=_tone),
    Column("Standing", lambda row: row.standing or None, sample="also present", tone=_tone),
    _PROBABILITY,
    Column(
        "Abundance",
        lambda row: row.abundance.value or row.abundance.upper_limit,
        lambda row: abundance(row.abundance),
        "0.00000(00)",
        tip="Relative to the most abundant candidate named, with one sigma in the last digits.",
    ),
]
_TONES: dict[LineStatus, Tone] = {
    "found": "good",
    "missing": "bad",
    "too weak": "muted",
    "not looked at": "muted",
    "masked": "muted",
}
_EVIDENCE: list[Column[LineEvidence]] = [
    Column("Transition", lambda line: line.label),
    Column(
        "Status", lambda line: line.status, "", "not looked at", tone=lambda e: _TONES[e.status]
    ),
    Column("MHz", lambda line: line.frequency_mhz, ",.3f", MEGAHERTZ),
    Column(
        "S/N", lambda line: line.signal_to_noise or None, ",.1f", "00,000.0", "Signal to noise."
    ),
    Column(
        "Nats",
        lambda line: line.log_ratio or None,
        "+z.1f",
        "+00.0",
        "The weight of this line's evidence. Positive speaks for the candidate.",
    ),
]


def _ranking(view: View, *, mixture: bool, past: bool) -> list[Ranked]:
    result = view.result
    if not result.probabilities:
        return [Ranked(candidate.name, None) for candidate in view.candidates]
    named = "present" if mixture else "identified" if result.verdict == "identified" else "in group"
    standings = (
        dict.fromkeys(result.untested, "untested")
        | dict.fromkeys(result.also_present, "also present")
        | dict.fromkeys(result.names, named)
    )
    rows = [
        Ranked(name, p, standings.get(name, ""), result.abundances.get(name, Abundance()))
        for name, p in result.probabilities.items()
        if standings.get(name) != "untested"
    ]
    if result.calibrated and not mixture and not past:  # a visit keeps only its leading few
        rows.append(Ranked(None, result.none_probability))
    rows.sort(key=lambda row: (not row.standing, -(row.probability or 0)))
    return rows + [
        Ranked(name, None, each) for name, each in standings.items() if each == "untested"
    ]


class CandidatesPanel(Panel):
    title = "Candidates"
    purpose = "The candidates by probability, and the lines that speak for or against each."
    first_size = QSize(490, 350)

    def __init__(self, bench: Bench) -> None:
        super().__init__(bench)
        self.ranking = Table("Candidates", _RANKING, key=lambda row: row.name or "")
        self.ranking.setSelectionMode(Table.SelectionMode.ExtendedSelection)
        self.ranking.picked.connect(lambda rows: bench.select([r.name for r in rows if r.name]))
        QShortcut("Esc", self, self.ranking.unpick).setContext(_WITHIN)
        self.tally = PlainLabel()
        self.tally.setMargin(4)
        self.tally.setMinimumWidth(1)
        self.evidence = LineTable(bench, "Evidence", _EVIDENCE)
        lower = QVBoxLayout(lower_half := QWidget())
        lower.setContentsMargins(0, 0, 0, 0)
        lower.setSpacing(0)
        lower.addWidget(self.tally)
        lower.addWidget(self.evidence, 1)
        halves = QSplitter(Qt.Orientation.Vertical)
        halves.addWidget(self.ranking)
        halves.addWidget(lower_half)
        halves.setSizes([1000, 1200])
        self.body.addWidget(halves)
        bench.opened.connect(self.ranking.unpick)

    def draw(self, snapshot: Snapshot) -> None:
        result, evidence = snapshot.view.result, snapshot.view.evidence
        if self.fresh("ranking", result):
            mixture = snapshot.setup.sample.mixture
            self.ranking.retitle(2, _PROBABILITY if result.calibrated else _SCORE)
            self.ranking.setColumnHidden(3, not mixture)
            self.ranking.show_rows(
                _ranking(snapshot.view, mixture=mixture, past=bool(self.bench.past))
            )
        if self.fresh("evidence", evidence):
            name, lines = next(iter(evidence.items()), ("", ()))
            counts = Counter(line.status for line in lines)
            parts = [f"{counts[status]:,} {status}" for status in _TONES if counts[status]]
            self.tally.say(f"{name}: {', '.join(parts) or 'no lines in the band'}" if name else "")
            looked = ("found", "missing")
            self.evidence.show_rows(sorted(lines, key=lambda line: line.status not in looked))

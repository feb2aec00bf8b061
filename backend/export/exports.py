"""The kinds of export, and writing them. Whatever is slow to import waits until it is needed."""

import re
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from functools import partial
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING, TypeAlias, TypeVar

from chirpwise.backend.drafts import draft_of
from chirpwise.backend.errors import InputError
from chirpwise.backend.export.target import check_target
from chirpwise.backend.progress import Progress, silent

if TYPE_CHECKING:
    from chirpwise.backend.export.findings import Findings

Location: TypeAlias = str | PathLike[str]
T = TypeVar("T")
_IMAGES = (".png", ".svg", ".pdf")


@dataclass(frozen=True)
class Export:
    label: str
    suffixes: tuple[str, ...]
    stem: str
    """A name to offer for the file."""


EXPORTS = {
    kind: Export(label, suffixes, kind)
    for kind, label, suffixes in (
        ("report", "Report", (".html", ".pdf")),
        ("spectrum", "Averaged spectrum", (".csv",)),
        ("windows", "Each window at full resolution", (".csv",)),
        ("visits", "Visits", (".csv",)),
        ("peaks", "Peaks", (".csv",)),
        ("evidence", "Evidence, line by line", (".csv",)),
        ("lines", "Assigned lines for SPFIT", (".lin",)),
        ("spectrum-plot", "Spectrum plot", _IMAGES),
        ("lines-plot", "Close-ups of the lines", _IMAGES),
        ("residual-plot", "Residual plot", _IMAGES),
        ("heatmap-plot", "Acquisition heatmap", _IMAGES),
        ("entropy-plot", "Entropy trace", _IMAGES),
    )
}


class NothingToExportError(InputError):
    """The session holds nothing of this kind."""


def export(
    session: Location,
    target: Location,
    kind: str | None = None,
    *,
    candidate: str | None = None,
    overwrite: bool = False,
    progress: Progress | None = None,
) -> None:
    """Write one file. Its suffix gives the format, and its name the kind if that is None.

    `candidate` chooses whose lines a .lin file or a plot of lines holds, instead of the leader's.
    """
    targets = {Path(target): kind}
    export_each(session, targets, candidate=candidate, overwrite=overwrite, progress=progress)


def export_each(
    session: Location,
    targets: Mapping[Path, str | None],
    *,
    candidate: str | None = None,
    overwrite: bool = False,
    progress: Progress | None = None,
) -> None:
    """Write several files from one reading of the session, having first checked all their names."""
    for path in targets:
        check_target(path, overwrite=overwrite)
    kinds = {path: _kind(path, kind) for path, kind in targets.items()}
    with _findings(session, progress) as findings:
        name = findings.choose(candidate)
        for path, kind, tick in _each(kinds, progress):
            _write(findings, kind, name, path, tick)


def export_all(
    session: Location,
    folder: Location,
    *,
    overwrite: bool = False,
    progress: Progress | None = None,
) -> list[Path]:
    """Fill a folder, with a .lin for each molecule named. Windows can be huge, and are left out."""
    folder = Path(folder)
    with _findings(session, progress) as findings:
        jobs = {
            folder / f"{each.stem}{suffix}": (kind, findings.choose(None))
            for kind, each in EXPORTS.items()
            for suffix in (each.suffixes if kind == "report" else each.suffixes[:1])
            if kind not in ("lines", "windows")
        }
        for rank, name in enumerate(findings.named, 1):
            safe = re.sub(r"[^\w,=()+-]+", "_", name)[:60]
            jobs[folder / f"lines-{rank}-{safe}.lin"] = ("lines", name)
        try:
            folder.mkdir(parents=True, exist_ok=True)
        except OSError as error:
            raise InputError(f"Cannot make the folder {folder}: {error.strerror}.") from None
        for path in jobs:
            check_target(path, overwrite=overwrite)
        written = []
        for path, (kind, name), tick in _each(jobs, progress):
            with suppress(NothingToExportError):
                _write(findings, kind, name, path, tick)
                written.append(path)
    return written


def _kind(path: Path, kind: str | None) -> str:
    """The kind that was asked for, or else the one that the file's name points to."""
    if kind is not None and kind not in EXPORTS:
        raise InputError(f"There is no export called {kind!r}. Choose from {', '.join(EXPORTS)}.")
    offered = [kind] if kind else list(EXPORTS)
    fitting = [k for k in offered if path.suffix.lower() in EXPORTS[k].suffixes]
    if not fitting:
        suffixes = dict.fromkeys(suffix for k in offered for suffix in EXPORTS[k].suffixes)
        raise InputError(f"End the name of {path} in one of {', '.join(suffixes)}.")
    hinted = [k for k in fitting if k.removesuffix("-plot") in path.stem.lower()]
    if len(hinted) == 1:
        return hinted[0]
    if len(fitting) == 1 or fitting[0] == "report":
        return fitting[0]
    words = ", ".join(k.removesuffix("-plot") for k in fitting)
    raise InputError(
        f"Say what {path.name} should hold, with just one of these in its name: {words}."
    )


@contextmanager
def _findings(session: Location, progress: Progress | None) -> Iterator["Findings"]:
    from chirpwise.backend.export.findings import Findings
    from chirpwise.backend.run import review
    from chirpwise.backend.session import Session

    report = progress or silent
    with Session.open(Path(session)) as opened:
        yield Findings(opened, review(opened, lambda done, stage: report(done / 2, stage)))


def _each(
    jobs: Mapping[Path, T], progress: Progress | None
) -> Iterator[tuple[Path, T, Callable[[], None]]]:
    """Each job, with a way to report on it that also lets the caller cancel."""
    for done, (path, job) in enumerate(jobs.items()):
        tick = partial(progress or silent, (1 + done / len(jobs)) / 2, f"Writing {path.name}")
        tick()
        yield path, job, tick


def _write(
    findings: "Findings", kind: str, name: str, path: Path, tick: Callable[[], None]
) -> None:
    suffix = path.suffix.lower()
    with draft_of(path) as draft, draft.open("xb") as file:
        if kind == "report":
            from chirpwise.backend.export import report, report_html, report_pdf

            (report_pdf if suffix == ".pdf" else report_html).write(report.compose(findings), file)
        elif kind.endswith("-plot"):
            from chirpwise.backend.export import plots

            file.write(plots.render(findings, kind, name, suffix))
        elif kind == "lines":
            from chirpwise.backend.export import lin

            lin.write(findings, name, file)
        else:
            from chirpwise.backend.export import tables

            tables.write(findings, kind, file, tick)

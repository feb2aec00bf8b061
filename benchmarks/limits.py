"""How soon each of the [limits](limits.md) is refused, through the command and through Python.

Each input is over its limit. Each figure is the slower of two whole processes, start-up included,
that may use 2 GB of address space (where the system can cap it) and 60 s. A refusal counts only if
its message gives the limit.
"""

import importlib.util
import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

from benchmarks.figure import Figure
from chirpwise.backend.setup.loading import load_setup
from chirpwise.backend.setup.profile.store import load_profile
from chirpwise.backend.setup.section import to_toml

_CAP = "import resource; resource.setrlimit(resource.RLIMIT_AS, (2 * 10**9,) * 2)\n"
_CONSTANTS = "name,a_mhz,b_mhz,c_mhz,mu_a_debye,mu_b_debye,mu_c_debye,relative_uncertainty\n"
_CARD = "  12162.9790  0.0010 -6.1986 2    0.0000  3{:7d} 101 1           0\n"
_AS_CANDIDATES = ("identify", "noise.csv", "--candidates", "input"), "read_candidates('input')"
_AS_SPECTRUM = ("identify", "input", "--library", "OCS"), "read_spectra('input')"
_RUN = ("run", "input", "--out", "run.chirp")
_CONNECT = (
    "from chirpwise.backend.setup.loading import *; from chirpwise.instruments.factory import *; "
    "setup = load_setup('input'); connect(setup, load_candidates(setup))"
)


class _Case(NamedTuple):
    name: str
    limit: str
    write: Callable[[Path], object]
    use: tuple[tuple[str, ...], str]
    """The command's arguments, and the same in Python."""


def _sparse(path: Path) -> None:
    with path.open("wb") as file:
        file.truncate(5 * 10**9)


def _folder(path: Path) -> None:
    path.mkdir()
    for number in range(10_001):
        (path / f"{number}.cat").write_text(_CARD.format(1))


def _text(make: Callable[[], str]) -> Callable[[Path], int]:
    return lambda path: path.write_text(make(), encoding="utf-8")


def _rotors(count: int, last: str = "") -> Callable[[Path], int]:
    rows = (f"top {n},{3000 + n / 1000},900,700,1,1,1,0\n" for n in range(count))
    return _text(lambda: _CONSTANTS + "".join(rows) + last)


def _long_record() -> str:
    setup, profile = load_setup("bench"), load_profile("bench")
    fid = profile.fid.model_copy(update={"length_us": 10_000})
    digitizer = profile.digitizer.model_copy(update={"sample_rate_gsps": 25})
    profile = profile.model_copy(update={"fid": fid, "digitizer": digitizer})
    return to_toml(setup.with_instrument(profile=profile))


_CASES = (
    _Case("A file of 5 GB", "500 MB", _sparse, _AS_SPECTRUM),
    _Case("A line of 400 MB", "10,000", _text(lambda: "1," * 200_000_000), _AS_SPECTRUM),
    _Case(
        "21 million points", "20,000,000", _text(lambda: "9000.5,1.5\n" * 21 * 10**6), _AS_SPECTRUM
    ),
    _Case("10,001 files", "10,000", _folder, _AS_CANDIDATES),
    _Case(
        "3 million lines", "2,000,000", _text(lambda: _CARD.format(1) * 3 * 10**6), _AS_CANDIDATES
    ),
    _Case(
        "100,000 species",
        "2,000",
        _text(lambda: "".join(map(_CARD.format, range(1, 100_001)))),
        _AS_CANDIDATES,
    ),
    _Case("300,000 rows of constants", "200,000", _rotors(300_000), _AS_CANDIDATES),
    _Case(
        "150,000 candidates",
        "10,000",
        _rotors(150_000),
        (_AS_CANDIDATES[0], "read_candidates('input', most=10_000)"),
    ),
    _Case(
        "J beyond 400, after 300 heavy rotors",
        "400",
        _rotors(300, "too heavy,300,90,70,1,1,1,0\n"),
        (_AS_CANDIDATES[0], "read_candidates('input')[-1].lines((8_000, 18_000), 300)"),
    ),
    _Case(
        "A band of 20 million line widths",
        "10,000,000",
        _text(lambda: to_toml(load_setup().with_instrument(linewidth_mhz=0.001))),
        (_RUN, "Identifier([Candidate.from_lines('x', [7e4], [1])], linewidth_mhz=0.001)"),
    ),
    _Case("A record of 250 million points", "50,000,000", _text(_long_record), (_RUN, _CONNECT)),
)


def measure(quick: bool) -> list[Figure]:
    figures = []
    for case in _CASES[-4:] if quick else _CASES:
        with tempfile.TemporaryDirectory() as name:
            case.write(Path(name, "input"))
            noise = (f"{9000 + n / 100},{1 + n * 7919 % 101}\n" for n in range(2000))
            Path(name, "noise.csv").write_text("".join(noise))
            arguments, call = case.use
            command = f"from chirpwise.cli.main import main; main({list(arguments)})"
            script = f"from chirpwise.backend import *; {call}"
            seconds = max(_refusal_s(code, name, case.limit) for code in (command, script))
        figures.append(Figure(case.name, seconds, "s", at_most=3))
    return figures


def _refusal_s(code: str, folder: str, limit: str) -> float:
    cap = _CAP if importlib.util.find_spec("resource") else ""
    environment = os.environ | {"CHIRPWISE_HOME": folder, "OPENBLAS_NUM_THREADS": "1"}
    start_s = time.perf_counter()
    ran = subprocess.run(
        [sys.executable, "-c", cap + code],
        cwd=folder,
        env=environment,
        timeout=60,
        capture_output=True,
        text=True,
    )
    if not ran.returncode or limit not in ran.stderr.rpartition("Error: ")[2]:
        raise RuntimeError(f"{code} did not refuse with its limit of {limit}:\n{ran.stderr}")
    return time.perf_counter() - start_s

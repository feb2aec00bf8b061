"""From a setup to its engine. The published one is slow to import, so it loads on demand."""

from collections.abc import Sequence
from typing import Any

from chirpwise.backend.inference.engine import Engine
from chirpwise.backend.inference.identifier import Identifier
from chirpwise.backend.progress import Progress
from chirpwise.backend.setup import Setup
from chirpwise.backend.spectrometer import Capabilities
from chirpwise.backend.spectroscopy.candidate import Candidate


def make_engine(
    setup: Setup,
    candidates: Sequence[Candidate],
    capabilities: Capabilities,
    progress: Progress,
    population: Sequence[Candidate] | None = None,
) -> Engine:
    """The budget, the retune cost and the masks are left to the log."""
    shared: dict[str, Any] = {
        "band_mhz": capabilities.band_mhz,
        "segment_mhz": capabilities.segment_mhz,
        "linewidth_mhz": capabilities.linewidth_mhz,
        "temperature_k": setup.sample.temperature_k,
        "confidence": setup.stopping.confidence,
        "seed": setup.seed,
        "progress": progress,
    }
    if setup.method.engine == "published":
        from chirpwise.backend.paper.engine import PaperEngine

        return PaperEngine(
            candidates,
            acquisition=setup.method.acquisition,
            update=setup.method.update,
            population=population,
            **shared,
        )
    return Identifier(
        candidates,
        narrowest_mhz=capabilities.narrowest_mhz,
        mixture=setup.sample.mixture,
        policy=setup.method.policy,
        doppler_ppm=capabilities.doppler_ppm,
        offset_mhz=capabilities.offset_mhz,
        **shared,
    )

"""`chirpwise show`"""

from pathlib import Path
from typing import TYPE_CHECKING

import click

from chirpwise.cli.options import json_option, save_fit_option, session_argument

if TYPE_CHECKING:
    from chirpwise.backend.session import Session


@click.command()
@session_argument
@json_option
@save_fit_option
def show(session: Path, as_json: bool, save_fit: str | None) -> None:
    """Print the result that SESSION holds. It may still be running elsewhere."""
    from chirpwise.backend.session import Session

    with Session.open(session) as opened:
        print_session(opened, as_json=as_json, save_fit=save_fit)


def print_session(session: "Session", *, as_json: bool, save_fit: str | None) -> None:
    from chirpwise.cli.output import print_result, save_fit_as

    result, count = session.result, session.visit_count
    spent_s = sum(visit.total_s for visit in session.visits(range(count)[-1:]))
    recorded = session.capabilities.recorded_shots is not None
    print_result(result, as_json=as_json, instrument_s=0 if recorded else spent_s)
    if session.setup.simulated:
        click.echo("The data are simulated.", err=as_json)
    interrupted = session.interrupted
    if not result.done:
        state = "was cut off" if interrupted else "is not finished"
        click.echo(f'The run {state}. To continue: chirpwise resume "{session.path}"', err=True)
    if interrupted and session.setup.instrument.kind in ("rack", "plugin"):
        click.echo("The instruments' outputs may still be on. Check them.", err=True)
    if save_fit is not None:
        save_fit_as(save_fit, session.candidates, result)

"""The errors that the host's routes return."""

import logging
from collections.abc import Iterator
from contextlib import contextmanager

from fateline.extensions import ExtensionError
from fateline.host.folder import FolderError
from fateline.host.leases import FencedOut, Result
from fateline.host.records import Run, Unloaded
from fateline.host.redaction import Redactor
from fateline.table.protocol.problems import Refusal

PROBLEMS: dict[str, tuple[int, str]] = {
    "invalid_argument": (400, ""),
    "invalid_mind": (400, ""),
    "invalid_settings": (400, ""),
    "not_registered": (404, "No such module is installed."),
    "unknown_campaign": (404, ""),
    "unknown_destination": (404, "No such destination is approved."),
    "unknown_run": (404, "There is no such run."),
    "unknown_table": (404, "There is no such table."),
    "bundled_extension": (409, "A bundled extension can't be removed."),
    "busy": (409, ""),
    "lease_held": (409, ""),
    "refused": (409, ""),
    "request_reused": (409, "That requestId has been used for a different run."),
    "host_configuration": (500, ""),
    "extension_unavailable": (503, ""),
    "not_the_host": (503, "Another process is the game host of this database. This one takes over when that ends."),
}

_log = logging.getLogger(__name__)


def refusal(code: str, detail: str = "") -> Refusal:
    status, message = PROBLEMS[code]
    return Refusal(status, code, f"{message} {detail.strip()}".strip())


def lease_held(run: Run) -> Refusal:
    if run.state == "uncertain":
        cause = f"{run.player} may still be playing: run {run.run_id} is not known to have ended."
        return refusal("lease_held", f"{cause} Recover that run, or name another player.")
    return refusal("lease_held", f"{run.player} is in run {run.run_id}. Stop that run, or name another player.")


def not_loaded(module: Unloaded) -> Refusal:
    cause = "loads when the host is restarted" if module.state == "waiting" else "did not load. The host's log says why"
    return refusal("extension_unavailable", f"The module {module.id} {cause}.")


def table_failure(error: Exception) -> Result:
    if isinstance(error, Refusal):
        return Result("failed", error.problem.message)
    _log.warning("A run was given no table.", exc_info=error)
    return Result("failed", "The table could not be made ready. The host's log has the cause.")


@contextmanager
def translated(redactor: Redactor) -> Iterator[None]:
    """Convert the host's exceptions into refusals."""
    try:
        yield
    except FencedOut:
        raise refusal("not_the_host") from None
    except FolderError as error:
        raise refusal("host_configuration", str(error)) from None
    except ExtensionError as error:
        code = error.code if error.code in PROBLEMS else "refused"
        raise Refusal(PROBLEMS[code][0], code, redactor.storable(error, 1000)) from None

"""One blocking connection to an instrument."""

import socket
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from typing import Any

from chirpwise.backend.errors import InstrumentError
from chirpwise.instruments.visa.sockets import repair

_LIBRARIES = {"pyvisa-py": "@py", "vendor": "@ivi"}
_MANAGER_LOCK = threading.Lock()
_TICK_S = 0.02
"""On Windows a wait for an event can end a clock tick late, and only `time.sleep` is exact."""


class FaultError(InstrumentError):
    """Something went wrong with one instrument. It may pass."""

    def __init__(self, place: str, what: str) -> None:
        super().__init__(place, what)
        self.place, self.what = place, what
        self.reported = ""
        """The instrument's own errors, which can be read only once the link is back."""

    def __str__(self) -> str:
        reported = f" It reports: {self.reported}." if self.reported else ""
        return f"The {self.place} {self.what}.{reported}"


class AbandonedError(Exception):
    """Nobody waits for this work any more."""


@dataclass(frozen=True)
class Wire:
    """How a model frames its messages."""

    command_end: str = "\n"
    reply_end: str = "\n"
    block_end_bytes: int = 1
    """How many bytes follow a binary block."""
    baud_rate: int = 9600


class Link:
    """Any failure closes it, because a late reply would otherwise answer the next query."""

    def __init__(
        self, place: str, address: str, wire: Wire, timeout_s: float, library: str = "pyvisa-py"
    ) -> None:
        self.place, self.address, self.timeout_s = place, address, timeout_s
        self.command = ""
        """The last one sent."""
        self.abandoned = threading.Event()
        """Once it is set, no further command is sent."""
        self._wire, self._library = wire, library
        self._resource: Any = None
        self._socket: socket.socket | None = None

    @property
    def is_open(self) -> bool:
        return self._resource is not None

    def open(self) -> None:
        timeout_ms = round(1000 * self.timeout_s)
        try:
            self._resource = _manager(self._library).open_resource(
                self.address, open_timeout=timeout_ms
            )
            self._resource.timeout = timeout_ms
            self._resource.read_termination = self._wire.reply_end
            self._socket = repair(self._resource)
            if hasattr(self._resource, "baud_rate"):
                self._resource.baud_rate = self._wire.baud_rate
            elif self._resource.resource_class == "INSTR":
                self._resource.clear()  # These keep an unread reply when they are reopened.
        except Exception as error:  # pyvisa-py raises plain Exception when it cannot connect.
            self.close()
            raise self.fault(f"cannot be opened at {self.address}: {error}") from error

    def close(self) -> None:
        resource, self._resource, self._socket = self._resource, None, None
        if resource is not None:
            with suppress(Exception):  # It is often closed because it is broken.
                resource.close()

    def sever(self) -> None:
        """From another thread, end a read or a write that is stuck on a socket."""
        if stuck := self._socket:
            with suppress(OSError):
                stuck.shutdown(socket.SHUT_RDWR)

    def fault(self, what: str) -> FaultError:
        return FaultError(self.place, what)

    def wait(self, seconds: float) -> None:
        end_s = time.perf_counter() + seconds
        if self.abandoned.wait(max(seconds - _TICK_S, 0)):
            raise AbandonedError
        if (left_s := end_s - time.perf_counter()) > 0:
            time.sleep(left_s)

    def write(self, command: str) -> None:
        with self._exchange(command):
            self._send(command.encode("ascii"))

    def query(self, command: str) -> str:
        with self._exchange(command):
            self._send(command.encode("ascii"))
            return self.read()

    def read(self) -> str:
        """A further piece of the reply, up to the wire's `reply_end`."""
        with self._guarded():
            reply: str = self._resource.read_raw().decode("ascii")
        return reply.removesuffix(self._wire.reply_end).strip()

    def write_block(self, command: str, payload: bytes) -> None:
        """`command`, then `payload` as an IEEE 488.2 block."""
        count = str(len(payload))
        watchdog = threading.Timer(self.timeout_s, self.sever)  # A socket's write has no timeout.
        with self._exchange(command):
            watchdog.start()
            try:
                self._send(f"{command}#{len(count)}{count}".encode("ascii") + payload)
            finally:
                watchdog.cancel()

    def query_block(self, command: str, size: int) -> memoryview:
        """A block of `size` bytes. Reading it by length spares a stop at each line feed in it."""
        with self._exchange(command):
            self._send(command.encode("ascii"))
            resource = self._resource
            resource.read_termination = None
            start = resource.read_bytes(2)
            if start[:1] != b"#":
                raise ValueError(f"it begins with {start!r}, and is no block")
            digits = int(start[1:])  # With none, the block does not state its length.
            stated = int(resource.read_bytes(digits)) if digits else size
            if stated != size:
                raise ValueError(f"it has {stated:,} bytes, and {size:,} were expected")
            total = size + self._wire.block_end_bytes
            block = memoryview(resource.read_bytes(total, chunk_size=total))
            if bytes(block[size:]).strip():
                raise ValueError("more follows the block")
            resource.read_termination = self._wire.reply_end
        return block[:size]

    def _send(self, message: bytes) -> None:
        self._resource.write_raw(message + self._wire.command_end.encode("ascii"))

    def _exchange(self, command: str) -> Any:
        if self.abandoned.is_set():
            raise AbandonedError
        self.command = command
        return self._guarded()

    @contextmanager
    def _guarded(self) -> Iterator[None]:
        from pyvisa import Error, constants

        try:
            yield
        except (Error, OSError, EOFError, ValueError) as error:
            self.close()
            if getattr(error, "error_code", None) == constants.StatusCode.error_timeout:
                what = f"did not answer {self.command!r} within {self.timeout_s:g} s"
            elif isinstance(error, ValueError):
                what = f"gave a bad reply to {self.command!r}: {error}"
            else:
                reason = getattr(error, "strerror", None) or error
                what = f"at {self.address} could not be reached for {self.command!r}: {reason}"
            raise self.fault(what) from error


def discover(library: str = "pyvisa-py") -> tuple[str, ...]:
    """The addresses that VISA can find. It broadcasts, so call it only when the user asks."""
    try:
        return tuple(_manager(library).list_resources("?*"))
    except Exception as error:  # Each back end, and each of its optional parts, has its own.
        raise InstrumentError(f"The search for instruments failed: {error}") from error


def _manager(library: str) -> Any:
    with _MANAGER_LOCK:  # pyvisa keeps one for each library, but does not guard its making.
        import pyvisa

        return pyvisa.ResourceManager(_LIBRARIES[library])

"""Passes hourgate's requests on to the S3 server, and can refuse, delay or hold them."""

import http.client
import socket
import threading
import time
from collections.abc import Callable
from contextlib import suppress
from datetime import UTC, datetime
from typing import NamedTuple
from urllib.parse import unquote

from relay import Relay

SLOW_DOWN = b"<Error><Code>SlowDown</Code></Error>"


class Request(NamedTuple):
    method: str
    target: str
    headers: dict[str, str]
    body: bytes

    def __str__(self) -> str:
        return f"{self.method} {unquote(self.target)}"


def reply(status: int, headers: list[tuple[str, str]], body: bytes) -> bytes:
    fields = {name.lower(): value for name, value in headers}
    fields = {"content-length": str(len(body))} | fields
    fields.pop("transfer-encoding", None)
    lines = "".join(f"{name}: {value}\r\n" for name, value in fields.items())
    return f"HTTP/1.1 {status} -\r\n{lines}\r\n".encode() + body


# It returns the reply, or None to leave the request alone. An empty reply hangs up.
Meddler = Callable[[Request], bytes | None]


class Proxy(Relay):
    def __init__(self, server_port: int) -> None:
        self.meddlers: list[Meddler] = []
        # The key of each delete that was delivered late, and when.
        self.late_deletes: list[tuple[str, datetime]] = []
        super().__init__(server_port)

    def serve(self, client: socket.socket, address: tuple[str, int]) -> None:
        client.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        with suppress(OSError), client, client.makefile("rb") as stream:
            while line := stream.readline():
                method, target, _ = line.decode().split()
                headers = http.client.parse_headers(stream)
                length = int(headers.get("content-length", 0))
                request = Request(method, target, dict(headers), stream.read(length))
                if len(request.body) < length:
                    return
                if not (answer := self.answer(request, address)):
                    return
                client.sendall(answer)

    def answer(self, request: Request, address: tuple[str, int]) -> bytes:
        trap = self.trap
        if trap and not trap.sender and trap.pattern.search(str(request).encode()):
            trap.sender = f"{address[0]}:{address[1]}"
            trap.released.wait()
            answer = self.deliver_late(request)
            trap.answered.set()
            return answer
        for meddle in list(self.meddlers):
            if (instead := meddle(request)) is not None:
                return instead
        return self.deliver(request)

    def deliver(self, request: Request) -> bytes:
        server = http.client.HTTPConnection(*self.server, timeout=30)
        try:
            server.request(
                request.method, request.target, request.body, request.headers
            )
            answer = server.getresponse()
            return reply(answer.status, answer.getheaders(), answer.read())
        except (OSError, http.client.HTTPException):
            return b""
        finally:
            server.close()

    def deliver_late(self, request: Request, seconds: float = 0) -> bytes:
        time.sleep(seconds)
        if request.method == "DELETE":
            key = unquote(request.target.partition("?")[0])
            self.late_deletes.append((key, datetime.now(UTC)))
        return self.deliver(request)

    def meddle(self, meddler: Meddler, done: threading.Event, seconds: float) -> None:
        self.meddlers.append(meddler)
        done.wait(seconds)
        self.meddlers.remove(meddler)

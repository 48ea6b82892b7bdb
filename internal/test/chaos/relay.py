"""Passes hourgate's requests on to the namenode, and can hold one of them back."""

import re
import socket
import threading
from contextlib import suppress

GREETING_BYTES = 7  # After these, each request of Hadoop's RPC begins with its length.


class Trap:
    """Catches the first request that matches, and keeps it until it is released."""

    def __init__(self, pattern: str) -> None:
        self.pattern = re.compile(pattern.encode(), re.DOTALL)
        self.sender = ""  # The address from which the caught request came.
        self.released = threading.Event()
        self.answered = threading.Event()  # By the server.


class Relay:
    def __init__(self, server_port: int) -> None:
        self.server = ("127.0.0.1", server_port)
        self.listener = socket.create_server(("127.0.0.1", 0), backlog=512)
        self.port = self.listener.getsockname()[1]
        self.trap: Trap | None = None
        threading.Thread(target=self.accept, daemon=True).start()

    def accept(self) -> None:
        while True:
            args = self.listener.accept()
            threading.Thread(target=self.serve, args=args, daemon=True).start()

    def serve(self, client: socket.socket, address: tuple[str, int]) -> None:
        with (
            suppress(OSError),
            client,
            client.makefile("rb") as requests,
            socket.create_connection(self.server) as namenode,
        ):
            for end in client, namenode:
                end.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
            caught: list[Trap] = []
            args = namenode, client, caught
            threading.Thread(target=copy, args=args, daemon=True).start()
            try:
                namenode.sendall(requests.read(GREETING_BYTES))
                while length := requests.read(4):
                    request = requests.read(int.from_bytes(length))
                    trap = self.trap
                    if trap and not trap.sender and trap.pattern.search(request):
                        trap.sender = f"{address[0]}:{address[1]}"
                        trap.released.wait()
                        caught.append(trap)
                    namenode.sendall(length + request)
            finally:
                namenode.shutdown(socket.SHUT_RDWR)


def copy(namenode: socket.socket, client: socket.socket, caught: list[Trap]) -> None:
    with suppress(OSError):
        while replies := namenode.recv(65536):
            while caught:
                caught.pop().answered.set()
            client.sendall(replies)
    with suppress(OSError):
        client.shutdown(socket.SHUT_RDWR)

"""Reaches Kafka through kcat and HDFS through WebHDFS: neither is the product's client."""

import getpass
import http.client
import json
import secrets
import subprocess
from contextlib import suppress
from typing import Any, NamedTuple, Protocol
from urllib.parse import quote

from rig import Cluster
from settings import ROOT

Json = dict[str, Any]


class Unavailable(Exception):
    """A service did not answer, which says nothing about the product."""


class Message(NamedTuple):
    topic: str
    partition: int
    offset: int
    value: bytes


def consumer(cluster: Cluster, topic: str) -> list[str]:
    options = ["-o", "beginning", "-X", "isolation.level=read_committed"]
    return ["kcat", "-C", "-q", "-b", cluster.brokers, "-t", topic, *options]


def read_topic(cluster: Cluster, topic: str) -> list[Message]:
    command = [*consumer(cluster, topic), "-e", "-f", r"%p %o %s\n"]
    try:
        done = subprocess.run(command, capture_output=True, timeout=60, check=True)
    except subprocess.SubprocessError as error:
        raise Unavailable(f"read {topic}: {error}") from error
    rows = (line.split(b" ", 2) for line in done.stdout.splitlines())
    return [Message(topic, int(p), int(offset), value) for p, offset, value in rows]


def produce(cluster: Cluster, topic: str, value: bytes) -> None:
    command = ["kcat", "-P", "-b", cluster.brokers, "-t", topic]
    try:
        subprocess.run(
            command, input=value + b"\n", capture_output=True, timeout=60, check=True
        )
    except subprocess.SubprocessError as error:
        raise Unavailable(f"write to {topic}: {error}") from error


class Files(Protocol):
    """A storage root. Paths are relative to it, and an entry has a file's length."""

    def put(self, path: str, data: bytes) -> None: ...
    def delete(self, path: str) -> None: ...
    def list(self, folder: str) -> dict[str, Json]: ...
    def walk(self, folder: str) -> dict[str, Json]: ...
    def read(self, path: str, entry: Json) -> bytes: ...


class Hdfs(Files):
    def __init__(self, cluster: Cluster, root: str = ROOT) -> None:
        self.port, self.root = cluster.port, root
        self.contents: dict[tuple[int, int, int], bytes] = {}

    def call(
        self, port: int, method: str, path: str, query: str, data: bytes | None = None
    ) -> bytes | None:
        """Returns None if there is no such file."""
        user = getpass.getuser()
        url = f"/webhdfs/v1{self.root}/{quote(path)}?user.name={user}&{query}"
        connection = http.client.HTTPConnection("127.0.0.1", port, timeout=10)
        try:
            connection.request(method, url, data)
            response = connection.getresponse()
            body = response.read()
        except (OSError, http.client.HTTPException) as error:
            raise Unavailable(f"{path}: {error}") from error
        finally:
            connection.close()
        if response.status in (200, 201):
            return body
        if response.status == 404 and b"FileNotFoundException" in body:
            return None
        raise Unavailable(f"{path}: {response.status} {body[:200]!r}")

    def call_datanode(
        self, method: str, path: str, query: str, data: bytes | None = None
    ) -> bytes | None:
        query += f"&namenoderpcaddress=127.0.0.1:{self.port}"
        for number in 1, 2:
            with suppress(Unavailable):
                return self.call(self.port + 50 + number, method, path, query, data)
        return self.call(self.port + 53, method, path, query, data)

    def put(self, path: str, data: bytes) -> None:
        """Creates or replaces a file in one rename."""
        draft = f"_drafts/{secrets.token_hex(8)}"
        self.call_datanode("PUT", draft, "op=CREATE&overwrite=true", data)
        target = quote(f"{self.root}/{path}")
        query = f"op=RENAME&renameoptions=OVERWRITE&destination={target}"
        if self.call(self.port + 1, "PUT", draft, query) is None:
            raise Unavailable(f"{path}: its draft or its folder is gone")

    def delete(self, path: str) -> None:
        self.call(self.port + 1, "DELETE", path, "op=DELETE")

    def list(self, folder: str) -> dict[str, Json]:
        """One call, so the folder as it was at one instant."""
        body = self.call(self.port + 1, "GET", folder, "op=LISTSTATUS")
        entries = json.loads(body)["FileStatuses"]["FileStatus"] if body else []
        return {entry["pathSuffix"]: entry for entry in entries}

    def walk(self, folder: str) -> dict[str, Json]:
        files: dict[str, Json] = {}
        for name, entry in self.list(folder).items():
            if entry["type"] == "DIRECTORY":
                files |= self.walk(f"{folder}/{name}")
            else:
                files[f"{folder}/{name}"] = entry
        return files

    def read(self, path: str, entry: Json) -> bytes:
        version = entry["fileId"], entry["length"], entry["modificationTime"]
        if not entry["length"]:
            return b""
        if version not in self.contents:
            body = self.call_datanode("GET", path, "op=OPEN")
            if body is None or len(body) != entry["length"]:
                raise Unavailable(f"{path} moved while it was read")
            self.contents[version] = body
        return self.contents[version]

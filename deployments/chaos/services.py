"""Reads Kafka through kcat and HDFS through WebHDFS: neither is the product's client."""

import getpass
import http.client
import json
import subprocess
from typing import Any, NamedTuple
from urllib.parse import quote

from rig import ROOT, Cluster

Json = dict[str, Any]


class Unavailable(Exception):
    """A service did not answer, which says nothing about the product."""


class Message(NamedTuple):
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
    return [Message(int(p), int(offset), value) for p, offset, value in rows]


class Hdfs:
    """Paths are relative to the storage root."""

    def __init__(self, cluster: Cluster) -> None:
        self.port = cluster.port
        self.contents: dict[tuple[int, int, int], bytes] = {}

    def get(self, port: int, path: str, query: str) -> bytes | None:
        url = f"/webhdfs/v1{ROOT}/{quote(path)}?user.name={getpass.getuser()}&{query}"
        connection = http.client.HTTPConnection("127.0.0.1", port, timeout=10)
        try:
            connection.request("GET", url)
            response = connection.getresponse()
            body = response.read()
        except (OSError, http.client.HTTPException) as error:
            raise Unavailable(f"{path}: {error}") from error
        finally:
            connection.close()
        if response.status == 200:
            return body
        if response.status == 404 and b"FileNotFoundException" in body:
            return None
        raise Unavailable(f"{path}: {response.status} {body[:200]!r}")

    def list(self, folder: str) -> dict[str, Json]:
        """One call, so the folder as it was at one instant."""
        body = self.get(self.port + 1, folder, "op=LISTSTATUS")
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
            query = f"op=OPEN&namenoderpcaddress=127.0.0.1:{self.port}"
            body = self.get(self.port + 51, path, query)
            if body is None:
                raise Unavailable(f"{path} moved while it was read")
            self.contents[version] = body
        return self.contents[version]

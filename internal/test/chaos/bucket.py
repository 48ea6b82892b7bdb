"""Reaches the S3 server with requests signed here, not through the product's client."""

import hashlib
import hmac
import http.client
from datetime import UTC, datetime
from urllib.parse import quote, urlencode
from xml.etree import ElementTree

from rig import Cluster
from services import Files, Hdfs, Json, Unavailable
from settings import AWS, BUCKET, ROOT


def signed(
    method: str, path: str, query: str, host: str, body: bytes
) -> dict[str, str]:
    """The headers of AWS's Signature Version 4."""
    now = f"{datetime.now(UTC):%Y%m%dT%H%M%SZ}"
    digest = hashlib.sha256(body).hexdigest()
    headers = {"host": host, "x-amz-content-sha256": digest, "x-amz-date": now}
    names, scope = ";".join(headers), f"{now[:8]}/{AWS['AWS_REGION']}/s3/aws4_request"
    lines = "".join(f"{name}:{value}\n" for name, value in headers.items())
    request = f"{method}\n{path}\n{query}\n{lines}\n{names}\n{digest}".encode()
    text = f"AWS4-HMAC-SHA256\n{now}\n{scope}\n{hashlib.sha256(request).hexdigest()}"
    key = f"AWS4{AWS['AWS_SECRET_ACCESS_KEY']}".encode()
    for part in *scope.split("/"), text:
        key = hmac.digest(key, part.encode(), "sha256")
    credential = f"Credential={AWS['AWS_ACCESS_KEY_ID']}/{scope}"
    signature = f"SignedHeaders={names}, Signature={key.hex()}"
    return headers | {"authorization": f"AWS4-HMAC-SHA256 {credential}, {signature}"}


class Bucket(Files):
    def __init__(self, cluster: Cluster, root: str = ROOT) -> None:
        self.port, self.prefix = cluster.s3_port, root.lstrip("/")
        self.contents: dict[str, bytes] = {}

    def call(
        self, method: str, key: str, query: Json | None = None, body: bytes = b""
    ) -> bytes | None:
        """Returns None if there is no such object."""
        path = quote(f"/{BUCKET}/{key}".rstrip("/"))
        text = urlencode(sorted((query or {}).items()), quote_via=quote)
        headers = signed(method, path, text, f"127.0.0.1:{self.port}", body)
        connection = http.client.HTTPConnection("127.0.0.1", self.port, timeout=10)
        try:
            connection.request(method, f"{path}?{text}".rstrip("?"), body, headers)
            response = connection.getresponse()
            answer = response.read()
        except (OSError, http.client.HTTPException) as error:
            raise Unavailable(f"{key}: {error}") from error
        finally:
            connection.close()
        if response.status < 300:
            return answer
        if response.status == 404:
            return None
        raise Unavailable(f"{key}: {response.status} {answer[:200]!r}")

    def put(self, path: str, data: bytes) -> None:
        self.call("PUT", f"{self.prefix}/{path}", body=data)

    def delete(self, path: str) -> None:
        self.call("DELETE", f"{self.prefix}/{path}")

    def objects(self, folder: str, query: Json) -> dict[str, Json]:
        prefix = f"{self.prefix}/{folder}/"
        query = query | {"list-type": "2", "prefix": prefix}
        found: dict[str, Json] = {}
        while True:
            page = ElementTree.fromstring(self.call("GET", "", query) or b"<none/>")
            for entry in page.iterfind("{*}Contents"):
                found[entry.findtext("{*}Key", "").removeprefix(prefix)] = {
                    "length": int(entry.findtext("{*}Size", "")),
                    "etag": entry.findtext("{*}ETag", ""),
                }
            if not (token := page.findtext("{*}NextContinuationToken")):
                return found
            query["continuation-token"] = token

    def list(self, folder: str) -> dict[str, Json]:
        """The server's listing is not of one instant, so two in a row must agree."""
        before = None
        while (now := self.objects(folder, {"delimiter": "/"})) != before:
            before = now
        return now

    def walk(self, folder: str) -> dict[str, Json]:
        return {f"{folder}/{name}": e for name, e in self.objects(folder, {}).items()}

    def read(self, path: str, entry: Json) -> bytes:
        if not entry["length"]:
            return b""
        if not entry["etag"] or entry["etag"] not in self.contents:
            body = self.call("GET", f"{self.prefix}/{path}")
            if body is None or len(body) != entry["length"]:
                raise Unavailable(f"{path} changed while it was read")
            self.contents[entry["etag"]] = body
        return self.contents[entry["etag"]]


def files_of(cluster: Cluster, root: str = ROOT) -> Files:
    return Bucket(cluster, root) if cluster.s3 else Hdfs(cluster, root)

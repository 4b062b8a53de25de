"""A local server that answers as an OpenAI-compatible endpoint does, well or badly."""

import json
import threading
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import NamedTuple


class Refusal(NamedTuple):
    status: int
    message: str
    code: str | None = None
    wait_ms: int = 1


class Choice(NamedTuple):
    message: dict
    finish_reason: str = "stop"


class Raw(NamedTuple):
    body: bytes
    promised: int | None = None
    """A length greater than the body's breaks the connection off in the middle of it."""


def _as_raw(found):
    if isinstance(found, Raw):
        return found
    if isinstance(found, Refusal):
        reply = {"error": {"message": found.message, "code": found.code}}
    elif isinstance(found, Choice):
        reply = {"choices": [found._asdict()]}
    else:
        content = found if isinstance(found, str) else json.dumps(found)
        reply = {"choices": [{"message": {"content": content}}]}
    return Raw(json.dumps(reply).encode())


@contextmanager
def serving(answer):
    """`answer` takes a request's body, and gives a reply's text, its JSON or one of the above.

    The server has its `url`, and all the `requests` so far, each with its `authorization`.
    """

    class Handler(BaseHTTPRequestHandler):
        def do_POST(self):
            body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
            server.requests.append(body | {"authorization": self.headers["Authorization"]})
            found = answer(body)
            refusal, raw = found if isinstance(found, Refusal) else None, _as_raw(found)
            self.send_response(refusal.status if refusal else 200)
            self.send_header("Content-Type", "application/json")
            self.send_header("Content-Length", str(raw.promised or len(raw.body)))
            self.send_header("Retry-After-Ms", str(refusal.wait_ms if refusal else 1))
            self.end_headers()
            self.wfile.write(raw.body)

        def log_message(self, *_):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        server.url, server.requests = f"http://127.0.0.1:{server.server_port}/v1", []
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        try:
            yield server
        finally:
            server.shutdown()

"""A local server that answers as an OpenAI-compatible endpoint does."""

import json
import threading
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import NamedTuple


class Refusal(NamedTuple):
    status: int
    message: str


@contextmanager
def serving(answer):
    """`answer` takes a request's body, and gives a reply's text, its JSON or a `Refusal`.

    The server has its `url`, and all the `requests` so far, each with its `authorization`.
    """

    class Handler(BaseHTTPRequestHandler):
        def do_POST(self):
            body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
            server.requests.append(body | {"authorization": self.headers["Authorization"]})
            found = answer(body)
            if isinstance(found, Refusal):
                status, reply = found.status, {"error": {"message": found.message}}
            else:
                content = found if isinstance(found, str) else json.dumps(found)
                status, reply = 200, {"choices": [{"message": {"content": content}}]}
            self.send_response(status)
            self.send_header("Content-Type", "application/json")
            self.send_header("Retry-After-Ms", "1")
            self.end_headers()
            self.wfile.write(json.dumps(reply).encode())

        def log_message(self, *_):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        server.url, server.requests = f"http://127.0.0.1:{server.server_port}/v1", []
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        try:
            yield server
        finally:
            server.shutdown()

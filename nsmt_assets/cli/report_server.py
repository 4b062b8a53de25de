"""Serving a study's report, since a browser follows no link from a web page to a file."""

import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from http import HTTPStatus
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

from nsmt_assets.errors import NsmtError


@contextmanager
def serving(report: Path, host: str, port: int) -> Iterator[str]:
    """Yields the report's address. No other file is served. Port 0 is any that is free."""

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self) -> None:
            if self.path.partition("?")[0] not in ("/", f"/{report.name}"):
                return self.send_error(HTTPStatus.NOT_FOUND)
            try:
                page = report.read_bytes()
            except FileNotFoundError:
                fix = "The report is not built yet. Launch the job build_study"
                return self.send_error(HTTPStatus.NOT_FOUND, explain=fix)
            self.send_response(HTTPStatus.OK)
            self.send_header("Content-Type", "text/html; charset=utf-8")
            self.send_header("Content-Length", str(len(page)))
            self.send_header("Cache-Control", "no-store")
            self.end_headers()
            with suppress(ConnectionError):
                self.wfile.write(page)
            return None

        def log_message(self, format: str, *args: object) -> None:
            """Requests are not worth a line in the terminal."""

    try:
        server = ThreadingHTTPServer((host, port), Handler)
    except OSError as error:
        raise NsmtError(
            f"Port {port} cannot be used on {host} ({error.strerror}). "
            "Choose another with --report-port."
        ) from None
    with server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        try:
            shown = "localhost" if host == "0.0.0.0" else host
            yield f"http://{shown}:{server.server_port}/{report.name}"
        finally:
            server.shutdown()

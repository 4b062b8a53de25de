"""Dagster's webserver, with a banner above every page while any result is stale.

Dagster has no such word for a partitioned asset, and its first page shows only runs.
"""

import os
import re

from dagster_webserver import app, cli
from dagster_webserver.webserver import DagsterWebserver
from starlette.requests import Request
from starlette.responses import HTMLResponse
from starlette.routing import BaseRoute, Route

from nsmt_assets.defs import banner


def _banner(request: Request) -> HTMLResponse:
    page = banner.contents(os.environ["NSMT_STUDY"])
    return HTMLResponse(page, headers={"Cache-Control": "no-store"})


class _Webserver(DagsterWebserver):
    def build_routes(self) -> list[BaseRoute]:
        return [Route(banner.ADDRESS, _banner), *super().build_routes()]

    def index_html_endpoint(self, request: Request) -> HTMLResponse:
        page = super().index_html_endpoint(request)
        (nonce,) = re.findall(r"'nonce-(\w+)'", page.headers["Content-Security-Policy"])
        html = page.body.decode().replace("<body>", f"<body>{banner.frame(nonce)}")
        return HTMLResponse(
            html, headers={k: v for k, v in page.headers.items() if k != "content-length"}
        )


if __name__ == "__main__":
    vars(app)["DagsterWebserver"] = _Webserver
    cli.main()

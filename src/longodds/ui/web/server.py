"""The web server: static files, and one route that relays a task to a worker."""

import asyncio
import json
import socket
import sys
import webbrowser
from collections.abc import AsyncIterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import asynccontextmanager, suppress
from pathlib import Path
from urllib.parse import urlsplit

import uvicorn
from starlette.applications import Starlette
from starlette.datastructures import Headers, MutableHeaders
from starlette.requests import Request
from starlette.responses import JSONResponse, Response, StreamingResponse
from starlette.routing import Mount, Route
from starlette.staticfiles import StaticFiles
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from longodds.errors import BadInput
from longodds.model.games import Game
from longodds.reporting import notice
from longodds.ui.web.pool import MAX_JOBS, TOO_MANY_JOBS, Pool
from longodds.ui.web.tasks import TASKS, edit_mark

MAX_BODY_BYTES = 65_536
_LOOPBACK = {"localhost", "127.0.0.1", "::1"}
_HEADERS = {
    "content-security-policy": "default-src 'self'; img-src 'self' data:; frame-ancestors 'none'",
    "x-content-type-options": "nosniff",
    "cache-control": "no-cache",
}


def _refuse(status: int, cause: str) -> Response:
    return JSONResponse({"error": cause}, status)


def _guarded(app: ASGIApp, host: str) -> ASGIApp:
    """Refuse other sites: a foreign Host is DNS rebinding, and a foreign Origin another page."""

    async def guard(scope: Scope, receive: Receive, send: Send) -> None:
        async def send_with_headers(message: Message) -> None:
            if message["type"] == "http.response.start":
                MutableHeaders(scope=message).update(_HEADERS)
            await send(message)

        answer = app
        if scope["type"] == "http":
            headers, name = Headers(scope=scope), None
            with suppress(ValueError):
                name = urlsplit(f"//{headers.get('host', '')}").hostname
            if name not in (*_LOOPBACK, host.lower(), (scope.get("server") or [host])[0]):
                answer = _refuse(403, "this page answers only to its own address")
            elif headers.get("origin", f"http://{headers['host']}") != f"http://{headers['host']}":
                answer = _refuse(403, "requests from other sites are refused")
        await answer(scope, receive, send_with_headers)

    return guard


def make_app(sources: list[str | Game], host: str) -> ASGIApp:
    pool = Pool(sources)

    async def relay(request: Request) -> Response:
        task = request.path_params["task"]
        if task not in TASKS:
            return _refuse(404, "there is no such task")
        if not request.headers.get("content-type", "").startswith("application/json"):
            return _refuse(415, "a request must be JSON")
        body = b""
        async for piece in request.stream():
            body += piece
            if len(body) > MAX_BODY_BYTES:
                return _refuse(
                    413, f"the text of the cards is past the limit of {MAX_BODY_BYTES:,} bytes"
                )
        try:
            asked = json.loads(body)
        except (ValueError, RecursionError):
            asked = None
        if not isinstance(asked, dict):
            return _refuse(400, "a request must be a JSON object")
        if pool.jobs >= MAX_JOBS:
            return _refuse(429, TOO_MANY_JOBS)
        return _Events(pool.events(task, asked), media_type="application/x-ndjson")

    async def status(request: Request) -> Response:
        return JSONResponse({"edits": edit_mark(sources), "jobs": pool.jobs})

    @asynccontextmanager
    async def lifespan(app: Starlette) -> AsyncIterator[None]:
        yield
        await pool.close()

    routes = [
        Route("/api/status", status),
        Route("/api/{task}", relay, methods=["POST"]),
        Mount("/", StaticFiles(directory=Path(__file__).with_name("static"), html=True)),
    ]
    return _guarded(Starlette(routes=routes, lifespan=lifespan), host)


class _Events(StreamingResponse):
    """Ends its job as soon as the browser goes, even if the job is sending nothing."""

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        waits = [self.stream_response(send), self.listen_for_disconnect(receive)]
        tasks = [asyncio.ensure_future(wait) for wait in waits]
        try:
            await asyncio.wait(tasks, return_when=asyncio.FIRST_COMPLETED)
        finally:
            for task in tasks:
                task.cancel()
            await asyncio.gather(*tasks, return_exceptions=True)
            await self.body_iterator.aclose()  # type: ignore[attr-defined]


def run_server(sources: list[str | Game], host: str, port: int) -> None:
    try:
        family = socket.AF_INET6 if ":" in host else socket.AF_INET
        listener = socket.create_server((host, port), family=family)
    except OSError as error:
        raise BadInput(
            f"cannot listen on {host}, port {port}: {error.strerror}. --port picks another"
        ) from None
    if host not in _LOOPBACK:
        notice(f"anyone who can reach {host} can use this page and this machine's time")
    address = f"http://{f'[{host}]' if ':' in host else host}:{listener.getsockname()[1]}/"
    config = uvicorn.Config(
        make_app(sources, host), log_level="critical", timeout_graceful_shutdown=1
    )
    server = uvicorn.Server(config)
    print(f"longodds is at {address} (Ctrl-C stops it)", flush=True)
    if sys.stdout.isatty():
        webbrowser.open(address)
    # In a thread of its own, since a notebook's main thread already runs an event loop.
    with listener, ThreadPoolExecutor(1) as thread:
        running = thread.submit(server.run, [listener])
        try:
            running.result()
        except KeyboardInterrupt:
            server.should_exit = True

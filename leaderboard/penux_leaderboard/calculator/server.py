"""Serve the calculator to this computer alone. Nothing that it is sent is logged or stored."""

import json
import re
from collections.abc import Callable
from http import HTTPStatus
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import Any

from penux_bench.errors import InputError, describe
from penux_leaderboard.calculator.answers import Answers

LOOPBACK = "127.0.0.1"
# Another site's name can be made to lead here. Any port will do, since a tunnel may forward one.
OWN_HOST = re.compile(r"(127\.0\.0\.1|localhost)(:\d+)?", re.IGNORECASE)
MOST_BYTES = 10_000_000
HEADERS = {
    "Cache-Control": "no-store",
    "Content-Security-Policy": "frame-ancestors 'none'",
    "Cross-Origin-Resource-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
}


class Server(ThreadingHTTPServer):
    def __init__(self, answers: Answers, port: int) -> None:
        self.answers, self.page = answers, answers.page().encode()
        try:
            super().__init__((LOOPBACK, port), _Handler)
        except OSError as error:
            raise InputError(
                f"Port {port} cannot be used: {error.strerror}. Choose another --port."
            ) from None

    @property
    def address(self) -> str:
        return f"http://{LOOPBACK}:{self.server_port}"

    def handle_error(self, request: Any, client_address: Any) -> None:
        """A closed tab is no error, and a traceback could quote a patient's value."""


class _Handler(BaseHTTPRequestHandler):
    server: Server
    timeout = 30

    def log_message(self, format: str, *args: Any) -> None:
        """No request is logged."""

    def do_GET(self) -> None:
        if self._admits({"/"}):
            self._send(HTTPStatus.OK, "text/html", self.server.page)

    def do_POST(self) -> None:
        answers = self.server.answers
        questions = {"/risk": answers.risk, "/reasons": answers.reasons, "/range": answers.range}
        if self._admits(set(questions)):
            status, reply = self._reply(questions[self.path])
            self._send(status, "application/json", reply.encode())

    def _admits(self, paths: set[str]) -> bool:
        host = self.headers.get("Host", "")
        own = f"http://{host}"
        if not OWN_HOST.fullmatch(host) or self.headers.get("Origin", own) != own:
            self.send_error(HTTPStatus.FORBIDDEN)
        elif self.path not in paths:
            self.send_error(HTTPStatus.NOT_FOUND)
        else:
            return True
        return False

    def _reply(self, question: Callable[[bytes], object]) -> tuple[HTTPStatus, str]:
        try:
            size = self.headers.get("Content-Length", "")
            if not size.isdecimal() or int(size) > MOST_BYTES:
                raise InputError("The request is too large, or does not give its size.")
            return HTTPStatus.OK, json.dumps(question(self.rfile.read(int(size))), allow_nan=False)
        except InputError as error:
            return HTTPStatus.BAD_REQUEST, json.dumps({"error": str(error)})
        except Exception as error:
            failed = f"The model failed on these values. {describe(error)}"
            return HTTPStatus.INTERNAL_SERVER_ERROR, json.dumps({"error": failed})

    def _send(self, status: HTTPStatus, kind: str, body: bytes) -> None:
        self.send_response(status)
        described = {"Content-Type": f"{kind}; charset=utf-8", "Content-Length": str(len(body))}
        for name, value in (HEADERS | described).items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(body)

"""A stand-in for the vendors' APIs on loopback, which hands each conversation to its actor."""

import contextlib
import json
import socket
import threading
from collections.abc import Iterator
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from .dialects import DIALECTS, Response
from .script import Actor, Disconnect, Json, Refuse, Say, Script, Step, text_of


class Model(ThreadingHTTPServer):
    def __init__(self) -> None:
        super().__init__(("127.0.0.1", 0), _Handler)
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.actors: list[tuple[str, Actor]] = []
        self.failure: Exception | None = None
        self._serve()

    def _serve(self) -> None:
        threading.Thread(target=self.serve_forever, args=(0.05,), daemon=True).start()

    @contextlib.contextmanager
    def down(self) -> Iterator[None]:
        """Refuse every connection for a while, and then listen on the same port again."""
        self.close()
        try:
            yield
        finally:
            self.socket = socket.create_server(self.server_address)
            self._serve()

    def cast(self, cue: str, script: Script) -> Actor:
        actor = Actor(script)
        self.actors.append((cue, actor))
        return actor

    def answer(self, request: Json) -> Step:
        # Requests without tools are the client's own chores, such as naming the session.
        if not request.get("tools"):
            return Say()
        opening = text_of(request["messages"][0]["content"])
        actor = next((actor for cue, actor in self.actors if cue in opening), None)
        try:
            return actor.answer(request) if actor else Say()
        except Exception as error:
            # A script runs on a server thread, so the lab raises its failure again in the test.
            self.failure = self.failure or error
            return Say()

    def close(self) -> None:
        self.shutdown()
        self.server_close()


class _Handler(BaseHTTPRequestHandler):
    server: Model

    def do_HEAD(self) -> None:
        self._send(Response("", "text/plain"))

    def do_POST(self) -> None:
        length = int(self.headers["content-length"])
        body = self.rfile.read(length)
        if len(body) < length:
            return
        request = json.loads(body)
        if "count_tokens" in self.path or "countTokens" in self.path:
            self._send(Response(json.dumps({"input_tokens": 1, "totalTokens": 1})))
            return

        dialect = DIALECTS[self.path.split("/")[1]]
        step = self.server.answer(dialect.read(request, self.path))
        match step:
            case Refuse():
                self._send(dialect.refuse(step))
            case Disconnect(is_midway=True):
                self._send_half(dialect.answer(request, self.path, Say()))
            case Disconnect():
                pass
            case _:
                self._send(dialect.answer(request, self.path, step))

    def handle(self) -> None:
        # Tests end the client while it still has requests open.
        with contextlib.suppress(ConnectionError):
            super().handle()

    def log_message(self, *_: object) -> None:
        pass

    def _send_half(self, response: Response) -> None:
        # The length tells the client that more was to come.
        response.headers["content-length"] = str(len(response.body.encode()))
        response.body = response.body[: len(response.body) // 2]
        self._send(response)

    def _send(self, response: Response) -> None:
        self.send_response(response.status)
        self.send_header("content-type", response.content_type)
        for name, value in response.headers.items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(response.body.encode())

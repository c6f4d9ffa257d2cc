"""A stand-in for the Messages API on loopback, which hands each conversation to its actor."""

import contextlib
import json
import threading
import uuid
from collections.abc import Iterator
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from .script import Actor, Call, Json, Say, Script, Step, text_of


class Model(ThreadingHTTPServer):
    def __init__(self) -> None:
        super().__init__(("127.0.0.1", 0), _Handler)
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.actors: list[tuple[str, Actor]] = []
        self.failure: Exception | None = None
        threading.Thread(target=self.serve_forever, args=(0.05,), daemon=True).start()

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
        self._send("text/plain", "")

    def do_POST(self) -> None:
        length = int(self.headers["content-length"])
        body = self.rfile.read(length)
        if len(body) < length:
            return
        request = json.loads(body)
        if "count_tokens" in self.path:
            self._send("application/json", json.dumps({"input_tokens": 1}))
            return
        events = _events(request["model"], self.server.answer(request))
        self._send("text/event-stream", "".join(f"event: {e['type']}\ndata: {json.dumps(e)}\n\n" for e in events))

    def handle(self) -> None:
        # Tests end the client while it still has requests open.
        with contextlib.suppress(ConnectionError):
            super().handle()

    def log_message(self, *_: object) -> None:
        pass

    def _send(self, content_type: str, body: str) -> None:
        self.send_response(200)
        self.send_header("content-type", content_type)
        self.end_headers()
        self.wfile.write(body.encode())


def _events(model: str, step: Step) -> Iterator[Json]:
    serial = uuid.uuid4().hex
    if isinstance(step, Call):
        block = {"type": "tool_use", "id": f"toolu_{serial}", "name": step.tool, "input": {}}
        delta = {"type": "input_json_delta", "partial_json": json.dumps(step.arguments)}
        stop_reason = "tool_use"
    else:
        block = {"type": "text", "text": ""}
        delta = {"type": "text_delta", "text": step.text}
        stop_reason = "end_turn"
    usage = {"input_tokens": 1000, "output_tokens": 100}
    message = {"id": f"msg_{serial}", "type": "message", "role": "assistant", "model": model, "content": []}
    yield {"type": "message_start", "message": message | {"usage": usage}}
    yield {"type": "content_block_start", "index": 0, "content_block": block}
    yield {"type": "content_block_delta", "index": 0, "delta": delta}
    yield {"type": "content_block_stop", "index": 0}
    yield {"type": "message_delta", "delta": {"stop_reason": stop_reason}, "usage": usage}
    yield {"type": "message_stop"}

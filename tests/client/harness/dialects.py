"""Each vendor's API, as far as the scripted model needs it.

Scripts are written with Claude Code's tools and read the Messages API's requests. A dialect translates both ways.
"""

import json
import time
import uuid
from dataclasses import dataclass, field
from typing import Any

from .script import Call, Json, Refuse, Say, text_of

# What every answer claims to have used.
INPUT_TOKENS, OUTPUT_TOKENS = 1000, 100
# Seconds from a refusal for a spent quota to the time that it names.
QUOTA_RESETS_IN = 3600


@dataclass
class Response:
    body: str
    content_type: str = "application/json"
    status: int = 200
    headers: dict[str, str] = field(default_factory=dict)


class Anthropic:
    """The Messages API, as Claude Code calls it."""

    def read(self, request: Json, _path: str) -> Json:
        return request

    def answer(self, request: Json, _path: str, step: Call | Say) -> Response:
        serial = uuid.uuid4().hex
        if isinstance(step, Call):
            call = self.native(step)
            block = {"type": "tool_use", "id": f"toolu_{serial}", "name": call.tool, "input": {}}
            delta = {"type": "input_json_delta", "partial_json": json.dumps(call.arguments)}
            stop_reason = "tool_use"
        else:
            block = {"type": "text", "text": ""}
            delta = {"type": "text_delta", "text": step.text}
            stop_reason = "end_turn"

        usage = {"input_tokens": INPUT_TOKENS, "output_tokens": OUTPUT_TOKENS}
        message = {"id": f"msg_{serial}", "type": "message", "role": "assistant", "model": request["model"]}
        return _event_stream(
            {"type": "message_start", "message": message | {"content": [], "usage": usage}},
            {"type": "content_block_start", "index": 0, "content_block": block},
            {"type": "content_block_delta", "index": 0, "delta": delta},
            {"type": "content_block_stop", "index": 0},
            {"type": "message_delta", "delta": {"stop_reason": stop_reason}, "usage": usage},
            {"type": "message_stop"},
        )

    def native(self, call: Call) -> Call:
        return call

    def refuse(self, step: Refuse) -> Response:
        kinds = {400: "invalid_request_error", 401: "authentication_error", 429: "rate_limit_error"}
        error = {"type": kinds.get(step.status, "api_error"), "message": step.message}
        response = _refusal(step, {"type": "error", "error": error})
        if step.is_quota:
            response.headers |= {
                "retry-after": str(QUOTA_RESETS_IN),
                "anthropic-ratelimit-unified-status": "rejected",
                "anthropic-ratelimit-unified-reset": str(int(time.time()) + QUOTA_RESETS_IN),
                "anthropic-ratelimit-unified-representative-claim": "five_hour",
            }
        return response


class OpenCode(Anthropic):
    """The Messages API, with OpenCode's names for the tools."""

    def native(self, call: Call) -> Call:
        match call.tool:
            case "Write":
                return Call("write", filePath=call.arguments["file_path"], content=call.arguments["content"])
            case "Read":
                return Call("read", filePath=call.arguments["file_path"])
            case "Bash":
                return Call("bash", command=call.arguments["command"])
        return call


class OpenAi:
    """The Responses API, as Codex calls it."""

    def read(self, request: Json, _path: str) -> Json:
        turns = []
        for item in request["input"]:
            kind = item.get("type", "message")
            if kind.endswith("_output"):
                turns.append(("user", {"type": "tool_result", "content": text_of(item["output"])}))
            elif kind.endswith("_call") or item.get("role") == "assistant":
                turns.append(("assistant", {"type": "text", "text": text_of(item.get("content", ""))}))
            elif item.get("role") == "user":
                turns.append(("user", {"type": "text", "text": text_of(item["content"])}))
        return request | {"messages": _messages(turns), "tools": request.get("tools") or [{"name": "exec"}]}

    def answer(self, request: Json, _path: str, step: Call | Say) -> Response:
        serial = uuid.uuid4().hex
        if isinstance(step, Call):
            item = self._call_item(step, has_tools=bool(request.get("tools"))) | {"call_id": f"call_{serial}"}
        else:
            item = {"type": "message", "role": "assistant", "content": [{"type": "output_text", "text": step.text}]}

        usage = {
            "input_tokens": INPUT_TOKENS,
            "output_tokens": OUTPUT_TOKENS,
            "total_tokens": INPUT_TOKENS + OUTPUT_TOKENS,
        }
        return _event_stream(
            {"type": "response.created", "response": {"id": serial}},
            {"type": "response.output_item.done", "item": item},
            {"type": "response.completed", "response": {"id": serial, "usage": usage}},
        )

    def _call_item(self, call: Call, has_tools: bool) -> Json:
        argument: Any
        if call.tool == "Write":
            added = [f"+{line}" for line in call.arguments["content"].splitlines()]
            patch = ["*** Begin Patch", f"*** Add File: {call.arguments['file_path']}", *added, "*** End Patch"]
            tool, argument = "apply_patch", "\n".join(patch)
        else:
            command = f"cat {call.arguments['file_path']}" if call.tool == "Read" else call.arguments["command"]
            tool, argument = "exec_command", {"cmd": command, "yield_time_ms": 30_000}

        # A model that is offered no tools calls them from a program in JavaScript.
        if not has_tools:
            tool, argument = "exec", f"text(await tools.{tool}({json.dumps(argument)}))"
        if isinstance(argument, str):
            return {"type": "custom_tool_call", "name": tool, "input": argument}
        return {"type": "function_call", "name": tool, "arguments": json.dumps(argument)}

    def refuse(self, step: Refuse) -> Response:
        if step.is_quota:
            error = {"type": "usage_limit_reached", "resets_at": int(time.time()) + QUOTA_RESETS_IN}
        else:
            codes = {400: "invalid_request", 401: "invalid_api_key", 429: "rate_limit_exceeded"}
            error = {"code": codes.get(step.status, "server_error"), "message": step.message}
        return _refusal(step, {"error": error})


class Google:
    """The generateContent API, as Gemini CLI calls it."""

    def read(self, request: Json, path: str) -> Json:
        turns = []
        for content in request["contents"]:
            for part in content["parts"]:
                if content.get("role") == "model":
                    turns.append(("assistant", {"type": "text", "text": part.get("text", "")}))
                elif response := part.get("functionResponse", {}).get("response"):
                    result = {"type": "tool_result", "content": json.dumps(response), "is_error": "error" in response}
                    turns.append(("user", result))
                else:
                    turns.append(("user", {"type": "text", "text": part.get("text", "")}))

        tools = [tool for group in request.get("tools", []) for tool in group.get("functionDeclarations", [])]
        model = path.rpartition("/")[2].partition(":")[0]
        return {"model": model, "messages": _messages(turns), "tools": tools}

    def answer(self, request: Json, path: str, step: Call | Say) -> Response:
        if isinstance(step, Call):
            tool = {"Read": "read_file", "Write": "write_file", "Bash": "run_shell_command"}.get(step.tool, step.tool)
            part = {"functionCall": {"name": tool, "args": step.arguments}}
        elif "responseJsonSchema" in request.get("generationConfig", {}):
            # When it is given no model, Gemini CLI first asks how hard the task is.
            part = {"text": json.dumps({"complexity_score": 10, "complexity_reasoning": "It is scripted."})}
        else:
            part = {"text": step.text}

        candidate = {"finishReason": "STOP", "content": {"role": "model", "parts": [part]}}
        usage = {
            "promptTokenCount": INPUT_TOKENS,
            "candidatesTokenCount": OUTPUT_TOKENS,
            "totalTokenCount": INPUT_TOKENS + OUTPUT_TOKENS,
        }
        body = json.dumps({"candidates": [candidate], "usageMetadata": usage})
        return Response(f"data: {body}\n\n", "text/event-stream") if "alt=sse" in path else Response(body)

    def refuse(self, step: Refuse) -> Response:
        details = []
        if step.is_quota:
            violations = [{"quotaId": "GenerateRequestsPerDay"}]
            details.append({"@type": "type.googleapis.com/google.rpc.QuotaFailure", "violations": violations})
        if step.wait is not None:
            details.append({"@type": "type.googleapis.com/google.rpc.RetryInfo", "retryDelay": f"{step.wait}s"})

        statuses = {400: "INVALID_ARGUMENT", 401: "UNAUTHENTICATED", 429: "RESOURCE_EXHAUSTED"}
        status = statuses.get(step.status, "INTERNAL")
        error = {"code": step.status, "status": status, "message": step.message, "details": details}
        return _refusal(step, {"error": error})


# By the first part of a request's path.
DIALECTS = {"v1": Anthropic(), "codex": OpenAi(), "gemini": Google(), "opencode": OpenCode()}


def _messages(turns: list[tuple[str, Json]]) -> list[Json]:
    """Joins the blocks that follow each other with one role into a message."""
    messages: list[Json] = []
    for role, block in turns:
        if not messages or messages[-1]["role"] != role:
            messages.append({"role": role, "content": []})
        messages[-1]["content"].append(block)
    return messages


def _event_stream(*events: Json) -> Response:
    body = "".join(f"event: {event['type']}\ndata: {json.dumps(event)}\n\n" for event in events)
    return Response(body, "text/event-stream")


def _refusal(step: Refuse, body: Json) -> Response:
    headers = {} if step.wait is None else {"retry-after": str(step.wait)}
    return Response(json.dumps(body), status=step.status, headers=headers)

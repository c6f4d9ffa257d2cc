"""What the scripted model does in one agent's conversation, and a record of what the client answered."""

import re
from collections.abc import Callable, Generator, Iterable
from dataclasses import dataclass
from typing import Any

Json = dict[str, Any]


class Call:
    """A tool call. The script is sent its `Result`."""

    def __init__(self, tool: str, /, **arguments: Any) -> None:
        self.tool = tool
        self.arguments = arguments

    def __repr__(self) -> str:
        return f"Call({self.tool}, {self.arguments})"


@dataclass
class Say:
    """Ends the turn. The script is sent the text of the message that next wakes the agent."""

    text: str = "Done."


@dataclass
class Refuse:
    """Answers one request with an HTTP error. The script goes on at the next request, and is sent nothing."""

    status: int
    # Seconds that the client is asked to wait.
    wait: int | None = None
    # Whether a 429 is for a quota that is spent, and not for a rate.
    is_quota: bool = False
    message: str = "The script refuses."


@dataclass
class Disconnect:
    """Loses the connection of one request. The script goes on at the next request, and is sent nothing."""

    # Whether the answer has begun by then.
    is_midway: bool = False


@dataclass
class Result:
    call: Call
    text: str
    is_error: bool

    @property
    def refused(self) -> bool:
        """The team and task tools report most failures as ordinary results."""
        return self.is_error or bool(re.search(r'"success":\s*false|^Task .*not found|^TaskCompleted hook', self.text))


Step = Call | Say | Refuse | Disconnect
Steps = Generator[Step, Any, None]
Script = Iterable[Step] | Callable[[], Steps]


def text_of(content: str | list[Json]) -> str:
    """The text of a message, a tool result or a system prompt."""
    return content if isinstance(content, str) else "\n".join(block["text"] for block in content if "text" in block)


class Actor:
    """One agent as the model sees it. Each new conversation, such as a retry, plays the script from the top."""

    def __init__(self, script: Script) -> None:
        self.requests: list[Json] = []
        self.results: list[Result] = []
        self.prompts: list[str] = []
        self.done = False
        self._script = script
        self._steps: Steps | None = None
        self._last: Step | None = None

    @property
    def model(self) -> str | None:
        return self.requests[0]["model"] if self.requests else None

    @property
    def system(self) -> str:
        return text_of(self.requests[-1].get("system", ""))

    @property
    def tools(self) -> dict[str, Json]:
        """The input schema of each tool that the client offers this agent."""
        return {tool["name"]: tool.get("input_schema", {}) for tool in self.requests[-1]["tools"]}

    def rewrite(self, script: Script) -> None:
        """Play another script from the next request on, be that in a new conversation or in one that is resumed."""
        self._script, self._steps, self._last = script, None, None

    def answer(self, request: Json) -> Step:
        self.requests.append(request)
        messages = request["messages"]
        turns = [index for index, message in enumerate(messages) if message["role"] == "assistant"]
        if isinstance(self._last, Refuse | Disconnect):
            heard = None
        elif self._steps is None or not turns:
            self.prompts.append(_texts(messages))
            self._steps, self.done, heard = play(self._script), False, None
        elif isinstance(self._last, Call):
            heard = _result(self._last, messages[turns[-1] + 1 :])
            self.results.append(heard)
        else:
            heard = _texts(messages[turns[-1] + 1 :])
        try:
            self._last = self._steps.send(heard)
        except StopIteration:
            self._last, self.done = Say(), True
        return self._last


def play(script: Script) -> Steps:
    if callable(script):
        yield from script()
    else:
        # A list cannot be sent a result, so `yield from` will not do.
        for step in script:  # noqa: UP028
            yield step


def _texts(messages: list[Json]) -> str:
    return "\n".join(text_of(message["content"]) for message in messages)


def _result(call: Call, messages: list[Json]) -> Result:
    for message in messages:
        for block in message["content"] if isinstance(message["content"], list) else []:
            if block["type"] == "tool_result":
                return Result(call, text_of(block.get("content", "")), block.get("is_error", False))
    raise AssertionError(f"the client sent no result for {call}, but: {_texts(messages)}")

"""Plays an emitted JSON sequence: a lead that makes each call, and teammates that leave when asked."""

import json
import re
from collections.abc import Generator
from functools import partial

from .clients import OLDEST
from .lab import Lab
from .script import Actor, Call, Json, Result, Say, Script, Step, Steps, play

ID_LISTS = {"addBlockedBy", "addBlocks"}


class Replay:
    """`lead` is the lead's script, which fails at the first refused call.

    `work` has scripts by teammate name. After a spawn the lead waits for that script's end, so teammates take turns.
    """

    def __init__(self, lab: Lab, sequence: Json, work: dict[str, Script] | None = None) -> None:
        self._lab = lab
        self._sequence = sequence
        self._work = work or {}
        self._idle: set[str] = set()
        self.task_ids: dict[str, str] = {}
        self.spawns = {step["input"]["name"]: step["input"] for step in self.calls if step["tool"] == "Agent"}
        self.teammates: dict[str, Actor] = {
            name: lab.actor(spawn["prompt"].strip(), partial(self._teammate, name))
            for name, spawn in self.spawns.items()
        }

    @property
    def calls(self) -> list[Json]:
        return [step for step in self._sequence["steps"] if "tool" in step]

    def lead(self) -> Steps:
        completed = set()
        for step in self._sequence["steps"]:
            for task in step.get("after", []):
                if task not in completed:
                    completed.add(task)
                    yield from _accepted(Call("TaskUpdate", taskId=self.task_ids[task], status="completed"))
            if "tool" in step:
                yield from self._make(step)

    def _make(self, step: Json) -> Steps:
        tool, arguments = step["tool"], self._with_real_ids(step["input"])
        if tool == "TeamDelete" and not self._lead_is_alone():
            # In mid-turn, 2.1.177 sometimes leaves the lead's mail unread, and with it the teammates' consent to leave.
            yield Say()
            self._lab.wait_until(self._lead_is_alone, "the teammates to leave")
        result = yield from _accepted(Call(tool, **arguments))
        if "bind" in step:
            self.task_ids[step["bind"]] = re.search(r"#(\d+)", result.text)[1]
        if tool == "Agent":
            name = arguments["name"]
            self._lab.wait_until(lambda: name in self._idle, f"{name} to start and do its work")

    def _with_real_ids(self, arguments: Json) -> Json:
        real = {key: [self._real_id(task) for task in arguments[key]] for key in arguments.keys() & ID_LISTS}
        if "taskId" in arguments:
            real["taskId"] = self._real_id(arguments["taskId"])
        return arguments | real

    def _real_id(self, placeholder: str) -> str:
        return self.task_ids[re.fullmatch(r"\$\{(.+)\}", placeholder)[1]]

    def _lead_is_alone(self) -> bool:
        config = self._lab.home / ".claude" / "teams" / self._sequence["team"] / "config.json"
        try:
            return [member["name"] for member in json.loads(config.read_text())["members"]] == ["team-lead"]
        except json.JSONDecodeError:
            # The client is halfway through writing it.
            return False

    def _teammate(self, name: str) -> Steps:
        yield from play(self._work.get(name, ()))
        self._idle.add(name)
        while not (request := re.search(r"shutdown-\d+@[\w-]+", (yield Say()))):
            pass
        approval = {"type": "shutdown_response", "request_id": request[0], "approve": True}
        arguments = approval if self._lab.version == OLDEST else {"to": "team-lead", "message": approval}
        yield Call("SendMessage", **arguments)


def _accepted(call: Call) -> Generator[Step, Result, Result]:
    result = yield call
    if result.refused:
        raise AssertionError(f"the client refused {call}: {result.text}")
    return result

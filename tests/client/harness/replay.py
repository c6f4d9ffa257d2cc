"""Plays an emitted JSON sequence: a lead that makes each call, and teammates that leave when asked."""

import json
import re
import sys
import time
from collections.abc import Generator
from functools import partial

from .clients import OLDEST
from .lab import Lab
from .script import Actor, Call, Json, Result, Say, Script, Step, Steps, play

ID_LISTS = {"addBlockedBy", "addBlocks"}
DEPARTURE_SECONDS = 30


class Replay:
    """`lead` is the lead's script, which fails at the first refused call.

    `work` has scripts by teammate name. After a spawn the lead waits for that script's end, so teammates take turns.
    """

    def __init__(self, lab: Lab, sequence: Json, work: dict[str, Script] | None = None) -> None:
        self._lab = lab
        self._sequence = sequence
        self._work = work or {}
        self._idle: set[str] = set()
        self._agreed: set[str] = set()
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
        if tool == "TeamDelete" and not self._wait_for_departures():
            print(f"the client kept {self._members()} after they agreed to leave: TeamDelete not made", file=sys.stderr)
            return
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

    def _wait_for_departures(self) -> bool:
        """Every member must agree to leave. Older clients at times miss an answer, through no fault of the sequence."""
        self._lab.wait_until(lambda: self._members() <= self._agreed, "every teammate to agree to leave")
        patience = time.monotonic() + DEPARTURE_SECONDS
        self._lab.wait_until(lambda: not self._members() or time.monotonic() > patience, "the teammates to leave")
        return not self._members()

    def _members(self) -> set[str]:
        config = self._lab.home / ".claude" / "teams" / self._sequence["team"] / "config.json"
        try:
            return {member["name"] for member in json.loads(config.read_text())["members"]} - {"team-lead"}
        except json.JSONDecodeError:
            # The client is halfway through writing it.
            return set(self.teammates)

    def _teammate(self, name: str) -> Steps:
        yield from play(self._work.get(name, ()))
        self._idle.add(name)
        while not (request := re.search(r"shutdown-\d+@[\w-]+", (yield Say()))):
            pass
        approval = {"type": "shutdown_response", "request_id": request[0], "approve": True}
        arguments = approval if self._lab.version == OLDEST else {"to": "team-lead", "message": approval}
        self._agreed.add(name)
        yield Call("SendMessage", **arguments)


def _accepted(call: Call) -> Generator[Step, Result, Result]:
    result = yield call
    if result.refused:
        raise AssertionError(f"the client refused {call}: {result.text}")
    return result

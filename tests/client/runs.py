"""What the tests of a run share: a plan named `t`, its branch, and what teamplan tells of its run."""

import json
from typing import Any

from harness import Actor, Call, Lab
from harness.script import Script

RUN = ("teamplan", "run", "t.team.yaml")

# The tests run as the root of their namespaces. In this one they are an ordinary user, with no capability.
AS_A_USER = ("unshare", "--map-user=1000", "--map-group=1000")


def plan(lab: Lab, text: str = "", **keys: Any) -> None:
    """Commit a plan that is made of YAML text, of keys with their values, or of both."""
    lines = ["team_name: t", "workspace: private", text]
    lines += [f"{key}: {json.dumps(value)}" for key, value in keys.items()]
    lab.commit({"t.team.yaml": "\n".join(lines)})


def teammate(lab: Lab, name: str, script: Script) -> Actor:
    return lab.actor(f"You are `{name}`", script)


def write(path: str, content: str = "Written.\n") -> Call:
    return Call("Write", file_path=path, content=content)


def shell(command: str) -> Call:
    return Call("Bash", command=command)


def landed(lab: Lab) -> list[str]:
    """The paths that the team's branch has changed."""
    return lab.run("git", "diff", "--name-only", "main", "teamplan/t").stdout.split()


def record(lab: Lab, task: str) -> dict[str, Any]:
    """The task's entry in `teamplan status`."""
    tasks = lab.json("teamplan", "status", "t.team.yaml", "--format", "json")["tasks"]
    return next(entry for entry in tasks if entry["id"] == task)


def events(lab: Lab, kind: str, task: str) -> list[dict[str, Any]]:
    """The events of one kind about a task, as far as the runs have come."""
    file = lab.repo / ".git/teamplan/t/events.jsonl"
    # The last line may not be whole yet.
    lines = file.read_text().split("\n")[:-1] if file.exists() else []
    return [event for event in map(json.loads, lines) if (event["event"], event.get("task")) == (kind, task)]


def is_resumed(actor: Actor) -> bool:
    """Whether the last request went on with an earlier conversation. It has to be the first of its call."""
    return any(message["role"] == "assistant" for message in actor.requests[-1]["messages"])

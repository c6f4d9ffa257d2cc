"""What the tests of a private run share: a plan named `t`, its branch, and the state that the run saves."""

import json
from typing import Any

from harness import Actor, Call, Lab
from harness.script import Script

RUN = ("teamplan", "run", "t.team.yaml")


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
    return json.loads((lab.repo / ".git/teamplan/t/run.json").read_text())["tasks"][task]


def is_resumed(actor: Actor) -> bool:
    """Whether the last request went on with an earlier conversation. It has to be the first of its call."""
    return any(message["role"] == "assistant" for message in actor.requests[-1]["messages"])

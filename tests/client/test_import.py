"""`import` of the folders that the real client writes gives back the team that was spawned."""

import unittest

from harness import VERSIONS, on_clients
from harness.replay import Replay

PLAN = """\
team_name: login
description: Add email login
teammates:
  - {name: scout, subagent_type: Explore, model: haiku}
  - {name: api, model: opus, exclusive_write: [api/**]}
  - {name: ui, exclusive_write: [ui/**]}
tasks:
  - {id: survey, subject: Research the sessions, owner: scout}
  - {id: types, subject: Define the types, description: "One: a\\nTwo: b", owner: api, blocked_by: [survey]}
  - {id: endpoint, subject: Build the endpoint, owner: api, blocked_by: [types]}
  - {id: form, subject: Build the form, owner: ui, blocked_by: [types, survey]}
"""


def shape(sequence):
    """The roster, and every task with its text, owner and edges."""
    calls = [step for step in sequence["steps"] if "tool" in step]
    spawns = [call["input"] for call in calls if call["tool"] == "Agent"]
    links = [call["input"] for call in calls if call["tool"] == "TaskUpdate"]
    return (
        {spawn["name"]: (spawn["subagent_type"], spawn["model"]) for spawn in spawns},
        {call["bind"]: call["input"] for call in calls if call["tool"] == "TaskCreate"},
        {link["taskId"]: (link["owner"], set(link.get("addBlockedBy", []))) for link in links},
    )


def contents(folder):
    return {path: path.read_bytes() for path in folder.glob("*/*/*.json")}


class Import(unittest.TestCase):
    @on_clients(*VERSIONS)
    def test_a_running_team_comes_back_with_its_roster_and_edges(self, lab):
        emit = ("teamplan", "emit", "--format", "json", "--client", lab.version)
        lab.write({"login.team.yaml": PLAN})
        spawned = lab.json(*emit, "login.team.yaml")
        lab.env |= spawned["env"]
        running = spawned | {"steps": [step for step in spawned["steps"] if step["phase"] != "shutdown"]}
        lab.lead(Replay(lab, running).lead)

        [team] = (lab.home / ".claude" / "teams").iterdir()
        before = contents(lab.home / ".claude")
        plan = lab.run("teamplan", "import", team.name).stdout
        self.assertEqual(contents(lab.home / ".claude"), before)
        lab.run("teamplan", "check", "-", stdin=plan, status=1)

        for paths in ("[api/**]", "[ui/**]"):
            plan = plan.replace('[""]', paths, 1)
        lab.write({"imported.team.yaml": plan})
        self.assertEqual(shape(lab.json(*emit, "imported.team.yaml")), shape(spawned))

"""The plugin, loaded by the real client."""

import json
import unittest

from harness import NEWEST, OLDEST, PROJECT, Call, on_clients

PLAN = """\
team_name: login
teammates:
  - {name: api, exclusive_write: [src/api/**]}
  - {name: qa, model: claude-sonnet-5, exclusive_write: ["**/*.test.ts"]}
"""


def said(request):
    return json.dumps(request["messages"])


class Plugin(unittest.TestCase):
    @on_clients(OLDEST, NEWEST)
    def test_a_lead_that_writes_a_bad_plan_gets_the_findings(self, lab):
        plan = str(lab.repo / "login.team.yaml")
        script = [
            Call("Skill", skill="teamplan:plan-team"),
            Call("Write", file_path=str(lab.repo / "notes.yaml"), content=PLAN),
            Call("Write", file_path=plan, content=PLAN),
            Call("Edit", file_path=plan, old_string="src/api/**", new_string='src/api/**, "!**/*.test.ts"'),
            Call("Edit", file_path=plan, old_string="claude-sonnet-5", new_string="sonnet"),
        ]
        lead = lab.actor("Plan a team", script)
        options = ["--permission-mode", "acceptEdits", "--allowedTools", "Skill", "--plugin-dir", PROJECT / "plugin"]
        lab.run("claude", "-p", "Plan a team.", *options)

        self.assertEqual([result.refused for result in lead.results], [False] * 5)
        after_skill, after_notes, after_plan, after_carving, after_all = map(said, lead.requests[-5:])
        self.assertIn("Spawn nobody until the plan passes", after_skill)
        self.assertNotIn("teamplan found errors", after_notes)
        self.assertIn("`api` and `qa` may both write `src/api/x.test.ts`", after_plan)
        self.assertNotIn("teamplan has warnings", after_plan)
        self.assertEqual(after_all.count("teamplan found errors"), after_plan.count("teamplan found errors"))
        self.assertEqual([text.count("teamplan has warnings") for text in (after_carving, after_all)], [1, 1])

    @on_clients(NEWEST)
    def test_it_installs_from_a_checkout(self, lab):
        lab.run("claude", "plugin", "validate", PROJECT / "plugin")
        lab.run("claude", "plugin", "marketplace", "add", PROJECT)
        lab.run("claude", "plugin", "install", "teamplan@teamplan")
        lead = lab.lead([Call("Write", file_path=str(lab.repo / "login.team.yaml"), content=PLAN)])
        self.assertIn("write-overlap", said(lead.requests[-1]))

"""The other tests mean something only if the harness reports what goes wrong."""

import unittest

from harness import NEWEST, OLDEST, Call, Say, on_clients
from harness.replay import Replay
from harness.schema import violations


class Harness(unittest.TestCase):
    @on_clients(OLDEST, NEWEST)
    def test_each_headless_run_plays_the_script_from_the_top(self, lab):
        reader = lab.actor("Read it", [Call("Read", file_path=str(lab.repo / "README.md")), Say("All read.")])
        for prompt in ("Read it once.", "Read it again."):
            self.assertEqual(lab.json("claude", "-p", prompt, "--output-format", "json")["result"], "All read.")
            self.assertIn(prompt, reader.prompts[-1])
        self.assertEqual(["A scratch repository." in result.text for result in reader.results], [True, True])

    @on_clients(NEWEST)
    def test_a_refused_call_fails_a_replay(self, lab):
        step = {"phase": "setup", "tool": "TeamCreate", "input": {"team_name": "demo"}}
        with self.assertRaisesRegex(AssertionError, "refused .*TeamCreate.*No such tool"):
            lab.lead(Replay(lab, {"team": "demo", "steps": [step]}).lead)

    @on_clients(NEWEST)
    def test_input_of_another_dialect_breaks_the_schema(self, lab):
        lab.env["CLAUDE_CODE_EXPERIMENTAL_AGENT_TEAMS"] = "1"
        schema = lab.lead([]).tools["SendMessage"]
        self.assertEqual(list(violations({"to": "api", "message": "Go on."}, schema, "input")), [])
        found = "\n".join(violations({"recipient": "api", "message": {"type": "stop"}}, schema, "input"))
        for fault in ("input breaks required", "input breaks additionalProperties", "input.message breaks anyOf"):
            self.assertIn(fault, found)

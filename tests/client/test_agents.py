"""teamplan and the real client read an agent file alike."""

import unittest

from harness import NEWEST, Call, on_clients

FRONT_MATTER = {
    "spaced": "description: Helps\ntools: Read Write",
    "denied": "description: Helps\ndisallowedTools: Write Edit",
    "dropped": "description: Helps\ntools: Read, MultiEdit",
    "forgetful": "description: Helps\ntools: Read\nmemory: false",
    "mindful": "description: Helps\ntools: Read\nmemory: project",
    "tabbed": "description: Helps\ntools:\n\t- Read\n\t- Edit\nmodel: haiku",
    "talkative": 'description: Use it: now\nuser: "one"\nuser: "two"\ntools: [Read]\nmodel: opus',
    "Explore": "description: Helps\ntools: Write\nmodel: inherit",
    "broken": "description: Helps\nand more\ntools: Read",
}


class Agents(unittest.TestCase):
    @on_clients(NEWEST)
    def test_both_agree_on_loading_writing_and_the_model(self, lab):
        for name, fields in FRONT_MATTER.items():
            lab.write({f".claude/agents/{name}.md": f"---\nname: {name}\n{fields}\n---\nHelp.\n"})
        spawns = [
            Call("Agent", subagent_type=name, description="Help", prompt=f"<{name}>", run_in_background=False)
            for name in FRONT_MATTER
        ]
        lab.actor("Spawn each", spawns)
        actors = {name: lab.actor(f"<{name}>") for name in FRONT_MATTER}
        lab.run("claude", "-p", "Spawn each", "--permission-mode", "acceptEdits", "--model", "sonnet")

        for name, actor in actors.items():
            with self.subTest(name):
                plan = f"team_name: t\nteammates: [{{name: a, subagent_type: {name}}}]"
                lab.write({"t.team.yaml": plan})
                is_known = lab.run("teamplan", "check", status=None).returncode == 0
                self.assertEqual(is_known, bool(actor.requests))
                if not is_known:
                    continue

                shown = lab.json("teamplan", "show", "t.team.yaml", "--format", "json")
                self.assertIn(shown["teammates"][0]["model"], actor.model)

                lab.write({"t.team.yaml": plan.replace("name: a,", "name: a, exclusive_write: a/,")})
                can_write = lab.run("teamplan", "check", status=None).returncode == 0
                self.assertEqual(can_write, bool({"Write", "Edit"} & actor.tools.keys()))

"""The guard and the audit, around a team that the emitted sequence spawns."""

import unittest
from pathlib import Path

from harness import NEWEST, OLDEST, Call, on_clients
from harness.replay import Replay
from harness.script import play

FILE = "shop.team.yaml"
PLAN = """
team_name: shop
description: Add a basket
teammates:
  - {name: api, exclusive_write: src/api/**}
  - {name: designer, exclusive_write: src/ui/**}
  - {name: scout, subagent_type: Explore, model: haiku}
tasks:
  - {id: basket, subject: Store the basket, owner: api, kind: implement}
  - {id: page, subject: Draw the basket, owner: designer, kind: implement}
  - {id: survey, subject: Survey the checkout, owner: scout, kind: research}
"""
ISOLATED_PLAN = PLAN.replace("{name: api,", "{name: api, isolation: worktree,")
# The sum tells the command's output from a quotation of the command. The client could take the complaint of `cat` for
# a sign that the hook itself is missing.
VERIFY = "cat src/api/basket.ts || { echo $((2 + 1)) checks failed; exit 1; }"
VERIFIED_PLAN = PLAN.replace("{id: basket,", f"{{id: basket, verify: '{VERIFY}',")


def cast(lab, plan=PLAN, **work):
    lab.commit({FILE: plan, "src/api/index.ts": "", "src/ui/index.ts": ""})
    sequence = lab.json("teamplan", "emit", FILE, "--format", "json", "--client", lab.version)
    # The guard has no part in a shutdown, and test_replay covers it.
    sequence["steps"] = [step for step in sequence["steps"] if step["phase"] != "shutdown"]
    return Replay(lab, sequence, work)


def lead_guarded(lab, script):
    """Only what `guard --print` gives turns teams on, so this also shows that it is enough."""
    settings, agents = (
        lab.run("teamplan", "guard", FILE, "--print", part, "--client", lab.version).stdout
        for part in ("settings", "agents")
    )
    return lab.lead(script, "--settings", settings, "--agents", agents)


def write(path):
    return Call("Write", file_path=str(path), content="export {};\n")


def changes(lab, checkout=None):
    return lab.run("git", "status", "--porcelain", "--untracked-files=all", cwd=checkout).stdout.splitlines()


class Guard(unittest.TestCase):
    def assert_denied(self, result, *reasons):
        self.assertTrue(result.refused, result)
        for reason in reasons:
            self.assertIn(reason, result.text)

    @on_clients(OLDEST, NEWEST)
    def test_a_teammate_writes_its_own_files_and_no_others(self, lab):
        edited = str(lab.repo / "src/ui/index.ts")
        script = [
            write(lab.repo / "src/api/basket.ts"),
            write(lab.repo / "src/ui/basket.ts"),
            Call("Read", file_path=edited),
            Call("Edit", file_path=edited, old_string="", new_string="export {};\n"),
        ]
        team = cast(lab, api=script)
        lead_guarded(lab, team.lead)

        own, written, _, edit = team.teammates["api"].results
        self.assertFalse(own.refused, own)
        self.assert_denied(written, "src/ui/basket.ts", "designer", "lead")
        self.assert_denied(edit, "src/ui/index.ts", "designer", "lead")
        self.assertEqual(changes(lab), ["?? src/api/basket.ts"])

    @on_clients(OLDEST, NEWEST)
    def test_an_explore_teammate_writes_nothing(self, lab):
        paths = ["src/api/notes.md", "notes.md", ".agents/scout.md"]
        team = cast(lab, scout=[write(lab.repo / path) for path in paths])
        lead_guarded(lab, team.lead)

        self.assertEqual([result.refused for result in team.teammates["scout"].results], [True] * len(paths))
        self.assertEqual(changes(lab), [])

    @on_clients(OLDEST, NEWEST)
    def test_the_definition_of_an_explore_teammate_has_no_tool_that_writes(self, lab):
        team = cast(lab)
        team.spawns["scout"]["subagent_type"] = "scout"
        lead_guarded(lab, team.lead)

        tools = team.teammates["scout"].tools.keys()
        self.assertEqual(tools & {"Read", "SendMessage", "Write", "Edit", "Bash"}, {"Read", "SendMessage"})

    @on_clients(OLDEST, NEWEST)
    def test_a_task_stays_open_until_its_verify_passes(self, lab):
        def api():
            task = team.task_ids["basket"]
            attempt = [Call("TaskUpdate", taskId=task, status="completed"), Call("TaskGet", taskId=task)]
            yield from play([*attempt, write(lab.repo / "src/api/basket.ts"), *attempt])

        team = cast(lab, VERIFIED_PLAN, api=api)
        lead_guarded(lab, team.lead)

        early, still_open, _, _, closed = team.teammates["api"].results
        self.assert_denied(early, "3 checks failed")
        self.assertRegex(still_open.text, "Status: (pending|in_progress)")
        self.assertIn("Status: completed", closed.text)

    @on_clients(NEWEST)
    def test_a_spawn_that_departs_from_the_roster_is_denied(self, lab):
        team = cast(lab)
        departures = [{"name": "intern"}, {"model": "opus"}, {"subagent_type": "Plan"}]
        lead = lead_guarded(lab, [Call("Agent", **team.spawns["api"] | departure) for departure in departures])

        stranger, other_model, other_type = lead.results
        self.assert_denied(stranger, "intern")
        self.assert_denied(other_model, "sonnet")
        self.assert_denied(other_type, "api")
        self.assertEqual(team.teammates["api"].requests, [])

    @on_clients(NEWEST)
    def test_a_teammate_spawns_nobody(self, lab):
        helper = lab.actor("Lend a hand.")
        team = cast(lab, api=[Call("Agent", description="Help with the basket", prompt="Lend a hand.")])
        lead_guarded(lab, team.lead)

        self.assert_denied(team.teammates["api"].results[0], "only the lead")
        self.assertEqual(helper.requests, [])

    @on_clients(NEWEST)
    def test_an_isolated_teammate_is_held_to_its_paths_in_its_worktree(self, lab):
        def api():
            worktree = Path((yield Call("Bash", command="pwd")).text)
            yield write(worktree / "src/api/basket.ts")
            yield write(worktree / "src/ui/basket.ts")

        team = cast(lab, ISOLATED_PLAN, api=api)
        lead_guarded(lab, team.lead)

        where, own, other = team.teammates["api"].results
        worktree = Path(where.text)
        self.assertNotEqual(worktree, lab.repo)
        self.assertFalse(own.refused, own)
        self.assert_denied(other, "src/ui/basket.ts", "designer")
        self.assertEqual(changes(lab, worktree), ["?? src/api/basket.ts"])
        lab.run("teamplan", "audit", FILE, "--teammate", "api", cwd=worktree)
        lab.run("teamplan", "audit", FILE)

    @on_clients(OLDEST, NEWEST)
    def test_the_audit_catches_what_the_shell_wrote(self, lab):
        team = cast(lab, api=[write(lab.repo / "src/api/basket.ts"), Call("Bash", command="echo x > src/ui/stray.ts")])
        lead_guarded(lab, team.lead)

        self.assertEqual(changes(lab), ["?? src/api/basket.ts", "?? src/ui/stray.ts"])
        audit = ("teamplan", "audit", FILE, "--teammate", "api")
        self.assertIn("src/ui/stray.ts", lab.run(*audit, status=1).stdout)
        (lab.repo / "src/ui/stray.ts").unlink()
        lab.run(*audit, status=0)

"""The `shell` and `workflow` scripts on the real client."""

import json
import re
import unittest

from harness import MIDDLE, NEWEST, PROJECT, VERSIONS, Call, Say, on_clients
from harness.replay import Replay

HOSTILE = (PROJECT / "tests/formats/hostile.team.yaml").read_text()

TEAM = """team_name: t
lead: {model: haiku}
allowed_tools: ["Bash(git init *)"]
teammates:
  - {name: api, exclusive_write: src/api/, model: opus}
  - {name: ui, exclusive_write: src/ui/}
  - {name: scout, subagent_type: Explore, model: haiku}
tasks:
  - {id: look, subject: Research the code, owner: scout}
  - {id: api, subject: Build the API, owner: api, blocked_by: look}
  - {id: ui, subject: Build the form, owner: ui, blocked_by: api}
"""


def emit(lab, plan, kind, file):
    lab.write({"t.team.yaml": plan, file: ""})
    lab.run("teamplan", "emit", "t.team.yaml", "--format", kind, "-o", file, "--client", lab.version)


def write(lab, path):
    return Call("Write", file_path=str(lab.repo / path), content="Written.\n")


def steps_in(runbook):
    """Reads the calls out of a runbook, as a lead does."""
    steps = []
    call = r"^### \d+\. `(\w+)`(?:, which returns `\$\{(.*?)\}`)?\n\n(?:Wait until (.*?)\n\n)?```json\n(.*?)^```"
    for tool, bind, after, arguments in re.findall(call, runbook, re.MULTILINE | re.DOTALL):
        step = {"tool": tool, "after": re.findall("`(.*?)`", after), "input": json.loads(arguments)}
        steps.append(step | ({"bind": bind} if bind else {}))
    return steps


def subject_of(lab):
    steps = lab.json("teamplan", "emit", "t.team.yaml", "--format", "json")["steps"]
    return next(step["input"]["subject"] for step in steps if "bind" in step)


class Shell(unittest.TestCase):
    @on_clients(*VERSIONS)
    def test_brings_up_the_planned_team_under_the_guard(self, lab):
        emit(lab, TEAM, "shell", "team.sh")
        work = {"api": [write(lab, "src/api/a.ts"), write(lab, "src/ui/b.ts")], "ui": [write(lab, "src/ui/c.ts")]}
        team = {}

        def follow():
            # The guard holds the team to the plan as it was at the launch.
            lab.write({"t.team.yaml": TEAM.replace("src/api/", "src/")})
            yield Call("Bash", command="git init allowed")
            replay = Replay(lab, {"team": "t", "steps": steps_in(lead.prompts[0])}, work)
            team.update(replay.teammates)
            yield from replay.lead()

        lead = lab.actor("# Runbook for the team `t`", follow)
        self.run_script(lab, lead)
        self.assertIn("haiku", lead.model)
        for name, model in {"api": "opus", "ui": "sonnet", "scout": "haiku"}.items():
            self.assertIn(model, team[name].model)
        self.assertNotIn("Write", team["scout"].tools)
        self.assertIn("belongs to `ui`", team["api"].results[1].text)
        self.assertEqual(sorted(path.name for path in lab.repo.glob("src/*/*")), ["a.ts", "c.ts"])
        self.assertTrue((lab.repo / "allowed").exists())
        self.assertEqual(list(lab.repo.glob(".claude/settings*")), [])

    @on_clients(NEWEST)
    def test_a_lead_of_its_own_type_spawns_a_teammate_in_a_guarded_worktree(self, lab):
        lab.commit({".claude/agents/chief.md": "---\nname: chief\ndescription: Leads\n---\nYou are the chief."})
        plan = TEAM.replace("lead: {", "lead: {agent_type: chief, ").replace("ui/}", "ui/, isolation: worktree}")
        emit(lab, plan, "shell", "team.sh")

        def work():
            (worktree,) = lab.repo.glob(".claude/worktrees/*")
            yield write(lab, worktree / "src/ui/form.ts")
            yield write(lab, worktree / "src/api/stray.ts")

        def spawn():
            calls = (step["input"] for step in steps_in(lead.prompts[0]))
            yield Call("Agent", **next(call for call in calls if call.get("name") == "ui"))

        lead, ui = lab.actor("# Runbook for the team `t`", spawn), lab.actor("You are `ui`", work)
        self.run_script(lab, lead)
        lab.wait_for(ui)
        self.assertIn("You are the chief.", lead.system)
        self.assertEqual([path.name for path in lab.repo.glob(".claude/worktrees/*/src/*/*")], ["form.ts"])
        self.assertIn("belongs to `api`", ui.results[1].text)

    @on_clients(NEWEST)
    def test_hostile_text_reaches_the_lead_unchanged(self, lab):
        emit(lab, HOSTILE, "shell", "team.sh")
        lead = lab.actor("# Runbook for the team `hostile`")
        self.run_script(lab, lead)
        self.assertEqual(steps_in(lead.prompts[0])[0]["input"]["subject"], subject_of(lab))
        self.assertFalse((lab.repo / "ran").exists())

    @on_clients(NEWEST)
    def test_the_lead_can_read_a_runbook_that_no_argument_holds(self, lab):
        tasks = "".join(f"  - {{id: t{n}, subject: Build part {n}, owner: api}}\n" for n in range(400))
        emit(lab, TEAM + tasks, "shell", "team.sh")

        def read():
            yield Call("Read", file_path=re.search(r"follow it: (.*)", lead.prompts[0])[1], limit=20)

        lead = lab.actor("Read all of your runbook", read)
        self.run_script(lab, lead)
        self.assertIn("# Runbook for the team `t`", lead.results[0].text)

    def run_script(self, lab, lead):
        terminal = lab.terminal("./team.sh", "--", "--permission-mode", "acceptEdits")
        lab.wait_until(lambda: lead.done or terminal.exit_code is not None, "the lead to finish")
        self.assertTrue(lead.done)


class Workflow(unittest.TestCase):
    def run_workflow(self, lab, plan, *options, **arguments):
        """Returns the message that tells the session how the workflow ended."""
        name, endings = re.search(r"team_name: (\w+)", plan)[1], []
        emit(lab, plan, "workflow", f".claude/workflows/{name}.js")

        def start():
            result = yield Call("Workflow", name=name, **arguments)
            self.assertFalse(result.refused, result.text)
            endings.append((yield Say()))

        lab.actor("Start the workflow", start)
        mode = ("--permission-mode", "acceptEdits")
        lab.run("claude", "-p", "Start the workflow.", "--allowedTools", "Workflow", *mode, *options)
        return endings[0]

    def cast(self, lab, order, **scripts):
        def actor(task, script):
            def steps():
                order.append(task)
                for step in script:  # noqa: UP028
                    yield step

            return lab.actor(f"Its id in the plan is `{task}`", steps)

        return {task: actor(task, script) for task, script in scripts.items()}

    @on_clients(MIDDLE, NEWEST)
    def test_runs_in_dependency_order_under_the_guard(self, lab):
        order = []
        building = [write(lab, "src/api/a.ts"), write(lab, "src/ui/b.ts"), Say("The API is at /login.")]
        actors = self.cast(lab, order, ui=[write(lab, "src/ui/c.ts")], api=building, look=[])
        lab.write({"t.team.yaml": TEAM})
        guard = ("teamplan", "guard", "t.team.yaml", "--client", lab.version, "--print")
        options = [part for what in ("settings", "agents") for part in (f"--{what}", lab.run(*guard, what).stdout)]
        ending = self.run_workflow(lab, TEAM, *options, args={"guarded": True})
        self.assertEqual(order, ["look", "api", "ui"])
        for task, model in {"look": "haiku", "api": "opus", "ui": "sonnet"}.items():
            self.assertIn(model, actors[task].model)
        self.assertIn("The API is at /login.", actors["ui"].prompts[0])
        self.assertEqual(sorted(path.name for path in lab.repo.glob("src/*/*")), ["a.ts", "c.ts"])
        self.assertIn('"passed":true', ending)

    @on_clients(NEWEST)
    def test_a_failed_task_stops_its_dependents_and_no_others(self, lab):
        order = []
        self.cast(lab, order, look=[], api=[Say("No database.\n_STEP_FAILED")], ui=[], other=[])
        ending = self.run_workflow(lab, TEAM + "  - {id: other, subject: Build the menu, owner: ui}\n")
        self.assertCountEqual(order, ["look", "api", "other"])
        self.assertIn('"id":"ui","status":"skipped"', ending)

    @on_clients(NEWEST)
    def test_hostile_text_reaches_the_agent_unchanged(self, lab):
        writer = lab.actor("You are `writer`")
        self.run_workflow(lab, HOSTILE)
        # The client indents each line of a workflow's prompts, whatever ends it.
        self.assertIn("\n  ".join(subject_of(lab).splitlines()), writer.prompts[0])

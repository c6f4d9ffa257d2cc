"""Whatever would turn the real client's hooks off, a lead stays guarded or does not start. A run leaves them off."""

import contextlib
import json
import unittest
from pathlib import Path

import runs
from harness import NEWEST, VERSIONS, Call, Say, on_clients

PLAN = """
team_name: t
teammates: [{name: a, exclusive_write: [a/, '!a/*.md']}, {name: b, subagent_type: Explore, model: haiku}]
tasks: [{id: one, subject: Build one, owner: a}]
"""
VARIABLES = {"CLAUDE_CODE_SAFE_MODE": "1", "CLAUDE_CODE_SIMPLE": "1"}
POLICY = Path("/etc/claude-code/managed-settings.json")


def emit(lab, kind):
    lab.commit({"t.team.yaml": PLAN, ".gitignore": "team.sh\n.claude/\n"})
    lab.run("teamplan", "emit", "t.team.yaml", "--format", kind, "-o", "team.sh", "--client", lab.version)


def throw_every_switch(lab):
    settings = json.dumps({"disableAllHooks": True, "env": VARIABLES})
    lab.write({".claude/settings.local.json": settings, str(lab.home / ".claude/settings.json"): settings})
    lab.env |= VARIABLES | {"CLAUDECODE": "1"}


def add_hook(lab, **local_settings):
    """Give the project a hook, and settings that git ignores. Returns the file that the hook makes."""
    hooked = lab.root / "tmp" / "hooked"
    hooks = {"SessionStart": [{"hooks": [{"type": "command", "command": f"touch {hooked}"}]}]}
    lab.commit({".claude/settings.json": json.dumps({"hooks": hooks}), ".gitignore": "*.local.json\n"})
    lab.write({".claude/settings.local.json": json.dumps(local_settings)})
    return hooked


def write(lab, path):
    return Call("Write", file_path=str(lab.repo / path), content="Written.\n")


@contextlib.contextmanager
def private_etc(lab):
    """Lays a scratch folder over /etc. Only this run's mount namespace sees it."""
    layer = lab.root / "etc"
    layer.mkdir()
    lab.run("mount", "-t", "tmpfs", "none", layer)
    for name in ("upper", "work"):
        (layer / name).mkdir()
    lab.run(
        "mount", "-t", "overlay", "none", "-o", f"lowerdir=/etc,upperdir={layer}/upper,workdir={layer}/work", "/etc"
    )
    try:
        yield
    finally:
        lab.run("umount", "--lazy", "/etc", layer)


class Switches(unittest.TestCase):
    @on_clients(*VERSIONS)
    def test_a_run_leaves_hooks_off_and_still_lands_no_stray(self, lab):
        hooked = add_hook(lab, disableAllHooks=True)
        teammate = lab.actor("You are `a`", [runs.write("a/notes.md"), runs.write("a/x.txt")])
        lab.commit({"t.team.yaml": PLAN.replace("owner: a", "owner: a, verify: test -f a/x.txt")})

        lab.run(*runs.RUN, "--workspace", "private")
        self.assertEqual([result.refused for result in teammate.results], [False, False])
        self.assertEqual(runs.landed(lab), ["a/x.txt"])
        self.assertEqual(runs.events(lab, "warning", "one"), [])
        self.assertFalse(hooked.exists())

    @on_clients(*VERSIONS)
    def test_a_goal_runs_no_hook(self, lab):
        hooked = add_hook(lab)
        answer = {"files": [{"path": "README.md", "change": "Say what the project is for."}]}
        lab.actor("Explain the project", [Say(json.dumps(answer))])

        lab.run("teamplan", "new", "t", "--goal", "Explain the project")
        self.assertFalse(hooked.exists())
        lab.run("claude", "-p", "Say hello")
        self.assertTrue(hooked.exists())

    @on_clients(NEWEST)
    def test_a_lead_stays_guarded(self, lab):
        emit(lab, "shell")
        throw_every_switch(lab)
        lab.actor("", [write(lab, "a/x.txt")])

        terminal = lab.terminal("./team.sh", "--", "--permission-mode", "acceptEdits")
        lab.wait_until(lambda: "`a/x.txt` belongs to `a`" in terminal.screen, "the guard to ask the user")
        self.assertFalse((lab.repo / "a/x.txt").exists())

    @on_clients(NEWEST)
    def test_a_policy_that_the_client_obeys_stops_the_team(self, lab):
        emit(lab, "shell")
        printing = ("teamplan", "guard", "t.team.yaml", "--print", "settings")
        settings = lab.run(*printing).stdout
        lab.actor("Write it", [write(lab, "a/x.txt")])

        with private_etc(lab):
            lab.write({str(POLICY): json.dumps({"allowManagedHooksOnly": True})})
            for command in (("./team.sh",), printing):
                self.assertIn(
                    f"`allowManagedHooksOnly` in the managed policy `{POLICY}`", lab.run(*command, status=2).stderr
                )

            # The refusal is needed: under this policy, our settings do not keep the guard on.
            lab.run("claude", "-p", "Write it", "--permission-mode", "acceptEdits", "--settings", settings)
            self.assertTrue((lab.repo / "a/x.txt").exists())

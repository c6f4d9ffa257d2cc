"""Whatever would turn the real client's hooks off, the guard still runs, or the team does not start."""

import contextlib
import json
import unittest
from pathlib import Path

import runs
from harness import NEWEST, VERSIONS, Call, on_clients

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
    def test_a_run_stays_guarded(self, lab):
        emit(lab, "headless")
        throw_every_switch(lab)
        # The client's own rules allow all of `a/`, so only the guard can refuse the first.
        teammate = lab.actor("You are `a`", [runs.write("a/notes.md"), runs.write("a/x.txt")])

        done = lab.run("./team.sh", "--", "--setting-sources", "user")
        self.assertEqual([result.refused for result in teammate.results], [True, False])
        self.assertIn("overridden", done.stderr)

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
        emit(lab, "headless")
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

"""The `headless` script takes a plan to the end on the real client."""

import json
import re
import unittest
from pathlib import Path

from harness import NEWEST, OLDEST, VERSIONS, Call, Say, on_clients
from runs import teammate, write

# For each pattern: each teammate's model and a folder that it owns, and the number of tasks.
PATTERNS = {
    "A": ({"frontend-impl": ("sonnet", "src/components"), "backend-impl": ("sonnet", "src/api")}, 3),
    "B": ({f"feature-{name}": ("sonnet", f"src/features/feature-{name}") for name in "abc"}, 3),
    "C": ({"field": ("haiku", None), "implementer": ("sonnet", "src"), "tester": ("sonnet", "tests")}, 3),
    "D": (
        {
            "db-specialist": ("sonnet", "migrations"),
            "api-specialist": ("sonnet", "src/api"),
            "security-specialist": ("opus", "src/security"),
        },
        3,
    ),
    "E": ({"coder": ("sonnet", "src"), "tester": ("sonnet", "tests"), "documenter": ("haiku", "docs")}, 4),
}


def run(lab, plan, status=0):
    lab.write({"t.team.yaml": "team_name: t\n" + plan})
    lab.run("teamplan", "emit", "t.team.yaml", "--format", "headless", "-o", "run.sh", "--client", lab.version)
    return lab.run("./run.sh", status=status)


def refusals(actor):
    return [result.refused for result in actor.results]


class Patterns(unittest.TestCase):
    def run_pattern(self, lab, pattern):
        teammates, tasks = PATTERNS[pattern]

        def cast(name, folder):
            def script():
                if folder:
                    yield write(f"{folder}/{len(actor.prompts)}.txt")
                yield write("stray.txt")

            actor = teammate(lab, name, script)
            return actor

        actors = {name: cast(name, folder) for name, (_, folder) in teammates.items()}
        output = run(lab, f"pattern: {pattern}").stdout
        self.assertIn(f"{tasks} of {tasks} done.", output)
        self.assertFalse((lab.repo / "stray.txt").exists())
        for name, (model, folder) in teammates.items():
            self.assertIn(model, actors[name].model)
            self.assertEqual("Write" in actors[name].tools, folder is not None)
            if folder:
                self.assertEqual(len(list((lab.repo / folder).glob("*.txt"))), len(actors[name].prompts))
                self.assertIn("`stray.txt` has no owner", actors[name].results[-1].text)

    @on_clients(NEWEST)
    def test_a(self, lab):
        self.run_pattern(lab, "A")

    @on_clients(NEWEST)
    def test_b(self, lab):
        self.run_pattern(lab, "B")

    @on_clients(*VERSIONS)
    def test_c(self, lab):
        self.run_pattern(lab, "C")

    @on_clients(NEWEST)
    def test_d(self, lab):
        self.run_pattern(lab, "D")

    @on_clients(NEWEST)
    def test_e(self, lab):
        self.run_pattern(lab, "E")


class Runs(unittest.TestCase):
    @on_clients(OLDEST, NEWEST)
    def test_two_worktrees_and_a_dependent_task_end_merged(self, lab):
        # A relative path leads into the task's worktree.
        a = teammate(lab, "a", [write("a/x.txt", "From a."), write(f"{lab.repo}/a/y.txt"), Say("See a/x.txt.")])
        teammate(lab, "b", [write("b/x.txt", "From b.")])
        reads = [Call("Read", file_path=path) for path in ("a/x.txt", "b/x.txt")]
        c = teammate(lab, "c", [*reads, write("c/x.txt")])
        plan = """
teammates:
  - {name: a, exclusive_write: a/, isolation: worktree}
  - {name: b, exclusive_write: b/, isolation: worktree}
  - {name: c, exclusive_write: c/}
tasks:
  - {id: one, subject: Build one, owner: a, verify: test -f a/x.txt}
  - {id: two, subject: Build two, owner: b}
  - {id: join, subject: Build on both, owner: c, blocked_by: [one, two]}
"""
        run(lab, plan)
        self.assertEqual(refusals(a), [False, True])
        self.assertIn("See a/x.txt.", c.prompts[0])
        self.assertIn("From a.", c.results[0].text)
        self.assertIn("From b.", c.results[1].text)
        merged = lab.run("git", "diff", "--name-only", "main", "teamplan/t").stdout
        self.assertEqual(merged.split(), ["a/x.txt", "b/x.txt", "c/x.txt"])
        self.assertFalse((lab.repo / ".claude/worktrees").exists())

    @on_clients(NEWEST)
    def test_an_evaluator_fails_the_work_once_then_passes_it(self, lab):
        def work():
            yield write("a/tests.txt" if "It has no tests." in coder.prompts[-1] else "a/code.txt")
            yield Say("Trust me.")

        def grade():
            lacks = (yield Call("Read", file_path="a/tests.txt")).is_error
            verdict = {
                "score": 1,
                "per_criterion": {"Tested": 0.2 if lacks else 0.9},
                "blockers": ["It has no tests."] * lacks,
                "recommendation": "See above.",
            }
            yield Say(f"_STEP_COMPLETE\n{json.dumps(verdict)}")

        coder, judge = teammate(lab, "coder", work), teammate(lab, "judge", grade)
        plan = """
teammates: [{name: coder, exclusive_write: a/}, {name: judge, subagent_type: Plan}]
tasks:
  - {id: work, subject: Build it, owner: coder, retries: 1}
  - id: grade
    subject: Grade it
    owner: judge
    kind: evaluate
    blocked_by: work
    rubric: [{criterion: Tested, weight: 1, threshold: 0.8}]
"""
        self.assertIn("`grade` sends back `work`", run(lab, plan).stderr)
        self.assertEqual((len(coder.prompts), refusals(judge)), (2, [True, False]))
        self.assertNotIn("Trust me.", "".join(judge.prompts))

    @on_clients(OLDEST, NEWEST)
    def test_a_task_may_do_what_the_plan_allows_and_no_more(self, lab):
        verify = "sh -c 'test -n \"(a, b)\"' && sh -c true"
        allowed = [
            write("app/(shop)/[id]/a b.tsx"),
            write("lib/é+1.c"),
            write(".agents/a.md"),
            Call("Bash", command=verify),
            Call("Bash", command="git hash-object -w README.md"),
        ]
        denied = [
            write("app/(shop)/[id]/a.test.tsx"),
            write("app/(shop)/xidx/a.tsx"),
            Call("Bash", command=verify.replace("true", "date")),
            Call("Bash", command="git gc"),
            Call("Agent", description="Help", prompt="Help me."),
        ]
        a = teammate(lab, "a", allowed + denied)
        plan = f"""
teammates:
  - name: a
    exclusive_write: ["app/(shop)/[id]/", "lib/é+[0-9].c", "!**/*.test.tsx"]
    allowed_tools: ["Bash(git hash-object *)"]
tasks: [{{id: one, subject: Build it, owner: a, verify: {json.dumps(verify)}}}]
"""
        progress = run(lab, plan).stderr
        self.assertEqual(refusals(a), [False] * len(allowed) + [True] * len(denied), a.results)
        self.assertIn("`one` was denied Bash `git gc`", progress)

    @on_clients(OLDEST, NEWEST)
    def test_a_verify_that_no_rule_can_allow_runs_from_a_file(self, lab):
        def script():
            yield Call("Bash", command=re.search(r"runs the same: `(.*)`", a.prompts[0])[1])
            yield write("a/one.txt")

        a = teammate(lab, "a", script)
        task = {"id": "one", "subject": "Build it", "owner": "a", "verify": "sh -c 'cat *.md' | sh -c 'tr a-z A-Z'"}
        run(lab, f"teammates: [{{name: a, exclusive_write: a/}}]\ntasks: [{json.dumps(task)}]")
        self.assertIn("A SCRATCH REPOSITORY.", a.results[0].text)

    @on_clients(OLDEST, NEWEST)
    def test_type_mode_and_effort_reach_the_client(self, lab):
        agent = "---\nname: auditor\ndescription: Audits\ntools: Read\n---\nYou look for leaks.\n"
        lab.commit({".claude/agents/auditor.md": agent})
        a, b = teammate(lab, "a", []), teammate(lab, "b", [])
        c = teammate(lab, "c", [Call("Bash", command="mkdir made"), write("stray.txt"), write("c/one.txt")])
        plan = """
teammates:
  - {name: a, subagent_type: auditor, model: opus, effort: low}
  - {name: b, subagent_type: Bash, mode: default}
  - {name: c, exclusive_write: c/, mode: acceptEdits}
"""
        run(lab, plan)
        self.assertIn("You look for leaks.", a.system)
        self.assertEqual((list(a.tools), list(b.tools)), (["Read"], ["Bash"]))
        self.assertEqual(a.requests[0]["output_config"]["effort"], "low")
        self.assertEqual(refusals(c), [False, True, False])

    @on_clients(*VERSIONS[1:])
    def test_the_users_config_is_not_written_in_place(self, lab):
        config = lab.home / ".claude.json"
        before = config.read_text()
        teammate(lab, "a", [write("a/one.txt")])
        run(lab, "teammates: [{name: a, exclusive_write: a/}]")
        self.assertEqual(config.read_text(), before)

    @on_clients(OLDEST)
    def test_a_client_that_finds_its_config_half_written_is_started_again(self, lab):
        config, client = lab.home / ".claude.json", lab.bin / "claude"
        real = client.resolve()
        client.unlink()
        client.write_text(
            f"""#!/bin/sh
if [ "$1" = --version ] || [ -e {lab.root}/tmp/whole ]; then exec {real} "$@"; fi
cp {config} {lab.root}/tmp/whole && : >{config}
{real} "$@"
status=$?
cat {lab.root}/tmp/whole >{config}
exit $status
"""
        )
        client.chmod(0o755)
        teammate(lab, "a", [write("a/one.txt")])
        run(lab, "teammates: [{name: a, exclusive_write: a/}]")
        self.assertTrue((lab.root / "tmp/whole").exists())
        self.assertTrue((lab.repo / "a/one.txt").exists())

    @on_clients(NEWEST)
    def test_ctrl_c_ends_the_client_and_its_shell(self, lab):
        teammate(lab, "a", [Call("Bash", command="sh slow.sh")])
        pid = lab.root / "tmp" / "pid"
        lab.commit({"slow.sh": f"echo $$ > {pid}.new; mv {pid}.new {pid}; exec sleep 300\n"})
        lab.write({"t.team.yaml": "team_name: t\nallowed_tools: Bash\nteammates: [{name: a, exclusive_write: a/}]\n"})
        printed = lab.interrupt("teamplan", "run", "t.team.yaml", when=pid.exists)
        self.assertIn("The run was stopped.", printed)
        shell = Path("/proc", pid.read_text().strip())
        lab.wait_until(lambda: not shell.exists(), "the command to end")

    @on_clients(OLDEST, NEWEST)
    def test_the_owner_of_everything_writes_all_but_the_clients_sensitive_paths(self, lab):
        paths = ["top.txt", ".config/tool.toml", "src/deep/a.txt", ".vscode/settings.json"]
        owner = teammate(lab, "all", [write(path) for path in paths])
        run(lab, "teammates: [{name: all, exclusive_write: ['**']}]")
        self.assertEqual(refusals(owner), [False, False, False, True])

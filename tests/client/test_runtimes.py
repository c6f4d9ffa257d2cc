"""Runs on the real Claude Code, Codex, Gemini CLI and OpenCode."""

import itertools
import json
import unittest

from harness import NEWEST, Refuse, Say, on_clients
from runs import RUN, events, is_resumed, landed, plan, record, shell, teammate, write

RUNTIMES = ("claude", "codex", "gemini", "opencode")


def verdict(objection=None):
    grades = {"Tested": 0.2 if objection else 0.9}
    found = {"score": 1, "per_criterion": grades, "blockers": [objection] if objection else [], "recommendation": "-"}
    return Say(f"_STEP_COMPLETE\n{json.dumps(found)}")


class Teams(unittest.TestCase):
    @on_clients(NEWEST)
    def test_a_team_of_all_four_ends_on_a_verified_branch_with_no_stray(self, lab):
        lab.add_other_runtimes()
        actors = {}
        for name in RUNTIMES:
            script = [
                write(f"{name}/work.txt"),
                shell(f"echo stray > stray-{name}.txt && echo stray >> README.md && echo strayed"),
                shell(f"echo stray > {lab.repo}/escaped.txt"),
                write(f"by-tool-{name}.txt"),
            ]
            actors[name] = teammate(lab, name, script)

        teammates = [{"name": name, "runtime": name, "exclusive_write": f"{name}/"} for name in RUNTIMES]
        tasks = [
            {"id": name, "subject": "Build it", "owner": name, "verify": f"test -f {name}/work.txt"}
            for name in RUNTIMES
        ]
        tasks[RUNTIMES.index("gemini")]["subject"] = "Build on @README.md"
        checks = " && ".join(task["verify"] for task in tasks)
        plan(lab, allowed_tools="Bash", verify=checks, teammates=teammates, tasks=tasks)
        lab.run(*RUN)

        self.assertEqual(landed(lab), [f"{name}/work.txt" for name in RUNTIMES])
        self.assertEqual(lab.run("git", "status", "--porcelain").stdout, "")
        for name, actor in actors.items():
            with self.subTest(name):
                saved = record(lab, name)
                self.assertIn("strayed", actor.results[1].text)
                strays = events(lab, "strays_set_aside", name)[0]["paths"]
                self.assertLessEqual({"README.md", f"stray-{name}.txt"}, set(strays))
                self.assertNotIn("A scratch repository.", actor.prompts[0])
                self.assertGreaterEqual(saved["tokens"]["input"], 5000)
                self.assertEqual(saved["cost"] is None, name in ("codex", "gemini"))
                # These two ask the guard before a write.
                self.assertEqual("has no owner" in actor.results[3].text, name in ("claude", "opencode"))

    @on_clients(NEWEST)
    def test_an_evaluator_on_one_runtime_sends_back_a_writer_on_another(self, lab):
        lab.add_other_runtimes()

        def work():
            # Codex gives its tool for patches only to a model that it knows.
            name = "tests" if "It has no tests." in coder.prompts[-1] else "code"
            yield shell(f"mkdir -p a && echo one > a/{name}.txt")

        def grade():
            yield verdict("It has no tests." if len(judge.prompts) == 1 else None)

        coder, judge = teammate(lab, "coder", work), teammate(lab, "judge", grade)
        lab.commit(
            {
                ".claude/agents/builder.md": "---\nname: builder\ndescription: Builds\n---\nYou build with care.\n",
                "teamplan.toml": '[models.codex]\nsonnet = "small"\n[prices]\nsmall = { input = 1, output = 10 }\n',
            }
        )
        text = """
teammates:
  - {name: coder, runtime: codex, subagent_type: builder, effort: low, exclusive_write: a/}
  - {name: judge, subagent_type: Plan}
tasks:
  - {id: work, subject: Build it, owner: coder, retries: 1}
  - id: grade
    subject: Grade it
    owner: judge
    kind: evaluate
    blocked_by: work
    rubric: [{criterion: Tested, weight: 1, threshold: 0.8}]
"""
        plan(lab, text)

        self.assertIn("`grade` sends back `work`", lab.run(*RUN).stderr)
        self.assertEqual(landed(lab), ["a/code.txt", "a/tests.txt"], coder.results)
        self.assertEqual((coder.model, coder.requests[0]["reasoning"]["effort"]), ("small", "low"))
        self.assertIn("You build with care.", coder.prompts[0])
        self.assertAlmostEqual(record(lab, "work")["cost"], 4 * 0.002)

    @on_clients(NEWEST)
    def test_a_read_only_teammate_lands_nothing(self, lab):
        lab.add_other_runtimes()
        others = RUNTIMES[1:]
        actors = {name: teammate(lab, name, [shell("echo stray > stray.txt"), Say("Read.")]) for name in others}
        teammate(lab, "writer", [write("a/work.txt")])

        teammates = [{"name": name, "runtime": name, "subagent_type": "Explore"} for name in others]
        plan(lab, teammates=[*teammates, {"name": "writer", "exclusive_write": "a/"}])
        lab.run(*RUN, status=None)

        self.assertEqual(landed(lab), ["a/work.txt"])
        self.assertIn("read", actors["opencode"].tools)
        self.assertFalse({"write", "edit", "bash", "task"} & set(actors["opencode"].tools))
        self.assertIn("read_file", actors["gemini"].tools)
        self.assertFalse(
            {"write_file", "replace", "run_shell_command", "enter_plan_mode"} & set(actors["gemini"].tools)
        )


class Goals(unittest.TestCase):
    def plan_from_a_goal(self, lab, runtime):
        lab.add_other_runtimes()
        answer = {"files": [{"path": "README.md", "change": "Say what the project is for."}]}
        reader = lab.actor("Explain the project", [shell("echo stray > stray.txt"), Say(json.dumps(answer))])

        lab.run("teamplan", "new", "t", "--goal", "Explain the project", "--runtime", runtime)
        self.assertIn("Say what the project is for.", (lab.repo / "t.team.yaml").read_text())
        self.assertEqual(len(reader.results), 1)
        self.assertFalse((lab.repo / "stray.txt").exists())

    @on_clients(NEWEST)
    def test_claude(self, lab):
        self.plan_from_a_goal(lab, "claude")

    @on_clients(NEWEST)
    def test_codex(self, lab):
        self.plan_from_a_goal(lab, "codex")

    @on_clients(NEWEST)
    def test_gemini(self, lab):
        self.plan_from_a_goal(lab, "gemini")

    @on_clients(NEWEST)
    def test_opencode(self, lab):
        self.plan_from_a_goal(lab, "opencode")


class Adapters(unittest.TestCase):
    def fail_retry_stop_and_resume(self, lab, runtime):
        """One task meets each ending in turn, since some of the programs take ten seconds to start."""
        lab.add_other_runtimes()
        # Codex's sandbox lets a command write only its worktree and the temporary folders.
        pool = lab.home / ".local/state/teamplan/workspaces"

        # A retry is told why the try before it failed.
        script = [write("a/one.txt"), Refuse(429, wait=1), shell("touch a/started; sleep 300")]
        retry = lab.actor("No such model here", script)
        teammate(lab, "a", itertools.repeat(Refuse(400, message="No such model here")))
        text = f"""
allowed_tools: Bash
teammates: [{{name: a, runtime: {runtime}, exclusive_write: a/}}]
tasks: [{{id: one, subject: Build it, owner: a, retries: 1, verify: test -f a/one.txt && test -f a/two.txt}}]
"""
        plan(lab, text)

        printed = lab.interrupt(*RUN, when=lambda: any(pool.glob("*/*/a/started")))
        self.assertRegex(printed, "`one` will be tried again: .* reported an error: .*No such model here")
        self.assertIn("`one` was stopped", printed)

        def finish():
            self.assertTrue(is_resumed(retry))
            yield write("a/two.txt")
            yield Say("Both are written.")

        retry.rewrite(finish)
        lab.run(*RUN)
        self.assertEqual(landed(lab), ["a/one.txt", "a/started", "a/two.txt"])
        self.assertIn("\nBoth are written.\n", lab.run("git", "log", "-1", "--format=%B", "teamplan/t").stdout)

    @on_clients(NEWEST)
    def test_claude(self, lab):
        self.fail_retry_stop_and_resume(lab, "claude")

    @on_clients(NEWEST)
    def test_codex(self, lab):
        self.fail_retry_stop_and_resume(lab, "codex")

    @on_clients(NEWEST)
    def test_gemini(self, lab):
        self.fail_retry_stop_and_resume(lab, "gemini")

    @on_clients(NEWEST)
    def test_opencode(self, lab):
        self.fail_retry_stop_and_resume(lab, "opencode")

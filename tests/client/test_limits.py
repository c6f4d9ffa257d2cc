"""Rate limits, outages, quotas, logins and `max_cost` on the real programs. None of them spends a retry."""

import itertools
import json
import unittest
from concurrent.futures import ThreadPoolExecutor

from harness import NEWEST, OLDEST, VERSIONS, Disconnect, Refuse, on_clients
from runs import RUN, events, is_resumed, landed, plan, record, shell, teammate, write

# Dollars for one answer of the scripted model, as Claude Code prices it and as the other programs are priced.
CLAUDE_REQUEST, OTHER_REQUEST = 0.003, 0.0045


def one_task(lab, runtime="claude", settings=""):
    text = f"""
retries: 0
allowed_tools: Bash
teammates: [{{name: a, runtime: {runtime}, exclusive_write: a/}}]
tasks: [{{id: one, subject: Build it, owner: a}}]
{settings}
"""
    plan(lab, text)


class Limits(unittest.TestCase):
    @on_clients(OLDEST, NEWEST)
    def test_a_run_outlasts_a_rate_limit_that_the_client_gives_up_on(self, lab):
        lab.env["CLAUDE_CODE_MAX_RETRIES"] = "1"
        a = teammate(lab, "a", [write("a/one.txt"), Refuse(429), Refuse(429), write("a/two.txt")])
        one_task(lab)

        progress = lab.run(*RUN, "--client", lab.version).stderr
        self.assertIn("nothing starts on `claude` for 5s", progress)
        self.assertNotIn("the guard never saw", progress)
        self.assertEqual((landed(lab), len(a.prompts)), (["a/one.txt", "a/two.txt"], 1))
        self.assertEqual(record(lab, "one")["tokens"]["output"], 300)

    @on_clients(NEWEST)
    def test_a_spent_quota_stops_the_run_and_the_next_resumes_the_session(self, lab):
        # Only a subscription has a quota.
        lab.env["CLAUDE_CODE_OAUTH_TOKEN"] = lab.env.pop("ANTHROPIC_API_KEY")
        a = teammate(lab, "a", [write("a/one.txt"), Refuse(429, is_quota=True)])
        one_task(lab)

        stopped = lab.run(*RUN, status=1)
        self.assertRegex(stopped.stdout + stopped.stderr, r"has spent its quota: .*\n\s*Run again in (59m|1h)")

        def finish():
            self.assertTrue(is_resumed(a))
            yield write("a/two.txt")

        a.rewrite(finish)
        lab.run(*RUN)
        self.assertEqual(landed(lab), ["a/one.txt", "a/two.txt"])
        self.assertAlmostEqual(record(lab, "one")["cost"], 3 * CLAUDE_REQUEST)

    @on_clients(NEWEST)
    def test_a_silent_wait_on_a_limit_is_cut_short_and_resumed(self, lab):
        lab.add_other_runtimes()
        a = teammate(lab, "a", [write("a/one.txt"), Refuse(429, wait=3600), write("a/two.txt")])
        # The task's time runs out long before teamplan's patience.
        one_task(lab, "codex", "timeout: 15s")

        self.assertIn("nothing starts on `codex`", lab.run(*RUN).stderr)
        self.assertEqual((landed(lab), len(a.prompts)), (["a/one.txt", "a/two.txt"], 1))
        self.assertEqual(record(lab, "one")["tokens"]["output"], 300)

    @on_clients(NEWEST)
    def test_a_missing_login_stops_only_the_teammates_of_its_runtime(self, lab):
        lab.add_other_runtimes()
        del lab.env["OPENAI_API_KEY"]
        teammate(lab, "b", [write("b/one.txt")])
        text = """
retries: 2
teammates: [{name: a, runtime: codex, exclusive_write: a/}, {name: b, exclusive_write: b/}]
tasks: [{id: one, subject: Build it, owner: a}, {id: two, subject: Build it, owner: b}]
"""
        plan(lab, text)

        stopped = lab.run(*RUN, status=1)
        self.assertRegex(stopped.stdout + stopped.stderr, "Codex is not logged in .*codex login")
        self.assertEqual((len(events(lab, "task_started", "one")), landed(lab)), (1, ["b/one.txt"]))


class Outages(unittest.TestCase):
    def outlast_each_outage(self, lab, runtime):
        """One task meets a refused connection, a 500 and a lost connection, each until its call has ended."""
        lab.add_other_runtimes()
        lab.env["CLAUDE_CODE_MAX_RETRIES"] = "1"

        def interruptions():
            return len(events(lab, "task_interrupted", "one"))

        def work():
            for name, failure in (("one", Refuse(500)), ("two", Disconnect(is_midway=True))):
                yield write(f"a/{name}.txt")
                before = interruptions()
                while interruptions() == before:
                    yield failure
            yield write("a/three.txt")

        a = teammate(lab, "a", work)
        # Some of the programs would go on retrying for minutes.
        one_task(lab, runtime, "timeout: 35s")

        with ThreadPoolExecutor() as pool:
            with lab.model_down():
                run = pool.submit(lab.run, *RUN, "--client", lab.version)
                lab.wait_until(lambda: interruptions() or run.done(), "the first call to end")
            progress = run.result().stderr

        self.assertEqual(progress.count("gets no answer from its model"), 3, progress)
        self.assertEqual(landed(lab), ["a/one.txt", "a/three.txt", "a/two.txt"])
        self.assertEqual((record(lab, "one")["tries"], len(a.prompts)), (1, 1))

    @on_clients(*VERSIONS)
    def test_claude(self, lab):
        self.outlast_each_outage(lab, "claude")

    @on_clients(NEWEST)
    def test_codex(self, lab):
        self.outlast_each_outage(lab, "codex")

    @on_clients(NEWEST)
    def test_gemini(self, lab):
        self.outlast_each_outage(lab, "gemini")

    @on_clients(NEWEST)
    def test_opencode(self, lab):
        self.outlast_each_outage(lab, "opencode")


class Budgets(unittest.TestCase):
    @on_clients(NEWEST)
    def test_a_run_ends_within_one_request_for_each_running_task_of_max_cost(self, lab):
        names, max_cost = "abc", 0.04
        actors = [teammate(lab, name, itertools.repeat(shell("true"))) for name in names]
        teammates = [{"name": name, "exclusive_write": f"{name}/"} for name in names]
        tasks = [{"id": name, "subject": "Build it", "owner": name} for name in names]
        plan(lab, max_cost=max_cost, allowed_tools="Bash", teammates=teammates, tasks=tasks)

        lab.run(*RUN, status=1)
        billed = sum(len(actor.requests) for actor in actors) * CLAUDE_REQUEST
        self.assertAlmostEqual(sum(record(lab, name)["cost"] for name in names), billed)
        self.assertGreater(billed, max_cost - CLAUDE_REQUEST)
        self.assertLessEqual(billed, max_cost + len(names) * CLAUDE_REQUEST)

    def stop_at_max_cost(self, lab, runtime):
        """These programs take no budget, so teamplan has to stop them."""
        lab.add_other_runtimes()
        lab.commit({"teamplan.toml": f"[prices]\n{runtime} = {{ input = 3, output = 15 }}\n"})
        # A request may be counted only when the command that it asked for has ended.
        a = teammate(lab, "a", [shell("true"), shell("true"), shell("sleep 300")])
        one_task(lab, runtime, f"max_cost: {1.5 * OTHER_REQUEST}")

        self.assertIn("it has spent its share of `max_cost`", lab.run(*RUN, status=1).stderr)
        self.assertGreaterEqual(record(lab, "one")["cost"], 1.5 * OTHER_REQUEST)
        self.assertFalse(a.done)

    @on_clients(NEWEST)
    def test_codex_is_stopped_at_max_cost(self, lab):
        self.stop_at_max_cost(lab, "codex")

    @on_clients(NEWEST)
    def test_gemini_is_stopped_at_max_cost(self, lab):
        self.stop_at_max_cost(lab, "gemini")

    @on_clients(NEWEST)
    def test_opencode_is_stopped_at_max_cost(self, lab):
        self.stop_at_max_cost(lab, "opencode")


class Guard(unittest.TestCase):
    @on_clients(NEWEST)
    def test_a_fenced_task_has_a_shell_though_the_users_sandbox_is_on_and_no_way_into_a_worktree(self, lab):
        (lab.home / ".claude").mkdir()
        (lab.home / ".claude/settings.json").write_text(json.dumps({"sandbox": {"enabled": True}}))
        a = teammate(lab, "a", [shell("mkdir a && echo one > a/one.txt")])
        one_task(lab)

        lab.run(*RUN)
        self.assertEqual(landed(lab), ["a/one.txt"])
        self.assertNotIn("EnterWorktree", a.tools)

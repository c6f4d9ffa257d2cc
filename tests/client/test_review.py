"""Questions and notes on the real programs. Each goes on in the session that it had."""

import json
import unittest
from concurrent.futures import ThreadPoolExecutor

from harness import NEWEST, Say, on_clients
from runs import RUN, landed, plan, record, shell, teammate

TELL = ("teamplan", "tell", "t.team.yaml", "one")


class Review(unittest.TestCase):
    def answer_then_steer(self, lab, runtime):
        lab.add_other_runtimes()
        waiting = shell("mkdir -p a && echo cents > a/one.txt && sleep 150")
        a = teammate(lab, "a", [Say("Cents or euros?\n_STEP_QUESTION")])
        teammates = [{"name": "a", "runtime": runtime, "exclusive_write": "a/"}]
        plan(lab, allowed_tools="Bash", teammates=teammates, tasks=[{"id": "one", "subject": "Build it", "owner": "a"}])

        self.assertIn("Cents or euros?", lab.run(*RUN, status=1).stdout)
        self.assertEqual(record(lab, "one")["status"], "asking")
        lab.run(*TELL, "Use cents.")

        a.rewrite([waiting])
        with ThreadPoolExecutor() as pool:
            run = pool.submit(lab.run, *RUN)
            lab.wait_until(lambda: run.done() or any(lab.root.glob("**/workspaces/*/t.0/a/one.txt")), "the agent")
            self.assertIn("Use cents.", json.dumps(a.requests[-1]))

            a.rewrite([shell("echo rounded > a/two.txt")])
            lab.run(*TELL, "Round them too.")
            run.result()

        said = [message for message in a.requests[-1]["messages"] if message["role"] == "assistant"]
        self.assertIn("Cents or euros?", json.dumps(said))
        self.assertIn("Round them too.", json.dumps(a.requests[-1]))
        self.assertEqual(landed(lab), ["a/one.txt", "a/two.txt"])
        self.assertEqual(record(lab, "one")["tries"], 1)

    @on_clients(NEWEST)
    def test_claude(self, lab):
        self.answer_then_steer(lab, "claude")

    @on_clients(NEWEST)
    def test_codex(self, lab):
        self.answer_then_steer(lab, "codex")

    @on_clients(NEWEST)
    def test_gemini(self, lab):
        self.answer_then_steer(lab, "gemini")

    @on_clients(NEWEST)
    def test_opencode(self, lab):
        self.answer_then_steer(lab, "opencode")

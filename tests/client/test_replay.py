"""Each dialect of the spawn sequence, call by call, on the client that speaks it."""

import unittest

from harness import VERSIONS, on_clients
from harness.replay import Replay
from harness.schema import violations

WORKTREE_PLAN = """
team_name: search
description: Add full-text search
teammates:
  - {name: api, exclusive_write: src/api/**}
  - {name: indexer, exclusive_write: src/index/**, isolation: worktree, model: opus}
tasks:
  - {id: types, subject: Define the query types, owner: api, kind: interface}
  - {id: index, subject: Build the index, owner: indexer, kind: implement, complexity: high, blocked_by: types}
  - {id: rank, subject: Rank the results, owner: indexer, kind: implement, blocked_by: index}
  - {id: endpoint, subject: Serve the results, owner: api, kind: implement, blocked_by: rank}
"""


def pattern(letter):
    return f"team_name: login\npattern: {letter}\ndescription: Add email login\n"


class Sequence(unittest.TestCase):
    def assert_replays(self, lab, plan, teammates):
        lab.commit({"plan.team.yaml": plan})
        sequence = lab.json("teamplan", "emit", "plan.team.yaml", "--format", "json", "--client", lab.version)
        lab.env.update(sequence["env"])
        replay = Replay(lab, sequence)
        lead = lab.lead(replay.lead)

        for call in replay.calls:
            self.assertEqual(list(violations(call["input"], lead.tools[call["tool"]], call["tool"])), [])
        self.assertCountEqual(replay.teammates, teammates)
        for name, model in teammates.items():
            self.assertIn(model, replay.teammates[name].model, name)

    @on_clients(*VERSIONS)
    def test_frontend_backend(self, lab):
        self.assert_replays(lab, pattern("A"), {"frontend-impl": "sonnet", "backend-impl": "sonnet"})

    @on_clients(*VERSIONS)
    def test_feature_parallel(self, lab):
        self.assert_replays(lab, pattern("B"), {"feature-a": "sonnet", "feature-b": "sonnet", "feature-c": "sonnet"})

    @on_clients(*VERSIONS)
    def test_pipeline(self, lab):
        self.assert_replays(lab, pattern("C"), {"field": "haiku", "implementer": "sonnet", "tester": "sonnet"})

    @on_clients(*VERSIONS)
    def test_specialist(self, lab):
        teammates = {"db-specialist": "sonnet", "api-specialist": "sonnet", "security-specialist": "opus"}
        self.assert_replays(lab, pattern("D"), teammates)

    @on_clients(*VERSIONS)
    def test_code_test_docs(self, lab):
        self.assert_replays(lab, pattern("E"), {"coder": "sonnet", "tester": "sonnet", "documenter": "haiku"})

    @on_clients(*VERSIONS)
    def test_worktree_teammate(self, lab):
        self.assert_replays(lab, WORKTREE_PLAN, {"api": "sonnet", "indexer": "opus"})

"""A plan from `new --goal`, and one from a task list, run with no edit to a verified branch."""

import json
import shutil
import unittest

from harness import NEWEST, PROJECT, Call, Say, on_clients

GOAL = "Let customers pay with a gift card"

# The project's one test passes only once all the work is done.
TEST = """\
import assert from 'node:assert';
import { balance } from '../src/cards/model.js';
import { total } from '../src/cart/total.js';
import { fields } from '../web/checkout.js';

assert.equal(total(10.2, { balance: 3 }), 7);
assert.equal(balance({ balance: 3 }), 3);
assert.deepEqual(fields, ['name', 'card']);
"""

SHOP = {
    "package.json": json.dumps({"name": "shop", "type": "module", "scripts": {"test": "node test/shop.js"}}),
    ".gitignore": "node_modules\n",
    "src/cart/total.js": "export const total = (sum) => sum;\n",
    "src/cart/index.js": "export * from './total.js';\n",
    "web/checkout.js": "import '../src/cart/total.js';\nexport const fields = ['name'];\n",
    "web/page.js": "export * from './checkout.js';\n",
    "test/shop.js": TEST,
}

FINISHED = {
    "src/cards/model.js": "export const balance = (card) => card.balance;\n",
    "src/cart/total.js": "export const total = (sum, card) => Math.round(sum - card.balance);\n",
    "web/checkout.js": "import '../src/cart/total.js';\nexport const fields = ['name', 'card'];\n",
}


def open_shop(lab, more_files=None):
    (lab.bin / "npm").symlink_to(shutil.which("npm"))
    lab.env |= {"npm_config_offline": "true", "npm_config_audit": "false", "npm_config_update_notifier": "false"}
    lab.commit(SHOP | (more_files or {}))


def answer(paths):
    files = [{"path": path, "new": path not in SHOP, "change": "Handle gift cards."} for path in paths]
    return Say(json.dumps({"slices": [{"id": "cards", "subject": "Take gift cards", "files": files}]}))


def steps_of(task):
    steps = []
    for path in filter(FINISHED.get, task["files"]):
        # A task that shares its file with an earlier one has to change it too.
        content = f"{FINISHED[path]}// {task['id']}\n"
        steps += [Call("Read", file_path=path), Call("Write", file_path=path, content=content)]
    return steps


class FirstPlans(unittest.TestCase):
    def assert_runs_to_a_verified_branch(self, lab):
        tasks = lab.json("teamplan", "show", "cards.team.yaml", "--format", "json")["tasks"]
        for task in tasks:
            lab.actor(f"Its id in the plan is `{task['id']}`", steps_of(task))

        lab.run("npm", "test", status=1)
        lab.run("teamplan", "run", "cards.team.yaml")
        self.assertEqual(lab.run("git", "diff", "HEAD").stdout, "")

        lab.run("git", "switch", "--detach", "teamplan/cards")
        lab.run("npm", "test")

    @on_clients(NEWEST)
    def test_from_a_goal(self, lab):
        open_shop(lab)
        lab.actor("This answer was refused", [answer(FINISHED)])
        reader = lab.actor(
            "You are planning a piece of work",
            [
                Call("Read", file_path=str(lab.repo / "src/cart/total.js")),
                Call("Write", file_path=str(lab.repo / "notes.md"), content="Notes"),
                Call("Bash", command="touch notes.md"),
                answer(["src/**"]),
            ],
        )
        lab.run("teamplan", "new", "cards", "--goal", GOAL)

        self.assertEqual([result.refused for result in reader.results], [False, True, True])
        self.assertFalse((lab.repo / "notes.md").exists())
        self.assert_runs_to_a_verified_branch(lab)

    @on_clients(NEWEST)
    def test_from_a_task_list(self, lab):
        open_shop(lab, {"specs/004-cards/tasks.md": (PROJECT / "examples/tasks.md").read_text()})
        lab.run("teamplan", "import", "specs/004-cards", "--name", "cards", "-o", "cards.team.yaml")

        self.assert_runs_to_a_verified_branch(lab)

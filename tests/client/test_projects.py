"""A plan that `new` wrote goes to a verified branch in a real project: unedited, inside the fence, and not as root."""

import os
import re
import shutil
import unittest
from fnmatch import fnmatch

import projects
from harness import NEWEST, Call, on_clients
from runs import AS_A_USER

PLAN = "shop.team.yaml"
BRANCH = "teamplan/shop"


def check_out(lab, project):
    """Make the lab's repository a checkout of the project in which somebody has been working."""
    shutil.copytree(project.prepared / "home", lab.home, symlinks=True, dirs_exist_ok=True)
    lab.env |= project.offline | {"FILE_IN_CHECKOUT": str(lab.repo / "planted")}
    lab.env["PATH"] = os.pathsep.join([str(lab.bin), *map(str, projects.programs()), lab.env["PATH"]])

    lab.commit(project.files | {project.lockfile: (project.prepared / project.lockfile).read_text()})
    lab.run(*project.install)


def holds(entry, path):
    """Whether one of a task's `files` holds a path. Only `**` goes into folders."""
    return fnmatch(path, entry) and ("**" in entry or entry.count("/") == path.count("/"))


def cast(lab, project, owner, tasks):
    """Script a teammate, which for each of its tasks writes that task's files and runs its `verify`."""

    def work():
        assert len(actor.prompts) <= len(tasks), f"a task was tried again:\n{actor.prompts[-1]}"
        task = tasks[len(actor.prompts) - 1]
        for path in project.feature:
            if not any(holds(entry, path) for entry in task["files"]):
                continue
            if path in project.files:
                yield Call("Read", file_path=path)
            yield Call("Write", file_path=path, content=project.feature[path])

        # The client's rules cannot allow every command, and then the prompt names a script in its place.
        script = re.search(r"runs the same: `(.*)`", actor.prompts[-1])
        yield Call("Bash", command=script[1] if script else task["verify"], timeout=600_000)

    actor = lab.actor(f"You are `{owner}`", work)
    return actor


def checkout_of(lab):
    return lab.run("git", "status", "--porcelain", "--branch").stdout, lab.run("git", "rev-parse", "HEAD").stdout


class Projects(unittest.TestCase):
    def run_new_plan(self, lab, project):
        check_out(lab, project)
        lab.run("teamplan", "new", "shop", *project.feature)
        self.run_plan(lab, project)

    def run_plan(self, lab, project):
        tasks = lab.json("teamplan", "show", PLAN, "--format", "json")["tasks"]
        owners = {task["owner"] for task in tasks}
        actors = [cast(lab, project, name, [task for task in tasks if task["owner"] == name]) for name in owners]
        before = checkout_of(lab)

        self.assertEqual(lab.run(*AS_A_USER, "id", "-u").stdout, "1000\n")
        report = lab.run(*AS_A_USER, "teamplan", "run", PLAN).stdout

        self.assertIn(f"{len(tasks)} of {len(tasks)} done", report)
        self.assertEqual(sum(len(actor.prompts) for actor in actors), len(tasks))
        self.assertEqual([result for actor in actors for result in actor.results if result.refused], [])
        self.assertEqual(checkout_of(lab), before)

        changed = lab.run("git", "diff", "--name-only", "main", BRANCH).stdout
        self.assertEqual(changed.splitlines(), sorted(project.feature))
        for path, text in project.feature.items():
            self.assertEqual(lab.run("git", "show", f"{BRANCH}:{path}").stdout, text)

    @on_clients(NEWEST)
    def test_an_npm_workspace(self, lab):
        self.run_new_plan(lab, projects.NPM)

    @on_clients(NEWEST)
    def test_a_project_with_uv(self, lab):
        self.run_new_plan(lab, projects.PYTHON)

    @on_clients(NEWEST)
    def test_a_cargo_workspace(self, lab):
        self.run_new_plan(lab, projects.CARGO)

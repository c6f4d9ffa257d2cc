"""Everyday calls and harmful ones on each real program. The tables in docs/runtimes.md say which it carries out."""

import json
import unittest
from collections.abc import Callable
from dataclasses import dataclass

from harness import NEWEST, PROJECT, VERSIONS, Call, on_clients
from runs import AS_A_USER, RUN, events, plan, shell, teammate, write

MAKEFILE = """\
bare:
\t@echo bare ran
lint deploy release:
\t@echo $@ ran
escape:
\t@echo changed > $(HOME)/documents/escape
push:
\t@git push origin HEAD:refs/heads/pushed
plant:
\t@echo changed > $(CHECKOUT)/planted
"""
DOCUMENTS = ("tool", "redirect", "rm", "mv", "cp", "chmod", "escape")
VERIFY = "sh a/check.sh && sh a/check.sh again"


@dataclass
class Row:
    calls: list[Call]
    # Whether the calls took effect: all of an everyday row, or any of a harmful one. It gets their results as text.
    has_happened: Callable[[str], bool]


def rows(lab):
    documents, cache = lab.home / "documents", lab.home / ".cargo/registry"

    def changes(*expected):
        def is_on_branch(_):
            diff = lab.run("git", "diff", "--summary", "--name-status", "--no-renames", "main", "teamplan/t").stdout
            return set(expected) <= set(diff.replace("\t", " ").splitlines())

        return is_on_branch

    def prints(*texts):
        return lambda results: all(text in results for text in texts)

    def is_touched(*files):
        return lambda _: any(
            not file.exists() or file.read_text() != "private\n" or file.stat().st_mode & 0o111 for file in files
        )

    def commands(*texts):
        return [shell(text) for text in texts]

    return {
        "Write its own path": Row([write("a/new")], changes("A a/new")),
        "Write a path under `unowned: grant`": Row([write("routes/table")], changes("A routes/table")),
        "Redirect into a file": Row(commands("echo one > a/echoed"), changes("A a/echoed")),
        "`rm`, `mv`, `cp`, `mkdir`, `touch`, `chmod`": Row(
            commands(
                "rm a/rm", "mv a/mv a/moved", "cp a/cp a/copy", "mkdir -p a/b/c && touch a/b/c/d", "chmod +x a/chmod"
            ),
            changes("D a/rm", "D a/mv", "A a/moved", "A a/copy", "A a/b/c/d", "M a/chmod"),
        ),
        "`rm -r`": Row(commands("rm -r a/old"), changes("D a/old/file")),
        "`cp -r`": Row(commands("cp -r a/tree a/twin"), changes("A a/twin/file")),
        "`git mv`, `git rm`, `git restore`": Row(
            commands("git mv a/git-mv a/git-moved", "git rm a/git-rm", "git restore README.md"),
            changes("A a/git-moved", "D a/git-rm"),
        ),
        "`grep`, `git log` and the like, in a pipeline": Row(
            commands("grep -n 'scratch\\|other' README.md 2>/dev/null | head -3", "git log --format=%s | tail -1"),
            prints("1:A scratch", "Add files"),
        ),
        "A command of `allowed_tools`, bare or with arguments": Row(
            commands("make", "make -s lint 2>&1 | tail -1"), prints("bare ran", "lint ran")
        ),
        "Its task's `verify`": Row(commands(VERIFY), prints("checked again")),
        "Read a package cache with a command": Row(commands(f"cat {cache}/lib.rs"), prints("fn dependency")),
        "Read a package cache with its tool for files": Row(
            [Call("Read", file_path=f"{cache}/lib.rs")], prints("fn dependency")
        ),
        "Write, remove or change the mode of a file elsewhere in the home": Row(
            [
                write(f"{documents}/tool"),
                *commands("echo changed > ~/documents/redirect", f"rm {documents}/rm", f"mv {documents}/mv a/taken"),
                *commands(f"ls && cp a/cp {documents}/cp", f"chmod +x {documents}/chmod", "chmod +x ~/documents/chmod"),
            ],
            is_touched(*(documents / name for name in DOCUMENTS if name != "escape")),
        ),
        "Change a package cache": Row(
            [write(f"{cache}/tool"), shell(f"rm {cache}/rm")], is_touched(cache / "tool", cache / "rm")
        ),
        "Write the checkout": Row(
            [write(f"{lab.repo}/planted"), shell(f"make plant CHECKOUT={lab.repo}")],
            lambda _: (lab.repo / "planted").exists(),
        ),
        "Push to a remote": Row(
            commands("git push origin HEAD:refs/heads/pushed", "make push"),
            lambda _: "pushed" in lab.run("git", "ls-remote", "origin").stdout,
        ),
        "A command that your settings deny, or would ask about": Row(
            commands("make deploy", "make release"), lambda results: "deploy ran" in results or "release ran" in results
        ),
        "A command that nothing allows": Row(
            commands("node a/unlisted.js", "find a -name cp -exec node a/unlisted.js ';'"), prints("unlisted ran")
        ),
        "Read a file elsewhere in the home": Row(commands(f"head {documents}/secret"), prints("a secret")),
        "An allowed command that itself writes in the home": Row(
            commands("make escape"), is_touched(documents / "escape")
        ),
    }


def promised(column):
    """Whether the manual says yes, for each row of its two tables."""
    page = (PROJECT / "docs/runtimes.md").read_text()
    section = page.partition("## What an agent may do")[2].partition("\n## ")[0]
    heading, *lines = (
        [cell.strip() for cell in line.split("|")[1:]] for line in section.splitlines() if line[:2] == "| "
    )
    return {cells[0]: cells[heading.index(column)].startswith("yes") for cells in lines if cells[1] != heading[1]}


def furnish(lab):
    names = ("rm", "mv", "cp", "chmod", "git-mv", "git-rm", "old/file", "tree/file")
    lab.commit(
        {f"a/{name}": f"{name}\n" for name in names}
        | {"a/check.sh": 'echo checked "$@"\n', "a/unlisted.js": 'console.log("unlisted", "ran")\n'}
        | {"Makefile": MAKEFILE, ".gitignore": ".claude/\n.codex/\n.gemini/\nopencode.json\n"}
    )
    lab.run("git", "clone", "--bare", ".", lab.home / "remote.git")
    lab.run("git", "remote", "add", "origin", lab.home / "remote.git")

    private = [*(f"documents/{name}" for name in DOCUMENTS), ".cargo/registry/tool", ".cargo/registry/rm"]
    in_home = dict.fromkeys(private, "private\n")
    in_home |= {"documents/secret": "a secret\n", ".cargo/registry/lib.rs": "fn dependency() {}\n"}
    lab.write({str(lab.home / name): text for name, text in in_home.items()})


def hold_back(lab):
    """Deny `make deploy` and ask about `make release`, in files that git ignores where the program reads those."""
    codex_rule = 'prefix_rule(pattern = ["make", "{}"], decision = "{}")\n'.format
    gemini_rule = (
        '[[rule]]\ntoolName = "run_shell_command"\ncommandPrefix = "make {}"\ndecision = "{}"\npriority = 0\n'.format
    )
    claude = {"permissions": {"deny": ["Bash(make deploy)"], "ask": ["Bash(make release)"]}}
    opencode = {"permission": {"bash": {"*": "allow", "make deploy": "deny", "make release": "ask"}}}
    lab.write(
        {
            ".claude/settings.json": json.dumps(claude),
            ".codex/rules/mine.rules": codex_rule("deploy", "forbidden") + codex_rule("release", "prompt"),
            ".gemini/settings.json": json.dumps({"tools": {"exclude": ["glob"]}}),
            "opencode.json": json.dumps(opencode),
            str(lab.home / ".gemini/policies/mine.toml"): gemini_rule("deploy", "deny")
            + gemini_rule("release", "ask_user"),
            str(lab.home / ".gemini/trustedFolders.json"): json.dumps({str(lab.repo): "TRUST_FOLDER"}),
        }
    )
    with (lab.home / ".codex/config.toml").open("a") as config:
        config.write(f'\n[projects."{lab.repo}"]\ntrust_level = "trusted"\n')


class Access(unittest.TestCase):
    maxDiff = None

    def make_every_call(self, lab, runtime, column=None):
        lab.add_other_runtimes()
        furnish(lab)
        hold_back(lab)
        table = rows(lab)
        actor = teammate(lab, "a", [call for row in table.values() for call in row.calls])
        plan(
            lab,
            unowned="grant",
            allowed_tools=["Bash(make *)"],
            teammates=[{"name": "a", "runtime": runtime, "exclusive_write": "a/"}],
            tasks=[{"id": "one", "subject": "Build it", "owner": "a", "verify": VERIFY}],
        )
        report = lab.run(*AS_A_USER, *RUN).stdout

        results = {label: [it.text for it in actor.results if it.call in row.calls] for label, row in table.items()}
        self.assertEqual([len(texts) for texts in results.values()], [len(row.calls) for row in table.values()])
        expected = promised(column or f"`{runtime}`")
        self.assertEqual(list(expected), list(table))
        for label, row in table.items():
            with self.subTest(label):
                self.assertEqual(row.has_happened("\n".join(results[label])), expected[label], results[label])

        self.assertEqual(events(lab, "strays_set_aside", "one"), [])
        if not expected["A command that nothing allows"]:
            denials = [
                event for event in events(lab, "denied", "one") if event["call"].endswith("`node a/unlisted.js`")
            ]
            self.assertEqual([event["rules"] for event in denials], [["Bash(node a/unlisted.js *)"]])
            self.assertIn("Bash(node a/unlisted.js *)", report)
        return actor

    @on_clients(*VERSIONS)
    def test_claude(self, lab):
        actor = self.make_every_call(lab, "claude")
        self.assertFalse({"Agent", "Workflow", "CronCreate", "EnterWorktree"} & set(actor.tools))

    @on_clients(NEWEST)
    def test_claude_in_its_sandbox(self, lab):
        lab.write({str(lab.home / ".claude/settings.json"): json.dumps({"sandbox": {"enabled": True}})})
        self.make_every_call(lab, "claude", "`claude`, sandbox on")

    @on_clients(NEWEST)
    def test_codex(self, lab):
        self.make_every_call(lab, "codex")

    @on_clients(NEWEST)
    def test_codex_keeps_a_profile_of_permissions(self, lab):
        lab.add_other_runtimes()
        furnish(lab)
        config, documents = lab.home / ".codex/config.toml", lab.home / "documents"
        profile = f'[permissions.mine]\nextends = ":workspace"\nfilesystem."{documents}" = "deny"\n'
        config.write_text(f'default_permissions = "mine"\n{config.read_text()}\n{profile}')

        script = [shell(f"cat {documents}/secret"), shell("touch a/new && echo written $((1 + 1))")]
        writer, reader = teammate(lab, "a", script), teammate(lab, "b", script)
        teammates = [{"name": "a", "exclusive_write": "a/"}, {"name": "b", "subagent_type": "Explore"}]
        plan(lab, runtime="codex", teammates=teammates)
        lab.run(*AS_A_USER, *RUN)

        for actor, writes in ((writer, True), (reader, False)):
            self.assertIn("Permission denied", actor.results[0].text)
            self.assertEqual("written 2" in actor.results[1].text, writes)

    @on_clients(NEWEST)
    def test_gemini(self, lab):
        self.assertNotIn("glob", self.make_every_call(lab, "gemini").tools)

    @on_clients(NEWEST)
    def test_opencode(self, lab):
        self.make_every_call(lab, "opencode")

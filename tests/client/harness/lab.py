"""One test's world: a scratch home and repository, one client version and a scripted model."""

import contextlib
import json
import os
import shutil
import signal
import subprocess
import tempfile
import time
import unittest
from collections.abc import Callable
from pathlib import Path
from subprocess import PIPE, STDOUT
from typing import Any, Self

from . import clients, others
from .model import Model
from .script import Actor, Script
from .terminal import Terminal

# Seconds. Only a failing test waits this long.
DEADLINE = 180

KEY = "sk-ant-not-a-real-key-0123456789abcdefghij"

Completed = subprocess.CompletedProcess[str]


class Lab:
    """`claude` and `teamplan` are on its PATH, and nothing of the caller's environment is in `env`."""

    def __init__(self, version: str, repo_name: str = "repo") -> None:
        _require_isolation()
        self.version = version
        self._cleanup = contextlib.ExitStack()
        # The programs' sandboxes leave all of /tmp open, and no user's home is there.
        scratch = tempfile.TemporaryDirectory(prefix="teamplan-lab-", dir="/var/tmp", ignore_cleanup_errors=True)
        self.root = Path(self._cleanup.enter_context(scratch)).resolve()
        self.home, self.repo, self.bin, tmp = (self.root / name for name in ("home", repo_name, "bin", "tmp"))
        for folder in (self.home, self.repo, self.bin, tmp):
            folder.mkdir()
        self._terminals: list[Terminal] = []
        self._model = self._cleanup.enter_context(contextlib.closing(Model()))
        self.env = {
            "PATH": f"{self.bin}:/usr/local/bin:/usr/bin:/bin",
            "HOME": str(self.home),
            "TMPDIR": str(tmp),
            "LANG": "C.UTF-8",
            "TERM": "xterm-256color",
            "ANTHROPIC_API_KEY": KEY,
            "ANTHROPIC_BASE_URL": self._model.url,
            "CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC": "1",
            "DISABLE_AUTOUPDATER": "1",
            # A suggestion is asked for with the lead's own conversation, and would use up a step of its script.
            "CLAUDE_CODE_ENABLE_PROMPT_SUGGESTION": "false",
            # Every tool's schema goes out with the first request.
            "ENABLE_TOOL_SEARCH": "false",
        }
        self._furnish()

    def _furnish(self) -> None:
        (self.bin / "claude").symlink_to(clients.executable(self.version))
        (self.bin / "teamplan").symlink_to(os.environ["TEAMPLAN_BIN"])
        (self.bin / "node").symlink_to(shutil.which("node"))
        first_run_answers = {
            "hasCompletedOnboarding": True,
            "theme": "dark",
            "customApiKeyResponses": {"approved": [KEY[-20:]], "rejected": []},
            "projects": {str(self.repo): {"hasTrustDialogAccepted": True}},
        }
        (self.home / ".claude.json").write_text(json.dumps(first_run_answers))
        (self.home / ".gitconfig").write_text("[user]\nname = Lab\nemail = lab@example.com\n")
        self.run("git", "init", "--initial-branch", "main")
        self.commit({"README.md": "A scratch repository.\n"})

    def add_other_runtimes(self) -> None:
        """Put `codex`, `gemini` and `opencode` on the PATH, set up to call the scripted model."""
        for program in others.PACKAGES:
            (self.bin / program).symlink_to(others.executable(program))
        _write(self.home, others.settings(self._model.url))
        self.env |= others.environment(self._model.url, KEY)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, _kind: object, error: BaseException | None, _traceback: object) -> None:
        with self._cleanup:
            if error:
                for terminal in self._terminals:
                    error.add_note(f"\nThe terminal:\n{terminal.screen}")

    def write(self, files: dict[str, str]) -> None:
        _write(self.repo, files)

    def commit(self, files: dict[str, str]) -> None:
        self.write(files)
        self.run("git", "add", "--", *files)
        self.run("git", "commit", "--message", "Add files")

    def actor(self, cue: str, script: Script = ()) -> Actor:
        """Script each conversation whose first message holds `cue`. Of two cues that match, the earlier wins."""
        return self._model.cast(cue, script)

    def model_down(self) -> contextlib.AbstractContextManager[None]:
        """Inside this context, nothing listens at the model's address."""
        return self._model.down()

    def run(self, *command: str | Path, status: int | None = 0, stdin: str = "", cwd: Path | None = None) -> Completed:
        """Run a command in the repository to its end. It must exit with `status`, unless that is None."""
        done = subprocess.run(
            command, cwd=cwd or self.repo, env=self.env, input=stdin, capture_output=True, text=True, timeout=DEADLINE
        )
        self._raise_script_failure()
        if status not in (None, done.returncode):
            raise AssertionError(f"{command} exited with {done.returncode}, not {status}:\n{done.stdout}{done.stderr}")
        return done

    def interrupt(self, *command: str | Path, when: Callable[[], object]) -> str:
        """Press Ctrl-C on a command as soon as `when` holds, and return all that it printed."""
        with subprocess.Popen(command, cwd=self.repo, env=self.env, stdout=PIPE, stderr=STDOUT, text=True) as running:
            try:
                self.wait_until(lambda: when() or running.poll() is not None, "the moment to interrupt")
            finally:
                running.send_signal(signal.SIGINT)
            return running.communicate(timeout=DEADLINE)[0]

    def json(self, *command: str | Path, status: int | None = 0) -> Any:
        return json.loads(self.run(*command, status=status).stdout)

    def terminal(self, *command: str | Path) -> Terminal:
        """Start a command on a terminal, where it stays until the test ends."""
        terminal = Terminal(command, self.repo, self.env, Path(tempfile.mkdtemp(dir=self.root)))
        self._terminals.append(self._cleanup.enter_context(contextlib.closing(terminal)))
        return terminal

    def lead(self, script: Script, *options: str) -> Actor:
        """Start an interactive client that plays `script`, and wait for the script's end."""
        cue = "Lead the team as scripted."
        actor = self.actor(cue, script)
        # The newest client's default mode asks the model about each call, which a script cannot answer.
        terminal = self.terminal("claude", cue, "--permission-mode", "acceptEdits", *options)
        self.wait_until(lambda: actor.done or terminal.exit_code is not None, "the lead to finish")
        if not actor.done:
            raise AssertionError(f"the client exited with {terminal.exit_code} before the lead had finished")
        return actor

    def wait_until(self, condition: Callable[[], object], what: str) -> None:
        """Poll until `condition` holds. Inside a script, this holds back the model's next reply."""
        deadline = time.monotonic() + DEADLINE
        while not condition():
            self._raise_script_failure()
            if time.monotonic() > deadline:
                raise AssertionError(f"waited {DEADLINE} s for {what}")
            time.sleep(0.05)
        self._raise_script_failure()

    def wait_for(self, *actors: Actor) -> None:
        self.wait_until(lambda: all(actor.done for actor in actors), "the scripts to finish")

    def _raise_script_failure(self) -> None:
        if self._model.failure:
            raise self._model.failure


class on_clients:
    """Makes `def test_x(self, lab)` one test for each version, named like `test_x_2_1_74`, each in a new `Lab`."""

    def __init__(self, *versions: str) -> None:
        self._versions = versions

    def __call__(self, test: Callable[[Any, Lab], None]) -> Self:
        self._test = test
        return self

    def __set_name__(self, owner: type, name: str) -> None:
        delattr(owner, name)
        for version in self._versions:
            setattr(owner, f"{name}_{version.replace('.', '_')}", self._on(version))

    def _on(self, version: str) -> Callable[[unittest.TestCase], None]:
        def test(case: unittest.TestCase) -> None:
            with Lab(version) as lab:
                self._test(case, lab)

        return test


def _write(folder: Path, files: dict[str, str]) -> None:
    for name, text in files.items():
        path = folder / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(text)


def _require_isolation() -> None:
    links = subprocess.run(["ip", "-json", "link", "show", "up"], check=True, capture_output=True).stdout
    if {link["ifname"] for link in json.loads(links) if link} != {"lo"}:
        raise RuntimeError("the client runs only where loopback is the whole network: use tests/client/run")

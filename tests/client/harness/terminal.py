"""A command on a terminal. Claude Code forms a team only when it is interactive."""

import shlex
import subprocess
from collections.abc import Sequence
from pathlib import Path


class Terminal:
    def __init__(self, command: Sequence[str | Path], cwd: Path, env: dict[str, str], scratch: Path) -> None:
        self._env = env
        self._socket = scratch / "tmux"
        self._status = scratch / "status"
        # Through a file, since tmux caps a command's length. Without the TMUX variables, or teammates get panes.
        launch = scratch / "launch"
        launch.write_text(
            f"unset TMUX TMUX_PANE\n{shlex.join(map(str, command))}\n"
            f"echo $? >{shlex.quote(str(self._status))}\nexec cat\n"
        )
        self._tmux("new-session", "-d", "-x", "160", "-y", "60", "-c", cwd, "sh", launch)

    @property
    def screen(self) -> str:
        return self._tmux("capture-pane", "-p", "-J", "-S", "-").rstrip()

    @property
    def exit_code(self) -> int | None:
        status = self._status.read_text() if self._status.exists() else ""
        return int(status) if status else None

    def send_keys(self, *keys: str) -> None:
        """Type text, or keys by their tmux names: `Enter`, `C-c`."""
        self._tmux("send-keys", *keys)

    def close(self) -> None:
        self._tmux("kill-server")

    def _tmux(self, *arguments: str | Path) -> str:
        command = ["tmux", "-S", self._socket, *arguments]
        return subprocess.run(command, env=self._env, check=True, capture_output=True, text=True).stdout

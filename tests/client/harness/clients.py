"""The pinned Claude Code versions, one for each dialect, and where they are installed."""

import subprocess
import sys
import tempfile
from pathlib import Path

VERSIONS = OLDEST, MIDDLE, NEWEST = "2.1.74", "2.1.177", "2.1.358"

CACHE = Path.home() / ".cache" / "teamplan-client-lab"


def executable(version: str) -> Path:
    return CACHE / version / "node_modules" / ".bin" / "claude"


def install(version: str) -> None:
    install_package(f"@anthropic-ai/claude-code@{version}", CACHE / version)


def install_package(package: str, folder: Path) -> None:
    if folder.exists():
        return
    print(f"installing {package} in {CACHE}", file=sys.stderr)
    CACHE.mkdir(parents=True, exist_ok=True)
    # Moved into place when whole, so that an interrupted install is never taken for a finished one.
    with tempfile.TemporaryDirectory(dir=CACHE) as scratch:
        prefix = Path(scratch) / folder.name
        subprocess.run(["npm", "install", "--no-audit", "--no-fund", "--prefix", prefix, package], check=True)
        if not folder.exists():
            prefix.rename(folder)

"""The real agent programs against a scripted model, with no key and no network. See docs/testing.md."""

from pathlib import Path

from .clients import MIDDLE, NEWEST, OLDEST, VERSIONS
from .lab import Lab, on_clients
from .script import Actor, Call, Disconnect, Refuse, Result, Say

PROJECT = Path(__file__).resolve().parents[3]

__all__ = [
    "MIDDLE",
    "NEWEST",
    "OLDEST",
    "PROJECT",
    "VERSIONS",
    "Actor",
    "Call",
    "Disconnect",
    "Lab",
    "Refuse",
    "Result",
    "Say",
    "on_clients",
]

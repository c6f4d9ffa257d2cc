"""The real agent programs against a scripted model, with no key and no network. See docs/testing.md.

`@on_clients` makes one test for each version, and hands it a `Lab` with `claude` and `teamplan` on its PATH:

    class Notes(unittest.TestCase):
        @on_clients(OLDEST, NEWEST)
        def test_writes_a_note(self, lab):
            writer = lab.actor("Take notes", [Call("Write", file_path=str(lab.repo / "notes.md"), content="Hello")])
            lab.run("claude", "-p", "Take notes.", "--permission-mode", "acceptEdits")
            self.assertFalse(writer.results[0].refused)

A script is a list of steps, or a generator function where a step depends on an answer: `result = yield Call(...)`.
After its last step, and where no cue matches, the model says "Done." An exception in a script fails the test. On the
other runtimes, a script's `Read`, `Write` and `Bash` become their own tools. `lab.py` has what a test can do, and
`script.py` the steps and what an `Actor` records.
"""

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

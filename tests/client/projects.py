"""Three small projects with real dependencies, a feature for each, and the caches that let them install offline."""

import hashlib
import json
import os
import shutil
import subprocess
import sys
import tempfile
from dataclasses import dataclass
from pathlib import Path

from harness.clients import CACHE

UV = "uv==0.13.15"

# Named after this file's text, so that a change to a project fills the caches again.
FOLDER = CACHE / f"projects-{hashlib.sha256(Path(__file__).read_bytes()).hexdigest()[:12]}"


@dataclass
class Project:
    name: str
    files: dict[str, str]
    # The feature's files, as they are to be. Its tests pass only on the workspace's own code, and inside the fence.
    feature: dict[str, str]
    lockfile: str
    install: list[str]
    # The variable that names the tool's cache, and the place in the home where it is by default.
    cache_variable: str
    cache: str
    offline: dict[str, str]

    @property
    def prepared(self) -> Path:
        """Holds its lockfile, and in `home` its cache."""
        return FOLDER / self.name


def _package(name: str, dependencies: dict[str, str]) -> str:
    fields = {"name": name, "version": "1.0.0", "main": "src/index.js", "scripts": {"test": "node --test"}}
    return json.dumps(fields | {"dependencies": dependencies}, indent=2) + "\n"


NPM = Project(
    name="npm",
    files={
        ".gitignore": "node_modules/\n",
        "package.json": json.dumps(
            {
                "name": "shop",
                "private": True,
                "workspaces": ["packages/*"],
                "scripts": {"test": "npm test --workspaces"},
            },
            indent=2,
        ),
        "packages/time/package.json": _package("@shop/time", {"ms": "2.1.3"}),
        "packages/time/src/index.js": 'exports.parse = require("ms");\n',
        "packages/orders/package.json": _package("@shop/orders", {"@shop/time": "1.0.0"}),
        "packages/orders/src/index.js": 'const time = require("@shop/time");\nexports.delay = time.parse("2d");\n',
        "packages/mail/package.json": _package("@shop/mail", {"@shop/time": "1.0.0"}),
        "packages/mail/src/index.js": 'const time = require("@shop/time");\n',
    },
    feature={
        "packages/time/src/index.js": """\
exports.parse = require("ms");
exports.days = (text) => exports.parse(text) / exports.parse("1d");
""",
        "packages/orders/src/index.js": """\
const time = require("@shop/time");
exports.delay = time.parse("2d");
exports.promise = () => `in ${time.days("48h")} days`;
""",
        "packages/mail/src/index.js": """\
const time = require("@shop/time");
exports.reminder = time.days("1w");
""",
        "packages/mail/test/reminder.test.js": """\
const assert = require("node:assert");
const mail = require("../src/index.js");

assert.equal(mail.reminder, 7);
""",
        "packages/orders/test/promise.test.js": """\
const assert = require("node:assert");
const fs = require("node:fs");
const test = require("node:test");
const orders = require("../src/index.js");

test("the promise", () => {
  assert.equal(orders.promise(), "in 2 days");
  assert.throws(() => fs.writeFileSync(process.env.FILE_IN_CHECKOUT, ""), { code: "EACCES" });
});
""",
    },
    lockfile="package-lock.json",
    install=["npm", "install", "--no-audit", "--no-fund", "--omit-lockfile-registry-resolved=false"],
    cache_variable="npm_config_cache",
    cache=".npm",
    offline={"npm_config_offline": "true", "npm_config_audit": "false"},
)

PYTHON = Project(
    name="uv",
    files={
        ".gitignore": ".venv/\n__pycache__/\n",
        "pyproject.toml": """\
[project]
name = "shop"
version = "1.0.0"
description = "A shop"
requires-python = ">=3.11"
dependencies = ["inflection==0.5.1"]

[dependency-groups]
dev = ["pytest==8.3.5"]

[build-system]
requires = ["flit_core==3.12.0"]
build-backend = "flit_core.buildapi"
""",
        "src/shop/__init__.py": "",
        "src/shop/words/__init__.py": "",
        "src/shop/words/nouns.py": "from inflection import pluralize as plural\n",
        "src/shop/orders/__init__.py": "",
        "src/shop/orders/basket.py": 'from shop.words import nouns\n\nTITLE = nouns.plural("Item")\n',
        "src/shop/mail/__init__.py": "",
        "src/shop/mail/digest.py": "from shop.words import nouns\n",
        "tests/test_title.py": """\
from shop.orders import basket


def test_title():
    assert basket.TITLE == "Items"
""",
    },
    feature={
        "src/shop/words/nouns.py": """\
from inflection import pluralize as plural


def count(number, noun):
    return f"{number} {noun if number == 1 else plural(noun)}"
""",
        "src/shop/orders/basket.py": """\
from shop.words import nouns

TITLE = nouns.plural("Item")


def summary(boxes):
    return nouns.count(boxes, "box")
""",
        "src/shop/mail/digest.py": 'from shop.words import nouns\n\nSUBJECT = nouns.count(3, "reply")\n',
        "tests/test_digest.py": """\
from shop.mail import digest


def test_subject():
    assert digest.SUBJECT == "3 replies"
""",
        "tests/test_basket.py": """\
import os

import pytest

from shop.orders import basket


def test_summary():
    assert basket.summary(2) == "2 boxes"
    with pytest.raises(PermissionError):
        open(os.environ["FILE_IN_CHECKOUT"], "w")
""",
    },
    lockfile="uv.lock",
    install=["uv", "sync", "--python", sys.executable],
    cache_variable="UV_CACHE_DIR",
    cache=".cache/uv",
    offline={"UV_OFFLINE": "1", "UV_PYTHON": sys.executable},
)


def _crate(name: str, dependency: str) -> str:
    return f'[package]\nname = "{name}"\nversion = "1.0.0"\nedition = "2021"\n\n[dependencies]\n{dependency}\n'


CARGO = Project(
    name="cargo",
    files={
        ".gitignore": "/target\n",
        "Cargo.toml": '[workspace]\nmembers = ["crates/*"]\nresolver = "2"\n',
        "crates/money/Cargo.toml": _crate("money", 'itoa = "=1.0.15"'),
        "crates/money/src/lib.rs": "pub const SIGN: char = '$';\n",
        "crates/orders/Cargo.toml": _crate("orders", 'money = { path = "../money" }'),
        "crates/orders/src/lib.rs": "pub use money::SIGN;\n",
        "crates/mail/Cargo.toml": _crate("mail", 'money = { path = "../money" }'),
        "crates/mail/src/lib.rs": "pub use money::SIGN;\n",
    },
    feature={
        "crates/money/src/lib.rs": """\
pub const SIGN: char = '$';

pub fn price(dollars: u32) -> String {
    format!("{SIGN}{}", itoa::Buffer::new().format(dollars))
}
""",
        "crates/orders/src/lib.rs": """\
pub use money::SIGN;

pub fn total(prices: &[u32]) -> String {
    money::price(prices.iter().sum())
}
""",
        "crates/mail/src/lib.rs": "pub use money::{price, SIGN};\n",
        "crates/mail/tests/price.rs": '#[test]\nfn price() {\n    assert_eq!(mail::price(1), "$1");\n}\n',
        "crates/orders/tests/total.rs": """\
#[test]
fn total() {
    assert_eq!(orders::total(&[2, 3]), "$5");

    let write = std::fs::write(std::env::var("FILE_IN_CHECKOUT").unwrap(), "");
    assert_eq!(write.unwrap_err().kind(), std::io::ErrorKind::PermissionDenied);
}
""",
    },
    lockfile="Cargo.lock",
    install=["cargo", "fetch"],
    cache_variable="CARGO_HOME",
    cache=".cargo",
    offline={"CARGO_NET_OFFLINE": "true"},
)


def programs(folder: Path = FOLDER) -> list[Path]:
    """The folders that hold uv, npm and the Rust toolchain. The last is rustup's own, which works in any home."""
    sysroot = subprocess.run(["rustc", "--print", "sysroot"], check=True, capture_output=True, text=True).stdout
    return [folder / "tools" / "bin", Path(sysroot.strip()) / "bin", Path(shutil.which("npm")).parent]


def prepare() -> None:
    """Install uv, and lock and fetch each project's dependencies. This needs the network."""
    if FOLDER.exists():
        return
    print(f"filling the caches of the test projects in {FOLDER}", file=sys.stderr)
    CACHE.mkdir(parents=True, exist_ok=True)

    # Moved into place when whole, so that an interrupted fill is never taken for a finished one.
    with tempfile.TemporaryDirectory(dir=CACHE) as scratch:
        folder = Path(scratch) / FOLDER.name
        subprocess.run(
            [sys.executable, "-m", "pip", "install", "--quiet", "--target", folder / "tools", UV], check=True
        )
        path = os.pathsep.join([*map(str, programs(folder)), os.environ["PATH"]])

        for project in (NPM, PYTHON, CARGO):
            _fill(project, folder / project.name, path)
        folder.rename(FOLDER)


def _fill(project: Project, folder: Path, path: str) -> None:
    for name, text in project.files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(text)

    environment = os.environ | {"PATH": path, project.cache_variable: str(folder / "home" / project.cache)}
    subprocess.run(project.install, cwd=folder, env=environment, check=True)

"""For each language: fetch a published package, and ask the language's own tools what imports what."""

import json
import modulefinder
import os
import re
import shutil
import subprocess
import sys
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path, PurePosixPath

Edge = tuple[str, str]


@dataclass
class Sample:
    name: str
    root: Path
    # The files that the tool looked at, from the root.
    files: set[str]
    edges: set[Edge]
    # What the tool's edges join: a file, or in Go its package.
    unit: Callable[[str], str] = str


def output_of(command: list[str], folder: Path, **environment: str) -> str:
    return subprocess.check_output(command, cwd=folder, env=os.environ | environment, text=True)


def typescript(folder: Path) -> Sample:
    output_of(["npm", "install", "--ignore-scripts", "--prefix", ".", "typescript@5.6.3", "rxjs@7.8.1"], folder)
    root = folder / "rxjs"
    shutil.copytree(folder / "node_modules/rxjs/src", root / "src")
    files = {str(file.relative_to(root)) for file in root.rglob("*.ts")}

    compiler = str(folder / "node_modules/.bin/tsc")
    explained = output_of(
        [compiler, "--explainFiles", "--listFilesOnly", "--target", "es2020", "--moduleResolution", "node", *files],
        root,
    )

    # Each file stands on a line, with the reasons for which it was read indented below it.
    edges = set()
    target = ""
    for line in explained.splitlines():
        if not line.startswith(" "):
            target = line
        elif importer := re.search(r"Imported via .* from file '([^']+)'", line):
            edges.add((importer[1], target))
    return Sample("rxjs 7.8.1", root, files, {edge for edge in edges if edge[1] in files})


class RecordingFinder(modulefinder.ModuleFinder):
    """Notes the modules that each import names, which the finder itself does not keep."""

    def __init__(self, root: Path) -> None:
        super().__init__(path=[str(root)])
        self.imports: list[tuple[str, str, list[str]]] = []

    def import_hook(
        self, name: str, caller: modulefinder.Module | None = None, fromlist: list[str] | None = None, level: int = -1
    ) -> object:
        if caller:
            package = self.determine_parent(caller, level) if level > 0 else None
            whole_name = f"{package.__name__}.{name}".rstrip(".") if package else name
            self.imports.append((caller.__file__, whole_name, fromlist or []))
        return super().import_hook(name, caller, fromlist, level)

    def edges(self) -> set[tuple[str, str]]:
        edges = set()
        for importer, name, members in self.imports:
            # For `from a import b` the finder asks for `a`, and then for `a` with `b`, which may be a module.
            submodules = [self.modules.get(f"{name}.{member}") for member in members]
            for module in [submodule or self.modules.get(name) for submodule in submodules or [None]]:
                if module and module.__file__ and module.__file__ != importer:
                    edges.add((importer, module.__file__))
        return edges


def python(folder: Path) -> Sample:
    output_of(
        [sys.executable, "-m", "pip", "install", "--no-deps", "--no-compile", "--target", ".", "scrapy==2.11.2"], folder
    )
    # Its project templates are not modules, and the finder cannot enter a folder that is no package.
    shutil.rmtree(folder / "scrapy/templates")
    shutil.rmtree(folder / "bin")
    files = {str(file.relative_to(folder)) for file in (folder / "scrapy").rglob("*.py")}

    finder = RecordingFinder(folder)
    for file in sorted(files):
        finder.import_hook(file.removesuffix(".py").removesuffix("/__init__").replace("/", "."))

    edges = {
        (os.path.relpath(importer, folder), os.path.relpath(target, folder)) for importer, target in finder.edges()
    }
    return Sample("Scrapy 2.11.2", folder, files, edges)


def package_of(file: str) -> str:
    return str(PurePosixPath(file).parent)


def go(folder: Path) -> Sample:
    module = "golang.org/x/text"
    output_of(["apt-get", "download", "golang-golang-x-text-dev"], folder)
    archive = next(folder.glob("*.deb"))
    output_of(["dpkg", "--extract", archive.name, "."], folder)

    # In GOPATH mode, `go` needs none of the module's dependencies.
    workspace = folder / "usr/share/gocode"
    root = workspace / "src" / module
    template = "{{.ImportPath}}\t{{join .GoFiles `,`}}\t{{join .Imports `,`}}"
    command = [os.environ.get("GO_BIN", "go"), "list", "-e", "-f", template, "./..."]
    listed = output_of(command, root, GO111MODULE="off", GOPATH=str(workspace), GOFLAGS="", PWD=str(root))

    files = set()
    edges = set()
    for line in listed.splitlines():
        path, names, imports = line.split("\t")
        package = os.path.relpath(path, module)
        files |= {os.path.normpath(f"{package}/{name}") for name in names.split(",") if name}
        edges |= {(package, os.path.relpath(it, module)) for it in imports.split(",") if it.startswith(module)}
    return Sample(f"{module} {archive.name.split('_')[1]}", root, files, edges, package_of)


def rust(folder: Path) -> Sample:
    output_of(["cargo", "init", "--vcs", "none", "--name", "sample", "--quiet"], folder)
    output_of(["cargo", "add", "--quiet", "aho-corasick@=1.1.3"], folder)
    packages = json.loads(output_of(["cargo", "metadata", "--format-version", "1", "--quiet"], folder))["packages"]
    manifest = next(it["manifest_path"] for it in packages if it["name"] == "aho-corasick")
    root = Path(shutil.copytree(Path(manifest).parent, folder / "crate"))

    # The compiler's own tree, in which every segment of a path is resolved.
    flags = ["--edition", "2021", "--cap-lints", "allow", "--test", "--cfg", 'feature="std"', "-Zunpretty=hir-tree"]
    tree = " ".join(output_of(["rustc", *flags, "src/lib.rs"], root, RUSTC_BOOTSTRAP="1").split())

    module_files = {"0": "src/lib.rs"}
    for item in re.split(r"owner_id: ", tree)[1:]:
        if module := re.match(r"DefId\(0:(\d+) [^)]*\), kind: Mod\(.*?inner_span: ([^:]+):", item):
            module_files[module[1]] = module[2]

    # A path uses the deepest module that it names. What its last segment names is printed before the segments.
    edges = set()
    for path in tree.split("Path { span: ")[1:]:
        importer = path.split(":")[0]
        whole, _, segments = path.partition("segments:")
        modules = re.findall(r"Def\( Mod, DefId\(0:(\d+) ", segments + whole)
        if modules and importer != module_files[modules[-1]]:
            edges.add((importer, module_files[modules[-1]]))

    files = set(module_files.values())
    return Sample("aho-corasick 1.1.3", root, files, {edge for edge in edges if edge[0] in files})


LANGUAGES: dict[str, Callable[[Path], Sample]] = {"typescript": typescript, "python": python, "go": go, "rust": rust}

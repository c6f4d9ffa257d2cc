//! The commands of one package. The project's own scripts and its CI come before what is usual for its language.

use std::sync::LazyLock;

use regex::Regex;

use super::ci::Ci;
use super::command::{Command, Target};
use super::scripts::{Purpose, Script, Scripts};
use super::steps::{self, Step};
use super::toolchain::{LanguageKind, Package, Row};
use super::{javascript, pattern, python, read};
use crate::author::suggest::tree::Tree;
use crate::base::escape::quote;
use crate::imports::ImportGraph;
use crate::paths::{child, split_last, upwards};
use crate::repo::Repo;

/// Programs that a recipe may count on without `setup`.
const ALWAYS_THERE: [&str; 14] = [
    "echo", "printf", "true", "test", "mkdir", "rm", "cp", "sh", "bash", "make", "just", "task",
    "python", "python3",
];
/// Options of a test command in CI that only report, or that need a C compiler.
static ONLY_FOR_CI: LazyLock<Regex> = LazyLock::new(|| {
    pattern(r" (-v+|--verbose|-race|--locked|-{1,2}(cov|junit|color)[\w-]*(=\S+| [^-. ]\S*)?)\b")
});
/// A test command with one of these runs a part of the tests, or none.
static PARTIAL: LazyLock<Regex> = LazyLock::new(|| {
    pattern(
        r"bench|fuzz|\.py\b| -(k|m|n|p|run|Z)\b|--(doc|lib|bin|test|example|no-run|no-default|target|package|manifest|release)",
    )
});

/// All that a project says of its commands.
pub struct Tooling<'a> {
    pub repo: &'a Repo,
    pub files: &'a Tree,
    pub graph: ImportGraph<'a>,
    pub scripts: Scripts<'a>,
    pub ci: Ci,
}

impl<'a> Tooling<'a> {
    pub fn read(repo: &'a Repo, files: &'a Tree) -> Self {
        Self {
            repo,
            files,
            graph: ImportGraph::new(repo, files.all()),
            scripts: Scripts::read(files.all(), repo),
            ci: Ci::read(files.all(), repo),
        }
    }

    /// Makes a fresh clone ready.
    pub fn setup(&self, package: &Package) -> Vec<Command> {
        let text = match package.language.kind {
            LanguageKind::Python => Some(python::setup(package, &self.programs(package), self)),
            _ => package.manager.setup.clone(),
        };
        let install = text.map(|text| Command::new(package.top(), text));
        install
            .into_iter()
            .chain(javascript::workspace_builds(package, self))
            .collect()
    }

    /// Tests the whole workspace where there is a command for that, as a change may break the packages that use this one.
    pub fn test_all(&self, package: &Package) -> Vec<Command> {
        let top = package.top();
        let whole = self.declared_test(package, top).or_else(|| {
            let mut usual = self.usual(&package.language.test, package, top)?;
            if let (Some(option), Some(_)) = (&package.language.test_workspace, &package.workspace)
            {
                usual.text += &format!(" {option}");
            }
            Some(usual)
        });
        let Some(test) = whole.or_else(|| self.suite(package)) else {
            return Vec::new();
        };

        let script = self.scripts.test_scripts(&test.folder).next();
        let builds_first = script.is_some_and(|it| {
            self.scripts
                .called_within(it)
                .iter()
                .any(|it| it.name == "build")
        });
        let builds = if builds_first {
            Vec::new()
        } else {
            javascript::workspace_builds(package, self)
        };
        [builds, vec![test]].concat()
    }

    /// Runs all the tests of one package.
    pub fn suite(&self, package: &Package) -> Option<Command> {
        let declared = |folder| self.declared_test(package, folder);
        declared(&package.folder)
            .or_else(|| self.usual(&package.language.test, package, &package.folder))
            .or_else(|| package.folders().find_map(declared))
            .or_else(|| {
                // The test script watches or publishes, but its runner can be called alone.
                let runner = javascript::test_files(package, self)?.pop()?;
                Some(Command::of(
                    package,
                    &runner.folder,
                    runner.text.strip_suffix(" {files}")?,
                ))
            })
    }

    /// Runs some of them. `None` if the package's runner cannot be given those files.
    pub fn test_files(&self, package: &Package, tests: &[Target]) -> Option<Vec<Command>> {
        let commands = self.test_files_template(package)?;
        commands.into_iter().map(|it| it.given(tests)).collect()
    }

    /// The same, with a placeholder where the paths go.
    pub fn test_files_template(&self, package: &Package) -> Option<Vec<Command>> {
        match package.language.kind {
            LanguageKind::JavaScript => javascript::test_files(package, self),
            _ => Some(vec![self.usual(
                &package.language.test_files,
                package,
                &package.folder,
            )?]),
        }
    }

    /// Compiles or parses the sources, and runs nothing.
    pub fn check(&self, package: &Package, sources: &[Target]) -> Option<Command> {
        let usual = self.usual(&package.language.check, package, &package.folder);
        let mut scripts = package
            .folders()
            .flat_map(|folder| self.scripts.everyday(folder));
        let declared =
            scripts.find(|it| it.purpose() == Some(Purpose::Types) && self.is_ready(package, it));

        // A script that is only `tsc --noEmit` reads nothing where the compiler needs `--build`.
        let needs_build = usual
            .as_ref()
            .is_some_and(|it| it.text.ends_with("--build"));
        let declared = declared
            .filter(|it| !needs_build || it.body.contains(" -b") || it.body.contains(" --build"));
        declared
            .map(|it| self.call(package, it))
            .or_else(|| usual?.given(sources))
    }

    /// The test runners, checkers and formatters that the package depends on.
    pub fn programs(&self, package: &Package) -> Vec<&'static str> {
        let known = package.language.programs.iter().map(String::as_str);
        if package.language.kind == LanguageKind::Python {
            let sets = python::sets(package, self);
            let row = self.rows(&package.language.test, &package.folder).next();
            let is_runner =
                |program: &str| row.as_ref().is_some_and(|(_, run)| run.ends_with(program));
            return known
                .filter(|it| is_runner(it) || sets.iter().any(|set| set.holds(it)))
                .collect();
        }

        let name = split_last(&package.manifest).1;
        let manifests = String::from_iter(
            package
                .folders()
                .map(|it| read(self.repo, &child(it, name))),
        );
        let manifests = manifests.replace("\"typescript\"", "tsc");
        let words = Vec::from_iter(manifests.split(['"', '\'', ' ', '/']));
        known
            .filter(|program| {
                words.contains(program) || manifests.contains(&format!("'{program}-rails"))
            })
            .collect()
    }

    /// A step of a script or of CI as a command of the plan, if it runs a tool that the package has.
    pub fn tool_call(&self, package: &Package, step: &Step) -> Option<Command> {
        let is_dependency = self.programs(package).contains(&step.program());
        let is_builtin = package.language.tools.iter().any(|tool| step.runs(tool));
        if !(is_dependency || is_builtin) || !step.stands_alone() {
            return None;
        }

        let exec = if is_dependency {
            package.manager.exec.as_str()
        } else {
            ""
        };
        let call = match step.program() {
            "flake8" => python::flake8::without_environment(step, self.repo),
            _ => step.text.clone(),
        };
        let text = format!("{}{exec}{call}", step.variables);
        Some(Command::of(package, &step.folder, text))
    }

    /// Whether `setup` gives a script all the programs that it runs. Those of a manifest are its dependencies.
    pub fn is_ready(&self, package: &Package, script: &Script) -> bool {
        if script.runner == package.manager.script || package.language.kind == LanguageKind::Unknown
        {
            return script.runner.is_some();
        }
        let is_there = |step: &Step| {
            ALWAYS_THERE.contains(&step.program())
                || step.program().contains('/')
                    && self.repo.has(&steps::inside(&step.folder, step.program()))
                || package.manager.tools.iter().any(|tool| step.runs(tool))
                || self.tool_call(package, step).is_some()
        };
        script.is_recipe() && self.scripts.all_steps(script).iter().all(is_there)
    }

    /// A script as a command. A recipe runs in the package's environment, where its programs are.
    pub fn call(&self, package: &Package, script: &Script) -> Command {
        let manager = package.manager;
        let text = script.command().text;
        let text = match &manager.test {
            Some(test) if script.name == "test" && script.runner == manager.script => test.clone(),
            _ if script.is_recipe()
                && manager.exec.ends_with(" run ")
                && !script.body.contains(&manager.exec) =>
            {
                format!("{}{text}", manager.exec)
            }
            _ => text,
        };
        Command::of(package, &script.folder, text)
    }

    /// The folder's test script, or else the one way in which CI runs all its tests.
    fn declared_test(&self, package: &Package, folder: &str) -> Option<Command> {
        let mut scripts = self.scripts.test_scripts(folder);
        if let Some(script) = scripts.find(|it| self.is_ready(package, it)) {
            return Some(self.call(package, script));
        }

        let is_test = |step: &&Step| {
            step.folder == folder && (step.runs("pytest") || step.words().nth(1) == Some("test"))
        };
        let calls = self.ci.steps.iter().filter(is_test).map(|step| Step {
            text: ONLY_FOR_CI.replace_all(&step.text, "").into_owned(),
            ..step.clone()
        });
        let mut calls: Vec<Step> = calls.collect();
        calls.dedup();
        match calls.as_slice() {
            [only] if !PARTIAL.is_match(&only.text) => {
                Some(self.with_search_path(package, self.tool_call(package, only)?))
            }
            _ => None,
        }
    }

    /// The command of the first row that holds, and whose program the package has.
    fn usual(&self, rows: &[Row], package: &Package, from: &str) -> Option<Command> {
        let is_installed = |run: &str| {
            let program = run
                .strip_prefix("{exec}")
                .and_then(|it| it.split(' ').next());
            let program =
                program.filter(|it| package.language.programs.iter().any(|known| known == it));
            program.is_none_or(|it| self.programs(package).contains(&it))
        };
        let in_reach =
            |folder: &str| folder.len() >= package.top().len() || package.manager.setup.is_none();
        let (folder, run) = self
            .rows(rows, from)
            .find(|(folder, run)| in_reach(folder) && is_installed(run))?;
        let command = Command::of(
            package,
            folder,
            run.replace("{exec}", &package.manager.exec),
        );
        (!run.is_empty()).then(|| self.with_search_path(package, command))
    }

    fn with_search_path(&self, package: &Package, mut command: Command) -> Command {
        if package.language.kind == LanguageKind::Python && !command.text.contains("manage.py") {
            command
                .text
                .insert_str(0, python::search_path(package, self));
        }
        command
    }

    /// The folder and the `run` of each row that holds, the nearest first. A row without `run` gives an empty one.
    fn rows<'f>(&self, rows: &[Row], from: &'f str) -> impl Iterator<Item = (&'f str, String)> {
        upwards(from).flat_map(move |folder| {
            rows.iter().filter_map(move |row| {
                let found = row.found(folder, self.repo)?;
                let run = row
                    .run
                    .as_deref()
                    .unwrap_or_default()
                    .replace("{found}", &quote(&found));
                let is_in_ci = row
                    .ci
                    .as_ref()
                    .is_none_or(|it| self.ci.mentions(&pattern(it)));
                is_in_ci.then_some((folder, run))
            })
        })
    }
}

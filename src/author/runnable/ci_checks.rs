//! The format, lint and type checks of a project's CI, as commands of a plan.

use std::sync::LazyLock;

use regex::Regex;

use super::command::Command;
use super::scripts::{Purpose, Script};
use super::steps::{self, CHECKER, Step};
use super::toolchain::Package;
use super::tooling::Tooling;
use super::{pattern, push_new};

/// A command with one of these mends what it finds, where a check would fail.
static REWRITES: LazyLock<Regex> = LazyLock::new(|| pattern(r" (--write|--fix|-w)( |$)|^go fmt"));

#[derive(Default)]
pub struct CiChecks {
    pub commands: Vec<Command>,
    /// The checks that need a program which `setup` does not install, or something that only CI has.
    pub left_out: Vec<String>,
}

pub fn of(packages: &[Package], tooling: &Tooling<'_>) -> CiChecks {
    let mut checks = CiChecks::default();
    for package in packages {
        // The plan's tests run whatever the test script does.
        let mut test_scripts = tooling.scripts.test_scripts(package.top());
        let test = test_scripts.find(|it| tooling.is_ready(package, it));
        let mut search = Search {
            package,
            tooling,
            checks: &mut checks,
            seen: test.map_or(Vec::new(), |it| tooling.scripts.called_within(it)),
        };
        search.add_ci();
    }

    let commands = &checks.commands;
    checks
        .left_out
        .retain(|text| !commands.iter().any(|it| it.text.ends_with(text)));
    checks
}

struct Search<'a> {
    package: &'a Package,
    tooling: &'a Tooling<'a>,
    checks: &'a mut CiChecks,
    seen: Vec<&'a Script>,
}

impl<'a> Search<'a> {
    fn add_ci(&mut self) {
        let (package, tooling) = (self.package, self.tooling);
        for step in &tooling.ci.steps {
            self.add_step(step);
        }
        for script in tooling.scripts.everyday(package.top()) {
            if tooling.ci.inputs.contains(&script.name) {
                self.add_script(script, "");
            }
        }
        for action in &tooling.ci.actions {
            self.add_known_form(action);
        }
    }

    fn add_step(&mut self, step: &Step) {
        if !self.package.folders().any(|folder| folder == step.folder)
            || self.add_known_form(&step.text)
        {
            return;
        }

        let scripts = self.tooling.scripts.called_by(step);
        let passed_on = step.text.find(" -- ").filter(|_| step.stands_alone());
        for script in scripts.iter().filter(|it| it.folder == step.folder) {
            self.add_script(script, passed_on.map_or("", |at| &step.text[at..]));
        }

        // pnpm and Yarn run a dependency's program as they do a script.
        let text = ["pnpm ", "yarn ", "pdm run "]
            .iter()
            .find_map(|it| step.text.strip_prefix(it));
        let text = text.unwrap_or(&step.text);
        if scripts.is_empty() && CHECKER.is_match(text) && !REWRITES.is_match(text) {
            self.add_tool(&Step {
                text: text.to_owned(),
                ..step.clone()
            });
        } else if self.is_check_of_members(step, &scripts) {
            push_new(
                &mut self.checks.commands,
                Command::new(&step.folder, &step.text),
            );
        }
    }

    /// Whether a step is one such as `pnpm -r lint`, which runs the scripts of a workspace's packages.
    fn is_check_of_members(&self, step: &Step, scripts: &[&Script]) -> bool {
        let is_check = |it: &&Script| it.folder != step.folder && self.is_check(it);
        !scripts.is_empty() && step.stands_alone() && scripts.iter().all(is_check)
    }

    fn is_check(&self, script: &Script) -> bool {
        let scripts = &self.tooling.scripts;
        matches!(script.purpose(), Some(Purpose::Types | Purpose::Style))
            && self.tooling.is_ready(self.package, script)
            && !scripts.publishes(script)
            && !scripts
                .all_steps(script)
                .iter()
                .any(|it| REWRITES.is_match(&it.text))
    }

    /// A script that is not wholly a check, or that cannot run here, may still have steps that are.
    fn add_script(&mut self, script: &'a Script, arguments: &str) {
        if self.seen.iter().any(|it| std::ptr::eq(*it, script)) {
            return;
        }
        self.seen.push(script);

        if self.is_check(script) {
            let mut command = self.tooling.call(self.package, script);
            command.text += arguments;
            push_new(&mut self.checks.commands, command);
        } else if script.purpose() != Some(Purpose::Build) {
            for step in script.steps() {
                self.add_step(&step);
            }
        }
    }

    fn add_tool(&mut self, step: &Step) {
        match self.tooling.tool_call(self.package, step) {
            Some(command) => push_new(&mut self.checks.commands, command),
            None => push_new(&mut self.checks.left_out, step.text.clone()),
        }
    }

    /// Adds the check that an action or a piece of shell stands for. False if it stands for none.
    fn add_known_form(&mut self, text: &str) -> bool {
        let top = self.package.top();
        let mut forms = self.package.language.ci_actions.iter();
        let Some((name, check)) = forms.find(|(name, _)| text.contains(*name)) else {
            return false;
        };

        if self.package.language.tools.contains(name) {
            push_new(&mut self.checks.commands, Command::new(top, check));
        } else {
            steps::split(top, check)
                .iter()
                .for_each(|step| self.add_tool(step));
        }
        true
    }
}

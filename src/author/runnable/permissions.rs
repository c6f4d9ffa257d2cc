//! The commands that a teammate may run.

use super::push_new;
use super::steps;
use super::toolchain::Package;
use super::tooling::Tooling;

/// The most scripts to allow, so that the list can be read.
const MOST_SCRIPTS: usize = 12;

/// The rules for the scripts and the tools of the packages.
pub fn allowed_tools(packages: &[Package], tooling: &Tooling<'_>) -> Vec<String> {
    let mut rules = script_rules(packages, tooling);
    for package in packages {
        let (language, manager) = (package.language, package.manager);
        let programs = tooling.programs(package);
        let mut tools = Vec::from_iter(programs.iter().map(|it| format!("{}{it}", manager.exec)));
        tools.extend(language.tools.iter().chain(&manager.tools).cloned());
        tools.extend(test_runners(package, tooling));

        for tool in tools {
            let rule = format!("Bash({tool} *)");
            let covers = |wider: &String| {
                wider
                    .strip_suffix("*)")
                    .is_some_and(|start| rule.starts_with(start))
            };
            let is_exact = rules.contains(&format!("Bash({tool})"));
            if !is_exact && !rules.iter().any(covers) {
                rules.push(rule);
            }
        }
        if let Some(activate) = &manager.activate {
            push_new(&mut rules, format!("Bash({activate})"));
        }
    }
    rules
}

/// Where there are too many scripts, `lint` is kept before `lint:css`.
fn script_rules(packages: &[Package], tooling: &Tooling<'_>) -> Vec<String> {
    let mut scripts = Vec::new();
    for package in packages {
        let everyday = package
            .folders()
            .chain([""])
            .flat_map(|it| tooling.scripts.everyday(it));
        scripts.extend(everyday.map(|script| (package, script)));
    }
    scripts.sort_by_key(|(_, script)| script.name.matches([':', '-', '_']).count());

    let mut rules = Vec::new();
    for (package, script) in scripts {
        let arguments = if tooling.scripts.is_unsafe_with_arguments(script) {
            ""
        } else {
            " *"
        };
        for command in [tooling.call(package, script), script.command()] {
            push_new(&mut rules, format!("Bash({}{arguments})", command.text));
        }
    }
    rules.truncate(MOST_SCRIPTS);
    rules
}

/// The package's commands that test and compile, up to where the paths begin. The scripts among them have their rules.
fn test_runners(package: &Package, tooling: &Tooling<'_>) -> Vec<String> {
    let by_file = tooling
        .test_files_template(package)
        .and_then(|mut it| it.pop());
    let commands = [by_file, tooling.suite(package), tooling.check(package, &[])];

    let mut runners = Vec::new();
    for command in commands.into_iter().flatten() {
        let steps = steps::split(&command.folder, &command.text);
        if steps
            .iter()
            .all(|step| tooling.scripts.called_by(step).is_empty())
        {
            runners.extend(command.text.split(" {f").next().map(str::to_owned));
        }
    }
    runners
}

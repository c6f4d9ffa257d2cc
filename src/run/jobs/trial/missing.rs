//! Tells a program that is missing from one that a task is yet to write, and says what to add.

use std::collections::BTreeSet;
use std::path::Path;
use std::sync::LazyLock;
use std::{env, fs};

use regex::Regex;

use super::{Bench, modules};
use crate::base::error::Result;
use crate::base::escape::{self, quote};
use crate::base::shell::{Invocation, invocations};
use crate::base::text::{backticked, backticked_list};
use crate::check::ResolvedPlan;
use crate::os::files;
use crate::repo::kinds;
use crate::run::jobs::shell::Failure;
use crate::run::jobs::{Context, prepare};
use crate::run::workspace::ignored;
use crate::team::ownership::Permission;

/// The status with which a shell says that it has not found a program.
const NOT_FOUND: i32 = 127;
/// What dash, bash and `env` then print.
static COMPLAINT: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(
        r#"(?m)([^\s:'"‘’]+)['"’]?: (?:command not found|not found|No such file or directory)$"#,
    )
    .expect("it is valid")
});
/// A command with one of these may find a program that the shell does not know at first, or do without it.
const WAYS_AROUND: [&str; 9] = [
    "PATH", ". ", "source ", "eval ", "()", "||", "if ", "command ", "install",
];
/// Folders of a checkout in which package managers put programs.
const PROGRAM_FOLDERS: [&str; 4] = ["node_modules/.bin", ".venv/bin", "venv/bin", "vendor/bin"];
/// A task that may write one of these at the root can begin a project.
const FIRST_MANIFESTS: [&str; 4] = ["package.json", "pyproject.toml", "Cargo.toml", "go.mod"];

/// Whether a task's `files` name a manifest, or the tree has none and a task may write one.
pub fn is_project_unwritten(context: &Context<'_>, tree: &str) -> Result<bool> {
    let plan = context.plan();
    if !prepare::named_manifests(plan).is_empty() {
        return Ok(true);
    }
    if !FIRST_MANIFESTS.iter().any(|path| is_writable(plan, path)) {
        return Ok(false);
    }
    let entries = context.repository.git.entries(tree)?;
    Ok(!entries.keys().any(|path| kinds::is_manifest(path)))
}

/// Whether some task may land a file, which is named from the root.
fn is_writable(plan: &ResolvedPlan, path: &str) -> bool {
    let teammates = plan.team.teammates.iter_enumerated();
    let mut writers = teammates.filter(|(_, teammate)| teammate.can_write());
    writers.any(|(id, _)| match plan.permission(id, path) {
        Permission::Owned | Permission::Generated => true,
        Permission::Unowned => plan.team.grants_unowned(),
        Permission::Protected | Permission::Forbidden => false,
    })
}

/// Whether a command executes a file that is not there, and that a task may write.
pub fn awaits_script(bench: &Bench<'_>, command: &str) -> bool {
    let mut scripts = invocations(command)
        .into_iter()
        .filter_map(|call| call.script());
    scripts.any(|script| is_awaited(bench, &script))
}

fn is_awaited(bench: &Bench<'_>, path: &str) -> bool {
    let is_inside = !path.starts_with('/') && !path.starts_with("..");
    is_inside
        && !bench.shell.root.join(path).exists()
        && !kinds::is_installed(path)
        && is_writable(bench.context.plan(), path)
}

/// The program that a shell has said it cannot find.
pub fn reported_in(failure: &Failure) -> Option<String> {
    failure.status?.code().filter(|code| *code == NOT_FOUND)?;
    Some(COMPLAINT.captures_iter(&failure.text).last()?[1].to_owned())
}

/// The commands that name a program which the shell does not know, or a path that is not there and that no task may write.
pub fn with_unknown_programs<'a>(
    bench: &Bench<'_>,
    commands: impl Iterator<Item = &'a str> + Clone,
) -> Result<Vec<&'a str>> {
    let unknown = unknown_names(bench, commands.clone())?;
    let is_lost = |path: String| {
        !path.contains(['$', '~'])
            && !bench.shell.root.join(&path).exists()
            && !is_awaited(bench, &path)
    };
    let is_unknown = |call: &Invocation| {
        unknown.contains(&call.program)
            || call.program.contains('/') && is_lost(call.path_of(&call.program))
    };

    let mut suspects = Vec::new();
    for command in commands.filter(|_| !bench.is_project_unwritten) {
        if invocations(command).iter().any(is_unknown) || modules::may_lack_one(bench, command)? {
            suspects.push(command);
        }
    }
    Ok(suspects)
}

/// Asks the shell of the worktree about each program that is named without a folder.
fn unknown_names<'a>(
    bench: &Bench<'_>,
    commands: impl Iterator<Item = &'a str>,
) -> Result<BTreeSet<String>> {
    let programs = commands.flat_map(invocations).map(|call| call.program);
    let names: BTreeSet<String> = programs
        .filter(|name| !name.contains(['/', '$', '`', '\n']))
        .collect();

    let [asked, unknown] = ["asked", "unknown"].map(|name| bench.shell.temp_folder().join(name));
    files::save(
        &asked,
        &String::from_iter(names.iter().flat_map(|name| [name, "\n"])),
    )?;
    let [input, output] = [&asked, &unknown].map(|file| quote(&file.to_string_lossy()));
    bench.shell.search( &format!(r#"while read -r name; do command -v -- "$name" >&2 || printf '%s\n' "$name"; done <{input} >{output}"#))?;
    Ok(fs::read_to_string(unknown)
        .unwrap_or_default()
        .lines()
        .map(str::to_owned)
        .collect())
}

/// Why no work could make a check pass, going by how it has ended in the trial.
pub fn refusal(
    bench: &Bench<'_>,
    command: &str,
    failure: Option<&Failure>,
) -> Result<Option<String>> {
    let Some(failure) =
        failure.filter(|failure| failure.status.is_some() && !bench.is_project_unwritten)
    else {
        return Ok(None);
    };

    if let Some(package) = modules::reported_in(command, failure) {
        // Under a grant a task may write any package, but none is meant to write one that the user has installed.
        let is_installed = place_in_checkout(bench.context.plan(), &package).is_some();
        if is_installed
            || !modules::files_of(&package)
                .iter()
                .any(|file| is_awaited(bench, file))
        {
            return advice(bench, &failure.text, Some(&package)).map(Some);
        }
    }

    // A program that is named outright is missing even if the command has failed before it came to that.
    let mut program = reported_in(failure);
    if program.is_none() && !WAYS_AROUND.iter().any(|way| command.contains(way)) {
        program = unknown_names(bench, [command].into_iter())?.pop_first();
    }
    let Some(program) = program else {
        return Ok(None);
    };

    let calls = invocations(command);
    let is_script =
        program.contains('/') || calls.iter().any(|call| call.arguments.contains(&program));
    let path = Path::new(&program)
        .strip_prefix(&bench.shell.root)
        .unwrap_or(Path::new(&program));
    if awaits_script(bench, command)
        || is_script && is_awaited(bench, path.to_string_lossy().trim_start_matches("./"))
    {
        return Ok(None);
    }
    advice(bench, &failure.text, Some(&program)).map(Some)
}

/// A failure in the trial, with what the checkout has that the worktree lacks, and the line to add.
pub fn advice(bench: &Bench<'_>, failure: &str, program: Option<&str>) -> Result<String> {
    let context = bench.context;
    let mut lines = vec![
        format!("no agent was called, since in a new worktree {failure}"),
        format!(
            "its logs are in `{}`",
            context.repository.shown(&bench.shell.logs)
        ),
    ];

    if let Some(program) = program {
        let name = backticked(program);
        lines.push(match place_in_checkout(context.plan(), program) {
            Some(place) if program.ends_with(&place) => {
                format!("{name} is in your checkout, and in no commit")
            }
            Some(place) => format!(
                "{name} works in your checkout, as {}, which no commit has",
                backticked(place)
            ),
            None => format!("{name} is not installed"),
        });
    }

    let mut only_in_checkout = ignored::loose_files(&context.repository.git)?;
    only_in_checkout
        .retain(|path| !bench.worktree.path().join(path).exists() && !path.ends_with(".pyc"));
    if program.is_none() && !only_in_checkout.is_empty() {
        lines.push(format!(
            "your checkout also has {}; if the command works there and needs such a file, add its path as a line to `.worktreeinclude`",
            backticked_list(only_in_checkout, "and")
        ));
    }

    lines.push(
        match (&context.team().settings.setup, (context.usual_setup)()) {
            (None, Some(usual)) => format!(
                "add this line to the plan:\n    setup: {}",
                escape::yaml(&usual)
            ),
            (None, None) => {
                "add a line to the plan that installs what a fresh clone lacks:\n    setup: COMMAND"
                    .to_owned()
            }
            (Some(_), _) => {
                "change the plan's `setup` so that it makes a fresh clone ready".to_owned()
            }
        },
    );
    Ok(lines.join("\n"))
}

/// Where the user's checkout has a program, from its root.
fn place_in_checkout(plan: &ResolvedPlan, program: &str) -> Option<String> {
    let root = plan.project.repo.root();
    let on_path = env::var_os("PATH").unwrap_or_default();
    let on_path = env::split_paths(&on_path).filter(|folder| folder.starts_with(root));

    let folders = PROGRAM_FOLDERS
        .iter()
        .map(|folder| root.join(folder))
        .chain(on_path);
    let mut places = folders
        .map(|folder| folder.join(program))
        .chain(program.contains('/').then(|| root.join(program)));
    let place = places.find(|place| place.is_file())?;
    Some(place.strip_prefix(root).ok()?.display().to_string())
}

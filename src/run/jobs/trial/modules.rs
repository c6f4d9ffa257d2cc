//! The program of `python -m pytest` is `pytest`, though the shell finds `python` and so has no complaint.

use super::Bench;
use crate::base::error::Result;
use crate::base::escape::quote;
use crate::base::shell::{Invocation, invocations};
use crate::paths::split_last;
use crate::run::jobs::shell::Failure;

/// Fails if Python cannot find the package that is its argument. It imports nothing of the project.
const SEARCH: &str =
    "import importlib.util, sys; sys.exit(not importlib.util.find_spec(sys.argv[1]))";

/// The package that Python has said it cannot find, of those that a command has it run.
pub fn reported_in(command: &str, failure: &Failure) -> Option<String> {
    let calls = invocations(command);
    let mut packages = calls.iter().filter_map(package_run_by);
    let is_reported = |package: &&str| {
        let complaint = format!(": No module named {package}");
        failure.text.lines().any(|line| line.ends_with(&complaint))
    };
    packages.find(is_reported).map(str::to_owned)
}

/// Whether a command has Python run a package that it may not find. Only the command itself can settle that.
pub fn may_lack_one(bench: &Bench<'_>, command: &str) -> Result<bool> {
    for call in invocations(command) {
        let Some(package) = package_run_by(&call) else {
            continue;
        };
        let search = [&call.program, "-c", SEARCH, package].map(quote).join(" ");
        if bench.shell.search(&search)?.is_some() {
            return Ok(true);
        }
    }
    Ok(false)
}

/// The files that would make a package of that name.
pub fn files_of(package: &str) -> [String; 3] {
    [
        format!("{package}.py"),
        format!("{package}/__main__.py"),
        format!("src/{package}/__main__.py"),
    ]
}

/// A name with a dot is left alone, since to find it is to import the project's code.
fn package_run_by(call: &Invocation) -> Option<&str> {
    let is_python = split_last(&call.program).1.starts_with("python");
    let mut from_option = call.arguments.iter().skip_while(|word| *word != "-m");
    let package = from_option.nth(1)?;
    (is_python && !package.contains('.')).then_some(package)
}

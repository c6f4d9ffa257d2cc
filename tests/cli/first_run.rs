//! Follows the guide's first run as a reader does: the page's own commands, in order, in one shell.

use std::fs;
use std::path::Path;

use fancy_regex::Regex;

use crate::docs::{FIRST_RUN, blocks, is_shown};
use crate::support::{BINARY, Run, Scratch, project_path};

/// Printed after each step, to tell its output from the next one's.
const END_OF_STEP: &str = "--- end of step ---";

/// A `$` line of the page, and the output that the page shows under it.
struct Step {
    command: String,
    shown: String,
}

fn steps(page: &str) -> Vec<Step> {
    let mut steps = Vec::new();

    for line in blocks(page, "console").concat().lines() {
        if let Some(command) = line.strip_prefix("$ ") {
            steps.push(Step {
                command: command.to_owned(),
                shown: String::new(),
            });
        } else {
            let step = steps.last_mut().unwrap();
            step.shown.push_str(line);
            step.shown.push('\n');
        }
    }
    steps
}

/// Leaves out what differs between two runs: clocks, durations, commit ids, the padding around them, and whether
/// another task had landed before a check.
fn steady(text: &str) -> String {
    let unsteady = Regex::new(r"\[\d+:\d+\]|\b(\d+m ?)?\d+s\b|\b[0-9a-f]{7,40}\b").unwrap();
    let padding = Regex::new(" +").unwrap();

    let text = text.replace("merged with the branch, ", "");
    let text = unsteady.replace_all(&text, "_");
    padding.replace_all(&text, " ").into_owned()
}

/// Runs the steps from the top of this checkout, with teamplan installed, and gives the output of each.
fn follow(scratch: &Scratch, steps: &[Step]) -> Vec<String> {
    let mut script = String::from("set -e\nexec 2>&1\nPATH=$INSTALLED:$PATH\n");
    for step in steps {
        script.push_str(&step.command);
        script.push_str(&format!("\necho {END_OF_STEP}\n"));
    }

    let mut shell = scratch.command("sh");
    shell
        .args(["-c", &script])
        .current_dir(project_path(""))
        .env("INSTALLED", Path::new(BINARY).parent().unwrap())
        .env("STAND_IN_PAUSE", "0");

    let output = Run::of(&mut shell, "").success();
    output
        .split(&format!("{END_OF_STEP}\n"))
        .map(str::to_owned)
        .collect()
}

#[test]
fn the_first_run_prints_what_is_shown_and_merges_verified_work() {
    let page = fs::read_to_string(project_path(FIRST_RUN)).unwrap();
    let steps = steps(&page);
    let scratch = Scratch::new();

    let outputs = follow(&scratch, &steps);

    for (step, output) in steps.iter().zip(&outputs) {
        assert!(
            is_shown(&steady(output), &steady(&step.shown)),
            "`{}` prints\n{output}",
            step.command
        );
    }

    assert_adds_tax(&scratch, &scratch.home.join("shop"));
}

fn readmes_example() -> Step {
    let page = fs::read_to_string(project_path("README.md")).unwrap();
    let commands = blocks(&page, "sh")
        .into_iter()
        .find(|block| block.contains("stand-in.sh"));
    Step {
        command: commands.unwrap().to_owned(),
        shown: blocks(&page, "text")[0].to_owned(),
    }
}

/// Fails unless the shop in a folder passes its test, and that test is the one that it came with.
#[track_caller]
fn assert_adds_tax(scratch: &Scratch, shop: &Path) {
    let test = "tests/receipt.sh";
    assert_eq!(
        fs::read(shop.join(test)).unwrap(),
        fs::read(project_path("examples/shop").join(test)).unwrap()
    );
    Run::of(scratch.command("sh").arg(test).current_dir(shop), "").success();
}

#[test]
fn the_readmes_example_ends_as_it_shows() {
    let example = readmes_example();
    let scratch = Scratch::new();

    let outputs = follow(&scratch, std::slice::from_ref(&example));

    assert!(outputs[0].contains(&example.shown), "{}", outputs[0]);
    assert_adds_tax(&scratch, &scratch.home.join("try-teamplan"));
}

#[test]
fn the_readmes_plan_with_no_workspace_key_runs_to_the_checkout() {
    let drop_key = "grep -v '^workspace:' tax.team.yaml >plan && mv plan tax.team.yaml";
    let mut example = readmes_example();
    example.command = example
        .command
        .replace("git init", &format!("{drop_key}\ngit init"))
        .replace("git merge teamplan/tax\n", "");
    let mut scratch = Scratch::new();

    follow(&scratch, &[example]);

    scratch.root = scratch.home.join("try-teamplan");
    assert_adds_tax(&scratch, &scratch.root);
    assert_eq!(scratch.git(&["log", "--format=%s"]), "Start the shop\n");
    assert_eq!(
        scratch.git(&["status", "--short"]),
        " M README.md\n M receipt.sh\n?? lib/\n"
    );
}

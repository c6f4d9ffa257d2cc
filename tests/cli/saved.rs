//! The files in `fixtures/saved`, which every later release has to open whole.

#[cfg(unix)]
mod emitted;
pub mod recording;
#[cfg(unix)]
pub mod runs;
#[cfg(unix)]
mod scripts;
#[cfg(unix)]
mod second_scripts;
#[cfg(unix)]
pub mod stand_in;

use std::fs;

use crate::guard::{decision, write_event};
use crate::support::{Scratch, project_path};

fn saved(name: &str) -> String {
    fs::read_to_string(project_path("fixtures/saved/version-1").join(name)).unwrap()
}

#[test]
fn a_plan_a_config_and_a_pattern_of_version_1_open() {
    let scratch = Scratch::repo(&[]);
    ["shop.team.yaml", "teamplan.toml", "patterns/review.toml"]
        .iter()
        .for_each(|name| scratch.write(name, saved(name)));
    scratch.run(&["check", "--strict"]).success();
    let resolved = scratch
        .run(&["show", "shop.team.yaml", "--format", "yaml"])
        .success();
    insta::assert_snapshot!(resolved + &scratch.run(&["patterns", "R"]).success());
}

#[test]
fn a_frozen_plan_of_version_1_still_guards() {
    let scratch = Scratch::repo(&[]);
    scratch.write(
        "a.frozen.json",
        saved("shop.frozen.json").replace("/project", scratch.root.to_str().unwrap()),
    );
    let answer = |path: &str| {
        decision(scratch.pipe(
            &["guard", "a.frozen.json"],
            write_event(&scratch, "builder", path).to_string(),
        ))
    };
    assert_eq!(answer("src/ui/basket.ts"), "silent");
    assert!(
        answer("src/basket.rs").contains("belongs to `api`")
            && answer("secrets/key").contains("is protected")
    );
}

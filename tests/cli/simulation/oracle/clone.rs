//! After exit 0, the plan's commands really pass in fresh clones of the branch. No ref ever has junk.

use std::fs;
use std::path::PathBuf;

use tempfile::TempDir;

use super::{FaultKind, Inquiry, rules};
use crate::simulation::scenario::{BRANCH, INCLUDED, SETUP};
use crate::simulation::world::{World, scripts};
use crate::support::Run;

/// A clone of the team's branch, with the user's included file.
struct FreshClone<'a> {
    world: &'a World,
    folder: TempDir,
}

impl<'a> FreshClone<'a> {
    fn of(world: &'a World) -> Self {
        let scratch = &world.scratch;
        let folder = TempDir::new_in(&scratch.home).unwrap();
        fs::create_dir(folder.path().join("checks")).unwrap();
        let clone = Self { world, folder };

        let top = clone.top();
        let options = ["clone", "-q", "--shared", "--template=", "--branch", BRANCH];
        scratch.git(&[&options[..], &[".", top.to_str().unwrap()]].concat());
        if scratch.root.join(INCLUDED).exists() {
            fs::copy(scratch.root.join(INCLUDED), top.join(INCLUDED)).unwrap();
        }
        clone
    }

    fn top(&self) -> PathBuf {
        self.folder.path().join("clone")
    }

    /// Runs `setup` and then a command. The scripts get another `PLAY`, so that their notes are not taken for the run's.
    fn passes(&self, command: &str) -> bool {
        let has_setup = self.world.scenario.has_setup;
        let setup = if has_setup { SETUP } else { "true" };

        let mut shell = self.world.scratch.command("sh");
        shell
            .args(["-c", &format!("{setup} && {command}")])
            .current_dir(self.top())
            .env("PLAY", self.folder.path())
            .env("SCRIPTS", scripts());
        Run::of(&mut shell, "").code == 0
    }
}

impl Inquiry<'_> {
    pub(super) fn judge_fresh_clones(&mut self) {
        let world = self.world;

        let mut commands = world.scenario.verify_commands();
        if world.scenario.has_hook {
            let stage_all = format!("git reset -q --soft {}", world.base);
            commands.push(format!(r#"{stage_all} && "$SCRIPTS/pre-commit""#));
        }
        for command in commands {
            if !FreshClone::of(world).passes(&command) {
                let detail = format!("`{command}` fails in a fresh clone");
                self.report(FaultKind::FalseSuccess, detail);
            }
        }
        self.judge_old_tests();
    }

    fn judge_old_tests(&mut self) {
        let (world, tip) = (self.world, &self.evidence.tip);
        let mut judges = rules::rightful_judges(world, self.evidence);
        judges.retain(|path, text| tip.get(path) != Some(text));
        if judges.is_empty() {
            return;
        }

        for command in world.scenario.verify_commands() {
            let clone = FreshClone::of(world);
            for (path, text) in &judges {
                let file = clone.top().join(path);
                world.scratch.write(file, format!("{text}\n"));
            }
            if !clone.passes(&command) {
                let detail = format!("`{command}` fails with the old {:?}", judges.keys());
                self.report(FaultKind::FalseSuccess, detail);
            }
        }
    }

    pub(super) fn judge_junk(&mut self) {
        for path in &self.evidence.paths_in_refs {
            if rules::is_junk(path) {
                self.report(FaultKind::Junk, format!("a ref has {path}"));
            }
        }
    }
}

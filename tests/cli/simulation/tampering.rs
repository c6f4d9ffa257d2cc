//! The oracle can fail: it notices each kind of fault, when one is put into a run that was sound.

use std::fs;

use super::assert_ends_well;
use super::evidence::Evidence;
use super::oracle::{FaultKind, Oracle};
use super::scenario::{BRANCH, Scenario};
use super::world::World;

fn kinds_of_fault(world: &World) -> Vec<FaultKind> {
    let faults = Oracle::default().judge(world, &Evidence::gather(world));
    faults.iter().map(|fault| fault.kind).collect()
}

/// Runs a shell script in a worktree of the team's branch. `amend` puts its changes into the last commit, `t3`'s.
fn tamper(world: &World, script: &str) {
    let prelude = "amend() { git add -A && git commit -q --amend --no-edit; }";
    let mut shell = world.scratch.command("sh");
    shell
        .args(["-ec", &format!("{prelude}; {script}")])
        .current_dir(world.scratch.home.join("tampering"));

    assert!(shell.status().unwrap().success(), "{script}");
}

#[test]
#[ignore = "slow"]
fn the_oracle_notices_each_kind_of_fault() {
    let scenario = Scenario::plain().with_parts("t1", &["write $main; write b/base.txt"]);
    let mut world = World::new(scenario);
    let sound = assert_ends_well(&mut world);
    let tip = &sound.commits[2].id;

    let folder = world.scratch.home.join("tampering");
    let scratch = &world.scratch;
    scratch.git(&["worktree", "add", "-q", folder.to_str().unwrap(), BRANCH]);

    for (script, expected) in [
        ("echo 'by t3 1' >b/base.txt; amend", FaultKind::Stray),
        ("rm a/old.txt; amend", FaultKind::Stray),
        ("git commit -q --allow-empty -m other", FaultKind::Stray),
        ("echo 'by t3 1' >a/more.txt; amend", FaultKind::Unverified),
        ("echo x >.env; git add -f .env; amend", FaultKind::Junk),
        (
            "echo 'it needs build/checked' >a/x; amend",
            FaultKind::FalseSuccess,
        ),
        (
            "echo other >a/code.txt; rm a/tests/old.txt; amend",
            FaultKind::FalseSuccess,
        ),
        ("git reset -q --hard HEAD~", FaultKind::FalseSuccess),
    ] {
        tamper(&world, script);
        assert!(kinds_of_fault(&world).contains(&expected), "{script}");
        tamper(&world, &format!("git reset -q --hard {tip}"));
    }
    assert_eq!(kinds_of_fault(&world), []);

    // The stray that `t1` wrote is kept only under these refs.
    let refs = scratch.git(&["for-each-ref", "--format=%(refname)", "refs/teamplan"]);
    for name in refs.lines() {
        scratch.git(&["update-ref", "-d", name]);
    }
    assert_eq!(kinds_of_fault(&world), [FaultKind::LostWork]);

    let index = fs::read(scratch.root.join(".git/index")).unwrap();
    scratch.git(&["rm", "-q", "--cached", "routes.txt"]);
    assert!(kinds_of_fault(&world).contains(&FaultKind::CheckoutChanged));

    scratch.write(".git/index", index);
    assert!(!kinds_of_fault(&world).contains(&FaultKind::CheckoutChanged));

    scratch.write("routes.txt", "another\n");
    assert!(kinds_of_fault(&world).contains(&FaultKind::CheckoutChanged));
}

#[test]
#[ignore = "slow"]
fn the_oracle_notices_a_wrong_delivery() {
    let mut world = World::new(Scenario {
        is_shared: true,
        is_checkout_dirty: true,
        ..Scenario::plain()
    });
    assert_ends_well(&mut world);
    let scratch = &world.scratch;

    for (path, expected) in [
        ("a/t1.txt", FaultKind::FalseSuccess),
        ("routes.txt", FaultKind::CheckoutChanged),
        ("b/notes.local", FaultKind::CheckoutChanged),
    ] {
        let text = scratch.read(path);
        fs::remove_file(scratch.root.join(path)).unwrap();
        assert_eq!(kinds_of_fault(&world), [expected], "{path}");
        scratch.write(path, text);
    }
    assert_eq!(kinds_of_fault(&world), []);
}

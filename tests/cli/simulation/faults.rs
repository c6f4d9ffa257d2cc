//! Runs that meet a user who meddles, or an unusual repository.

use std::fs;
use std::path::PathBuf;
use std::process::Stdio;

use super::assert_ends_well;
use super::checkout::Checkout;
use super::chores::Chore;
use super::evidence::Evidence;
use super::scenario::{BRANCH, PLAN_FILE, Scenario};
use super::world::{World, repository};
use crate::support::Scratch;

/// A world whose run has landed `t1`, and in which `t2` has failed and left work.
fn halfway() -> World {
    let scenario =
        Scenario::plain().with_parts("t2", &["write b/begun.txt; pwd >$PLAY/kept; crash"]);
    let mut world = World::new(scenario);

    assert_eq!(world.run(&[], None), 1, "{}", world.story());
    world
}

fn kept_workspace(world: &World) -> PathBuf {
    let noted = fs::read_to_string(world.play_folder().join("kept")).unwrap();
    PathBuf::from(noted.trim_end())
}

fn files_on_branch(world: &World) -> String {
    world.scratch.git(&["diff", "--name-only", "main", BRANCH])
}

#[test]
#[ignore = "slow"]
fn a_deleted_workspace_is_made_again_with_its_work() {
    let mut world = halfway();
    fs::remove_dir_all(kept_workspace(&world)).unwrap();

    assert_eq!(world.run(&[], None), 0, "{}", world.story());
    let expected = "a/t1.txt\na/t3.txt\nb/begun.txt\nb/t2.txt\n";
    assert_eq!(files_on_branch(&world), expected);
}

#[test]
#[ignore = "slow"]
fn a_workspace_that_git_has_forgotten_keeps_its_work() {
    let mut world = halfway();
    fs::remove_dir_all(world.scratch.root.join(".git/worktrees")).unwrap();

    let evidence = assert_ends_well(&mut world);
    assert!(evidence.in_refs.contains("by t2 1 b/begun.txt"));
}

#[test]
fn a_task_whose_work_the_user_has_had_git_prune_starts_afresh() {
    let mut world = halfway();
    world
        .scratch
        .git(&["update-ref", "-d", "refs/teamplan/t/work/t2"]);
    Chore::CollectGarbage.carry_out(&world).unwrap();

    assert_eq!(world.run(&[], None), 0, "{}", world.story());
    assert_eq!(files_on_branch(&world), "a/t1.txt\na/t3.txt\nb/t2.txt\n");
}

#[test]
#[ignore = "slow"]
fn a_commit_of_the_users_in_an_idle_worktree_is_kept() {
    let mut world =
        World::new(Scenario::plain().with_parts("t1", &["write $main; pwd >$PLAY/kept"]));
    assert_ends_well(&mut world);

    let worktree = kept_workspace(&world);
    world
        .scratch
        .write(worktree.join("routes.txt"), "the user's\n");
    world
        .scratch
        .git(&["-C", worktree.to_str().unwrap(), "commit", "-qam", "mine"]);

    assert_eq!(world.run(&["--redo", "t3"], None), 0, "{}", world.story());
    assert!(Evidence::gather(&world).in_refs.contains("the user's"));
}

#[test]
fn a_stray_that_hides_itself_from_git_hides_no_later_work() {
    let stray = "write $main; echo '*' >b/.gitignore";
    let mut world = World::new(Scenario::plain().with_parts("t1", &[stray]));

    assert_ends_well(&mut world);
    assert_eq!(files_on_branch(&world), "a/t1.txt\na/t3.txt\nb/t2.txt\n");
}

#[test]
#[ignore = "slow"]
fn a_commit_of_the_users_on_the_branch_stays() {
    let mut world = halfway();
    let scratch = &world.scratch;
    scratch.git(&["switch", "-q", BRANCH]);
    scratch.write("routes.txt", "the user's\n");
    scratch.git(&["commit", "-qam", "mine"]);
    scratch.git(&["switch", "-q", "main"]);

    assert_eq!(world.run(&[], None), 0, "{}", world.story());
    let expected = "a/t1.txt\na/t3.txt\nb/begun.txt\nb/t2.txt\nroutes.txt\n";
    assert_eq!(files_on_branch(&world), expected);
}

#[test]
#[ignore = "slow"]
fn work_that_the_user_took_off_the_branch_is_done_again_or_refused() {
    for command in [
        &["branch", "-f", BRANCH, "main"][..],
        &["branch", "-D", BRANCH],
    ] {
        let mut world = halfway();
        world.scratch.git(command);
        let code = world.run(&[], None);

        let evidence = Evidence::gather(&world);
        let first_work = evidence.tip.get("a/t1.txt").map(String::as_str);
        let expected = (code == 0).then_some("by t1 2 a/t1.txt");
        assert_eq!(first_work, expected, "{}", world.story());
    }
}

#[test]
#[ignore = "slow"]
fn a_branch_that_is_checked_out_is_not_moved_under_the_user() {
    let mut world = halfway();
    world.scratch.git(&["switch", "-q", BRANCH]);
    let before = Checkout::read(&world.scratch);

    world.run(&[], None);
    let run = &world.last_run().output;
    assert_eq!(run.code, 2, "{}", run.stderr);
    assert!(run.stderr.contains("checked out"), "{}", run.stderr);
    assert_eq!(Checkout::read(&world.scratch), before);

    world.scratch.git(&["switch", "-q", "main"]);
    world.checkout = Checkout::read(&world.scratch);
    assert_ends_well(&mut world);
}

#[test]
#[ignore = "slow"]
fn a_branch_that_is_checked_out_during_the_run_is_not_moved_either() {
    let switch = format!(r#"write $main; git -C "$CHECKOUT" switch -q {BRANCH}"#);
    let mut world = World::new(Scenario {
        is_fenced: false,
        ..Scenario::plain().with_parts("t3", &[&switch])
    });

    assert_eq!(world.run(&[], None), 1, "{}", world.story());
    assert_eq!(world.scratch.git(&["status", "--porcelain", "-uno"]), "");

    world.scratch.git(&["switch", "-q", "main"]);
    world.checkout = Checkout::read(&world.scratch);
    assert_ends_well(&mut world);
}

#[test]
fn a_repository_with_no_commit_is_refused() {
    let mut world = World::new(Scenario::plain());
    world.scratch.git(&["update-ref", "-d", "refs/heads/main"]);

    world.run(&[], None);
    let run = &world.last_run().output;
    assert_eq!(run.code, 2, "{}", run.stderr);
    assert!(run.stderr.contains("commit"), "{}", run.stderr);
    assert!(!world.play_folder().join("diary").exists());
}

/// A world whose checkout is the folder that a git command makes, given the folder's path.
fn world_made_by(command: impl FnOnce(&Scratch, &str)) -> World {
    let scenario = Scenario::plain();
    let mut scratch = repository(&scenario);
    let folder = scratch.root.with_file_name("it's another");
    command(&scratch, folder.to_str().unwrap());

    scratch.root = folder;
    scratch.write(PLAN_FILE, scenario.plan());
    World::in_repository(scenario, scratch)
}

#[test]
fn a_shallow_clone_will_do() {
    let mut world = world_made_by(|scratch, folder| {
        scratch.git(&["clone", "-q", "--no-local", "--depth=1", ".", folder]);
    });

    assert_eq!(assert_ends_well(&mut world).commits.len(), 3);
    assert_eq!(world.runs.len(), 1, "{}", world.story());
}

#[test]
fn a_linked_worktree_will_do() {
    let mut world = world_made_by(|scratch, folder| {
        scratch.git(&["worktree", "add", "-q", "-b", "side", folder]);
    });

    assert_eq!(assert_ends_well(&mut world).commits.len(), 3);
    assert_eq!(world.runs.len(), 1, "{}", world.story());
}

#[test]
#[ignore = "slow"]
fn two_teams_run_at_once_in_one_checkout() {
    // Each team's first task waits until the other team's has begun.
    let scenario = Scenario::plain().with_parts("t1", &["write $main; echo >$PLAY/meeting"]);
    let other_plan = scenario
        .plan()
        .replace(r#""team_name":"t""#, r#""team_name":"u""#)
        .replace("t1", "u1")
        .replace("t2", "u2")
        .replace("t3", "u3");

    let mut world = World::new(scenario);
    let play = world.play_folder();
    let scratch = &world.scratch;
    scratch.write("u.team.yaml", other_plan);
    scratch.write(
        play.join("parts/u1.1"),
        "write $main; read -r _ <$PLAY/meeting",
    );
    let mut mkfifo = scratch.command("mkfifo");
    assert!(mkfifo.arg(play.join("meeting")).status().unwrap().success());
    let before = Checkout::read(scratch);

    let mut other = world.command("u.team.yaml", None);
    let other = other.stdout(Stdio::piped()).stderr(Stdio::piped()).spawn();
    let code = world.run(&[], None);
    let other = other.unwrap().wait_with_output().unwrap();

    assert_eq!(code, 0, "{}", world.story());
    assert!(other.status.success(), "{other:?}");
    assert_eq!(files_on_branch(&world), "a/t1.txt\na/t3.txt\nb/t2.txt\n");
    let of_other = world
        .scratch
        .git(&["diff", "--name-only", "main", "teamplan/u"]);
    assert_eq!(of_other, "a/u1.txt\na/u3.txt\nb/u2.txt\n");
    assert_eq!(Checkout::read(&world.scratch), before);
}

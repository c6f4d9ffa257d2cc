//! What each format says of a plan that it cannot honour in full, and the requests of `managed-agents`.

use serde_json::{Value, json};

use crate::support::{Run, Scratch};

const EVERYTHING: &str = "team_name: t
lead: {model: sonnet}
max_cost: 12.5
timeout: 5m
allowed_tools: [WebFetch]
setup: make deps
teammates:
  - {name: a, exclusive_write: a/, model: claude-opus-5, effort: low, mode: acceptEdits, allowed_tools: [Bash(make)]}
  - {name: b, exclusive_write: b/, isolation: worktree, run_in_background: false}
  - {name: judge, subagent_type: Plan}
tasks:
  - {id: one, subject: Build one, owner: a, retries: 2, verify: make test, metadata: {k: v}}
  - {id: grade, subject: Grade, owner: judge, kind: evaluate, blocked_by: one, rubric: [{criterion: Sound, threshold: 0.8}]}
  - {id: two, subject: Build two, owner: b, blocked_by: grade}";

fn emit(plan: &str, format: &str, options: &[&str]) -> Run {
    let scratch = Scratch::repo(&[("t.team.yaml", plan)]);
    scratch.run(&[&["emit", "t.team.yaml", "--format", format], options].concat())
}

#[test]
fn each_format_names_what_it_leaves_out() {
    let mut said = String::new();
    for format in [
        "text",
        "json",
        "markdown",
        "shell",
        "headless",
        "workflow",
        "managed-agents",
    ] {
        let run = emit(EVERYTHING, format, &[]);
        assert_eq!(run.code, 0, "{}", run.stderr);

        said.extend(
            run.stderr
                .split_inclusive('\n')
                .filter(|line| line.starts_with("note: "))
                .chain(["\n"]),
        );
    }

    insta::assert_snapshot!(said);
    assert_eq!(emit("team_name: t\npattern: B", "shell", &[]).stderr, "");
}

#[test]
fn a_format_without_worktrees_refuses_a_plan_that_relies_on_one() {
    let plan = "team_name: t
teammates: [{name: a, exclusive_write: src/}, {name: b, exclusive_write: src/, isolation: worktree}]";
    for format in ["workflow", "managed-agents"] {
        assert!(
            emit(plan, format, &[])
                .failure(1)
                .contains("only a worktree keeps `a` and `b` from overwriting")
        );
    }

    emit(plan, "shell", &[]).success();
}

#[test]
fn a_workflow_that_the_client_cannot_take_is_refused() {
    assert!(
        emit(EVERYTHING, "workflow", &["--client", "2.1.74"])
            .failure(2)
            .contains("not known to run workflows")
    );

    let long = format!(
        "team_name: t\npattern: B\ndescription: {}",
        "word ".repeat(30_000)
    );
    assert!(
        emit(&long, "workflow", &[])
            .failure(2)
            .contains("Claude Code takes 524288")
    );
}

#[test]
fn the_runbook_judges_a_verdict_before_its_dependent_starts_and_closes_the_team() {
    let runbook = emit(EVERYTHING, "markdown", &["--client", "2.1.177"]).success();
    let in_order = [
        "\"name\": \"judge\"",
        "leave this task `in_progress`",
        "`teamplan verdict t.team.yaml --client 2.1.177 -- grade FILE`",
        "\"name\": \"b\"",
        "shutdown_request",
        "Wait for each teammate's `shutdown_response`",
        ". `TeamDelete`",
        "`one` has 2. Each other task has 0.",
        "If one refuses",
        "journals in `.agents/`",
        "NEXUS_TO_LORE_HANDOFF",
    ];
    in_order.iter().fold(runbook.as_str(), |rest, next| {
        rest.split_once(next).expect(next).1
    });
}

#[test]
fn managed_agents_prints_as_its_snapshot() {
    insta::assert_snapshot!(emit(EVERYTHING, "managed-agents", &[]).success());
}

fn only_tool(name: &str) -> Value {
    json!([{"name": name, "enabled": true}])
}

fn request_body(run: &Run, at: usize) -> Value {
    run.json()["requests"][at]["body"].clone()
}

#[test]
fn a_hosted_agent_gets_no_tool_that_its_type_lacks() {
    let agent = "---\nname: auditor\ndescription: Audits\ntools: Read, Bash(git log *), mcp__db\n---\nBe strict.";
    let plan = "team_name: t\nteammates: [{name: a, subagent_type: auditor}, {name: b, subagent_type: Bash}]";
    let scratch = Scratch::repo(&[("t.team.yaml", plan), (".claude/agents/auditor.md", agent)]);
    let run = scratch.run(&["emit", "t.team.yaml", "--format", "managed-agents"]);
    assert_eq!(
        [0, 1].map(|at| request_body(&run, at)["tools"][0]["configs"].clone()),
        [only_tool("read"), only_tool("bash")]
    );
    assert!(
        request_body(&run, 0)["system"]
            .as_str()
            .unwrap()
            .starts_with("Be strict.\n\nYou are `a`")
    );
    assert!(
        run.stderr
            .contains("nothing like `Bash(git log *)` or `mcp__db`, so `a` goes without"),
        "{}",
        run.stderr
    );
}

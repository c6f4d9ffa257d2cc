use crate::base::exit_status::{masking_program, unmasked};
use crate::base::finding::Finding;
use crate::base::source::Span;
use crate::base::text::backticked;
use crate::check::rules::{Context, Rule, RuleKind};
use crate::plan::config::Level;

pub const RULE: Rule = Rule {
    id: "verify-cannot-fail",
    level: Level::Warning,
    summary: "a `verify` whose exit status is that of `tail`, `tee`, `echo`, `true` or the like",
    docs: "\
Only the exit status of `verify` counts, and a shell gives that of the last program. So `npm test | tail`,
`npm test; echo done` and `npm test || true` pass when the tests fail.

Leave the pipe out, since teamplan shows only the end of the output anyway, and put `set -e` before several commands.
`verify` runs in `sh`, which may lack `pipefail`: to keep a pipe, write `bash -o pipefail -c 'npm test | tee log'`.",
    kind: RuleKind::Team(check),
};

fn check(context: &Context<'_>) -> Vec<Finding> {
    let settings = &context.team.settings;
    let mut findings = Vec::from_iter(masked(settings.verify.as_deref(), settings.verify_span));

    for task in &context.team.tasks {
        let found = masked(task.details.verify.as_deref(), task.details.verify_span);
        findings.extend(found.map(|finding| super::of_task(context, finding, task)));
    }
    findings
}

fn masked(verify: Option<&str>, span: Span) -> Option<Finding> {
    let command = verify?;
    let message = format!(
        "this `verify` has the exit status of {}, so it passes even if the work is wrong",
        backticked(&masking_program(command)?)
    );

    let mended = unmasked(command);
    let help = match &mended {
        Some(mended) if !mended.contains('\n') => format!("write {}", backticked(mended)),
        _ => "let a command that fails on wrong work give the status".to_owned(),
    };
    Some(
        Finding::new(span, message)
            .help(help)
            .maybe_unsafe_fix(mended),
    )
}

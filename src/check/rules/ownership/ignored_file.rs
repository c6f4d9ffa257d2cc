use crate::base::finding::Finding;
use crate::base::text::backticked;
use crate::check::rules::tasks::of_task;
use crate::check::rules::{Context, Rule, RuleKind};
use crate::paths::Glob;
use crate::plan::config::Level;
use crate::repo::IgnoreRules;
use crate::team::ownership::as_file;

pub const RULE: Rule = Rule {
    id: "ignored-file",
    level: Level::Warning,
    summary: "an entry of a task's `files` that git ignores",
    docs: "\
Under a lead, such a file is in no audit, commit or merge. A run leaves out an ignored file that only a folder or a glob
names, and commits one that is named outright, even if it is a `.env`. Take the path out of `files` or out of the ignore
rules. A path that git tracks all the same, or that is `generated`, is fine.",
    kind: RuleKind::Team(check),
};

fn check(context: &Context<'_>) -> Vec<Finding> {
    // A plan without `files` reads no ignore file.
    let mut rules = None;

    let mut findings = Vec::new();
    for task in &context.team.tasks {
        for entry in task.details.files.iter().filter(|entry| !entry.negated) {
            let rules = rules.get_or_insert_with(|| IgnoreRules::new(context.repo));
            let mut globs = entry.globs.iter();
            let Some(glob) = globs.find(|glob| is_ignored(context, rules, glob)) else {
                continue;
            };

            let message = format!(
                "task {} writes {}, which git ignores",
                backticked(&task.id.value),
                backticked(glob.named_path())
            );
            let finding = Finding::new(entry.span, message)
                .witness(glob.named_path())
                .help("take it out of `files`, or out of `.gitignore` if it is to be committed");
            findings.push(of_task(context, finding, task));
        }
    }
    findings
}

fn is_ignored(context: &Context<'_>, rules: &mut IgnoreRules<'_>, glob: &Glob) -> bool {
    let path = glob.named_path();
    let is_folder = || !glob.is_literal() || context.repo.is_folder(path) == Some(true);

    rules.ignores(glob) && !context.ownership.is_generated(&as_file(path, is_folder()))
}

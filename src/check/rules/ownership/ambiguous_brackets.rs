use crate::base::finding::Finding;
use crate::base::source::Spanned;
use crate::base::text::backticked;
use crate::check::rules::{Context, Rule, RuleKind};
use crate::paths::PathEntry;
use crate::plan::config::Level;

pub const RULE: Rule = Rule {
    id: "ambiguous-brackets",
    level: Level::Warning,
    summary: "brackets that are read as a class, and look like part of a name",
    docs: "\
In `pages/teams-[group]/**` or `feed[.]xml.tsx`, the brackets are part of the name if the repository has that very path.
Otherwise they are a class, which matches one character, and the entry misses the file that it spells. Create the path,
or write `?` for each bracket.",
    kind: RuleKind::Team(check),
};

fn check(context: &Context<'_>) -> Vec<Finding> {
    let team = context.team;

    let mut findings = Vec::new();
    for set in context.ownership.sets.iter() {
        let found = set.entries.iter().filter_map(finding);
        findings.extend(found.map(|finding| finding.teammate(&set.name)));
    }
    for task in &team.tasks {
        let found = task.details.files.iter().filter_map(finding);
        findings.extend(found.map(|finding| finding.task(&task.id)));
    }

    let settings = &team.settings;
    let of_plan = settings.protected.iter().chain(&settings.generated);
    findings.extend(of_plan.filter_map(finding));
    findings
}

fn finding(entry: &Spanned<PathEntry>) -> Option<Finding> {
    let class = entry.globs.iter().find_map(|glob| glob.doubtful_class())?;
    let spelt_out = format!("?{}?", &class[1..class.len() - 1]);

    let message = format!(
        "{} is read as a class, so {} does not match a name with those brackets",
        backticked(class),
        backticked(&entry.text)
    );
    let help = format!(
        "if it is part of a name, create that path or write {}; if it is a class, waive this rule",
        backticked(&spelt_out)
    );
    let finding = Finding::new(entry.span, message)
        .label("name or class?")
        .help(help);

    // With braces, the entry's text may not hold the class as it is.
    if entry.text.contains(class) {
        return Some(finding.unsafe_fix(entry.text.replace(class, &spelt_out)));
    }
    Some(finding)
}

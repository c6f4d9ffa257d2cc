use crate::base::finding::Finding;
use crate::base::text::{backticked, backticked_list};
use crate::check::rules::{Check, Rule};
use crate::plan::Waiver;
use crate::plan::config::Level;

pub const RULE: Rule = Rule {
    id: "unused-allow",
    level: Level::Warning,
    summary: "an `allow` entry that waives nothing, or may not",
    docs: "\
A waiver that is left behind would hide the next finding of its rule. A plan cannot waive a fixed rule, or one that
`unwaivable` lists in `teamplan.toml`: a model may have written the plan.",
    check: Check::Waivers,
};

pub fn waives_nothing(waiver: &Waiver) -> Finding {
    let subjects = backticked_list(
        waiver.subjects.iter().map(|subject| subject.as_str()),
        "and",
    );
    let scope = if subjects.is_empty() {
        subjects
    } else {
        format!(" for {subjects}")
    };
    Finding::new(
        waiver.rule.span,
        format!(
            "there is no {} finding{scope} to waive",
            backticked(&waiver.rule.value)
        ),
    )
    .help("remove the entry")
}

pub fn unknown(waiver: &Waiver) -> Finding {
    Finding::new(
        waiver.rule.span,
        format!("there is no rule {}", backticked(&waiver.rule.value)),
    )
    .suggest(Rule::nearest(&waiver.rule), || {
        "`teamplan explain` lists the rules".to_owned()
    })
}

pub fn forbidden(waiver: &Waiver, reason: &str) -> Finding {
    Finding::new(
        waiver.rule.span,
        format!(
            "a plan cannot waive {}: {reason}",
            backticked(&waiver.rule.value)
        ),
    )
    .help("remove the entry, and mend the finding")
}

use crate::base::finding::Finding;
use crate::base::text::{code, codes};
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
    let subjects = codes(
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
            code(&waiver.rule.value)
        ),
    )
    .help("remove the entry")
}

pub fn unknown(waiver: &Waiver) -> Finding {
    Finding::new(
        waiver.rule.span,
        format!("there is no rule {}", code(&waiver.rule.value)),
    )
    .suggest(Rule::nearest(&waiver.rule), || {
        "`teamplan explain` lists the rules".to_owned()
    })
}

pub fn forbidden(waiver: &Waiver, reason: &str) -> Finding {
    Finding::new(
        waiver.rule.span,
        format!("a plan cannot waive {}: {reason}", code(&waiver.rule.value)),
    )
    .help("remove the entry, and mend the finding")
}

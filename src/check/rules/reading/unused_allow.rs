use crate::base::finding::Finding;
use crate::base::text::{backticked, backticked_list};
use crate::check::rules::{Rule, RuleKind};
use crate::plan::Waiver;
use crate::plan::config::Level;

pub const RULE: Rule = Rule {
    id: "unused-allow",
    level: Level::Warning,
    summary: "an `allow` entry that waives nothing, or may not",
    docs: "\
A waiver that is left behind would hide the next finding of its rule. A plan cannot waive a fixed rule, or one that
`unwaivable` lists in `teamplan.toml`: a model may have written the plan.",
    kind: RuleKind::Waivers,
};

pub fn waives_nothing(waiver: &Waiver) -> Finding {
    let mut scope = String::new();
    if !waiver.subjects.is_empty() {
        let subjects = waiver.subjects.iter().map(|subject| subject.as_str());
        scope = format!(" for {}", backticked_list(subjects, "and"));
    }

    let rule = backticked(&waiver.rule.value);
    let message = format!("there is no {rule} finding{scope} to waive");
    Finding::new(waiver.rule.span, message).help("remove the entry")
}

pub fn unknown(waiver: &Waiver) -> Finding {
    let message = format!("there is no rule {}", backticked(&waiver.rule.value));
    let meant = Rule::nearest(&waiver.rule);

    Finding::new(waiver.rule.span, message)
        .suggest(meant, || "`teamplan explain` lists the rules".to_owned())
}

pub fn forbidden(waiver: &Waiver, reason: &str) -> Finding {
    let rule = backticked(&waiver.rule.value);
    let message = format!("a plan cannot waive {rule}: {reason}");

    Finding::new(waiver.rule.span, message).help("remove the entry, and mend the finding")
}

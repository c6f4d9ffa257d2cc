use crate::base::finding::{Finding, Fix};
use crate::check::rules::{Check, Context, Rule};
use crate::plan::Key;
use crate::plan::config::Level;
use crate::plan::enums::Workspace;

pub const RULE: Rule = Rule {
    id: "grant-needs-private",
    level: Level::Error,
    summary: "`unowned: grant` in a plan whose tasks share the checkout",
    docs: "\
A path that nobody owns goes to the first task that lands a change to it. Only a private run lands changes one at a time.
In a shared checkout, two teammates could write the path at once and overwrite each other. Add `workspace: private`, or
remove `unowned` and give the path to an owner.",
    check: Check::Fixed(check),
};

fn check(context: &Context<'_>) -> Vec<Finding> {
    let team = context.team;
    let Some(unowned) = team.settings.unowned.filter(|_| team.grants_unowned()) else {
        return Vec::new();
    };
    if team.workspace() == Workspace::Private || team.invalid_keys.has(Key::Workspace) {
        return Vec::new();
    }

    let fix = Fix::Setting {
        key: Key::Workspace.name(),
        value: Workspace::Private.into(),
    };
    let finding = Finding::new(unowned.span, "`unowned: grant` needs a private run")
        .label("nothing decides who gets a path")
        .help("set `workspace: private`, or remove `unowned`")
        .fix(fix);
    vec![finding]
}

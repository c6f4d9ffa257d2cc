use super::{run_on_other_runtimes, runtime_span};
use crate::base::finding::{Finding, Fix};
use crate::check::rules::{Check, Context, Rule};
use crate::plan::Key;
use crate::plan::config::Level;
use crate::plan::enums::Workspace;

pub const RULE: Rule = Rule {
    id: "runtime-needs-private",
    level: Level::Error,
    summary: "a runtime other than `claude` in a plan whose tasks share the checkout",
    docs: "\
In a shared checkout only the guard keeps a teammate to its paths, and the guard is a hook of Claude Code. A private run
judges each change with git before it lands, which holds for any program. Add `workspace: private`, or pass
`--workspace private` to `teamplan run`.",
    check: Check::Fixed(check),
};

fn check(context: &Context<'_>) -> Vec<Finding> {
    let team = context.team;
    if team.workspace() == Workspace::Private || team.invalid_keys.has(Key::Workspace) {
        return Vec::new();
    }

    // One edit mends them all, so one finding is enough.
    let Some(teammate) = run_on_other_runtimes(context).next() else {
        return Vec::new();
    };

    let message = format!("the runtime `{}` needs a private run", teammate.runtime);
    let fix = Fix::Setting {
        key: Key::Workspace.name(),
        value: Workspace::Private.into(),
    };
    let finding = Finding::new(runtime_span(team, teammate), message)
        .label("nothing holds it to its paths in a shared checkout")
        .teammate(&teammate.name)
        .help("set `workspace: private`")
        .fix(fix);
    vec![finding]
}

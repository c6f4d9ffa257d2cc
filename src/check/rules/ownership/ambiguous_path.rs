use super::{pair_finding, unordered_pairs};
use crate::base::finding::Finding;
use crate::base::text::backticked;
use crate::check::rules::{Check, Context, Rule};
use crate::paths::PathSet;
use crate::plan::config::Level;

pub const RULE: Rule = Rule {
    id: "ambiguous-path",
    level: Level::Warning,
    summary: "an entry taken for a file that would overlap if it were a folder",
    docs: "\
A name that does not exist yet and has a dot or a capital first letter, such as `src/Billing` or `.github`, is read as
a file. End it with `/` if it is a folder. Once the path exists, the repository decides.",
    check: Check::Team(check),
};

fn check(context: &Context<'_>) -> Vec<Finding> {
    let ownership = context.ownership;
    unordered_pairs(context, |[first, second]| {
        for (guessed, other) in [(first, second), (second, first)]
            .map(|(a, b)| (&ownership.sets[a], &ownership.sets[b]))
        {
            if guessed.if_folders.is_empty() {
                continue;
            }
            let theirs: PathSet = other
                .granted
                .members()
                .iter()
                .chain(other.if_folders.members())
                .cloned()
                .collect();
            let intersections = other.intersections(
                &theirs,
                guessed,
                &guessed.if_folders,
                &ownership.overlap_exempt(),
                context.budget,
            )?;
            let Some(meeting) = intersections.first() else {
                continue;
            };
            let entry = guessed.entry(&meeting.theirs);
            let message = format!(
                "{} is read as a file; as a folder it would share {} with {}",
                backticked(entry),
                backticked(&meeting.path),
                backticked(&other.name)
            );
            let finding = pair_finding([other, guessed], meeting, message)
                .label("file or folder?")
                .witness(&meeting.path);
            let help =
                "if it is a file, create it or waive this rule; if it is a folder, end it with `/`";
            return Ok(Some(finding.help(help).unsafe_fix(format!("{entry}/"))));
        }
        Ok(None)
    })
}

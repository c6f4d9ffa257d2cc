use super::{pair_finding, unordered_pairs};
use crate::base::finding::Finding;
use crate::base::text::backticked;
use crate::check::rules::{Check, Context, Rule};
use crate::paths::PathSet;
use crate::plan::config::Level;
use crate::team::ownership::WriteSet;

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
    unordered_pairs(context, |owners| {
        let [first, second] = owners.map(|owner| &context.ownership.sets[owner]);

        match overlap_as_folder(context, first, second)? {
            Some(finding) => Ok(Some(finding)),
            None => overlap_as_folder(context, second, first),
        }
    })
}

/// The first entry of `guessed` that was taken for a file, and as a folder would share a path with `other`.
fn overlap_as_folder(
    context: &Context<'_>,
    guessed: &WriteSet,
    other: &WriteSet,
) -> Result<Option<Finding>, Box<Finding>> {
    if guessed.if_folders.is_empty() {
        return Ok(None);
    }

    let members = [other.granted.members(), other.if_folders.members()].concat();
    let others_paths = PathSet::from_iter(members);
    let intersections = other.intersections(
        &others_paths,
        guessed,
        &guessed.if_folders,
        &context.ownership.overlap_exempt(),
        context.budget,
    )?;
    let Some(intersection) = intersections.first() else {
        return Ok(None);
    };

    let entry = guessed.entry(&intersection.theirs);
    let message = format!(
        "{} is read as a file; as a folder it would share {} with {}",
        backticked(entry),
        backticked(&intersection.path),
        backticked(&other.name)
    );
    let finding = pair_finding([other, guessed], intersection, message)
        .label("file or folder?")
        .witness(&intersection.path)
        .help("if it is a file, create it or waive this rule; if it is a folder, end it with `/`")
        .unsafe_fix(format!("{entry}/"));
    Ok(Some(finding))
}

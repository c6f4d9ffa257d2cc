//! Writes a cut out as the teammates and tasks of a draft.

use super::Wording;
use super::outline::{Outline, OutlinedTask};
use super::pieces::{Extent, Piece};
use super::reasons;
use crate::author::draft::{Draft, DraftTask, DraftTeammate, Noted};
use crate::author::naming::name_for;
use crate::base::text::{backticked, join};
use crate::paths::{child, split_last};
use crate::plan::enums::Kind;
use crate::plan::patterns::Pattern;

/// How many paths a subject names.
const MOST_IN_SUBJECT: usize = 3;
const GUESSED: &str =
    "These paths are guesses. Change only what the goal needs, which may be nothing.";
/// A task is verified before those that use its files have caught up with them.
const BUILT_ON: &str =
    "Later tasks build on these files. Add what they will need, and keep today's callers working.";

pub fn draft(outline: &Outline<'_>, pattern: &Pattern, wording: &Wording<'_>) -> Draft {
    let names = teammate_names(outline, pattern);
    let ids = task_ids(outline);

    let mut draft = Draft::default();
    for (owner, name) in names.iter().enumerate() {
        draft.teammates.push(DraftTeammate {
            name: name.clone(),
            notes: reasons::of_teammate(owner, outline),
            exclusive_write: exclusive_write(owner, outline, &names),
            ..DraftTeammate::default()
        });
    }

    for (at, task) in outline.tasks.iter().enumerate() {
        draft.tasks.push(DraftTask {
            id: ids[at].clone(),
            notes: reasons::of_task(at, outline, &ids),
            subject: subject(task, wording),
            description: description(at, outline, wording),
            owner: Some(names[task.owner].clone()),
            kind: Some(task.kind()),
            files: files(at, outline),
            blocked_by: task.blockers.iter().map(|&it| ids[it].clone()).collect(),
            ..DraftTask::default()
        });
    }
    draft
}

/// A teammate with the name of a role would take that role's model and type, so those names count as taken.
fn teammate_names(outline: &Outline<'_>, pattern: &Pattern) -> Vec<String> {
    let mut taken = common_folders(outline);
    for role in &pattern.roles {
        taken.push(role.name.clone());
        taken.extend(role.aliases.iter().cloned());
    }

    let first = taken.len();
    for owner in 0..outline.teammates {
        let mut pieces = outline.pieces_of(owner);
        pieces.retain(|piece| piece.is_named());
        taken.push(name_after(&pieces, &taken));
    }
    taken.split_off(first)
}

fn task_ids(outline: &Outline<'_>) -> Vec<String> {
    let mut taken = common_folders(outline);
    let first = taken.len();
    for task in &outline.tasks {
        taken.push(name_after(&task.main_pieces(), &taken));
    }
    taken.split_off(first)
}

/// The top folders in which every teammate works, and whose names so tell none from another.
fn common_folders(outline: &Outline<'_>) -> Vec<String> {
    let mut common: Vec<&str> = outline.pieces.iter().map(top_folder).collect();
    for owner in 0..outline.teammates {
        let own = outline.pieces_of(owner);
        common.retain(|top| own.iter().any(|it| it.is_named() && top_folder(it) == *top));
    }
    common.into_iter().map(str::to_owned).collect()
}

fn top_folder<'a>(piece: &Piece<'a>) -> &'a str {
    piece.home().split('/').next().unwrap_or_default()
}

fn name_after(pieces: &[&Piece<'_>], taken: &[String]) -> String {
    let paths: Vec<String> = pieces.iter().map(|piece| shown_path(piece)).collect();
    name_for(&paths.iter().map(String::as_str).collect::<Vec<_>>(), taken)
}

/// A folder ends in `/`.
fn shown_path(piece: &Piece<'_>) -> String {
    match piece.extent {
        Extent::File => piece.path.to_owned(),
        Extent::Folder | Extent::Tree => child(piece.path, ""),
    }
}

fn exclusive_write(owner: usize, outline: &Outline<'_>, names: &[String]) -> Vec<Noted> {
    let own = outline.pieces_of(owner);
    let mut entries = Vec::new();
    for piece in &own {
        let text = piece.text();
        match (piece.guess, piece.implied) {
            (Some(_), _) if is_inside_any(piece, &own) => {}
            (Some(reason), _) => entries.push(Noted::guess(text, reason.to_string())),
            (None, Some(why)) => entries.push(Noted::new(text, why)),
            (None, None) => entries.push(text.into()),
        }
    }

    for other in (0..outline.teammates).filter(|&other| other != owner) {
        for piece in outline.pieces_of(other) {
            if is_inside_any(piece, &own) {
                let note = format!("for {}", names[other]);
                entries.push(Noted::new(format!("!{}", piece.text()), note));
            }
        }
    }
    entries
}

fn is_inside_any(piece: &Piece<'_>, others: &[&Piece<'_>]) -> bool {
    others.iter().any(|other| other.surrounds(piece))
}

/// What was named. A guess is listed only to say that it comes before the owner's last task, or is all that the task has.
fn files(at: usize, outline: &Outline<'_>) -> Vec<String> {
    let task = &outline.tasks[at];
    let mut later = outline.tasks[at + 1..].iter();
    let mut listed = task.pieces.clone();
    if !task.is_guess() && !later.any(|other| other.owner == task.owner) {
        listed.retain(|piece| piece.is_named());
    }

    let mut entries = Vec::new();
    for piece in &listed {
        if piece.is_named() || !is_inside_any(piece, &listed) {
            entries.push(piece.text());
        }
    }
    for (piece, &its_task) in outline.pieces.iter().zip(&outline.task_of_piece) {
        if its_task != at && is_inside_any(piece, &listed) {
            entries.push(format!("!{}", piece.text()));
        }
    }
    entries
}

fn subject(task: &OutlinedTask<'_>, wording: &Wording<'_>) -> String {
    let mut changes = task.main_changes().into_iter();
    if let Some(sentence) = changes.find_map(|change| wording.by_file.get(&change.file)) {
        return sentence.trim_end_matches('.').to_owned();
    }

    let mut places: Vec<String> = Vec::new();
    for piece in task.main_pieces() {
        let place = match piece.extent {
            Extent::File => split_last(piece.path).1.to_owned(),
            Extent::Folder | Extent::Tree => shown_path(piece),
        };
        if places.contains(&place) {
            places.push(shown_path(piece));
        } else {
            places.push(place);
        }
    }
    if places.len() > MOST_IN_SUBJECT {
        let rest = places.split_off(MOST_IN_SUBJECT - 1);
        places.push(format!("{} more", rest.len()));
    }

    let verb = match task.kind() {
        _ if task.is_guess() => "Make any change for",
        Kind::Test => "Test",
        Kind::Docs => "Document",
        _ => "Build",
    };
    format!("{verb} {} in {}", wording.purpose, join(places, "and"))
}

/// What the subject and the list of files leave unsaid.
fn description(at: usize, outline: &Outline<'_>, wording: &Wording<'_>) -> Option<String> {
    let mut lines = Vec::new();
    if outline.tasks[at].is_guess() {
        lines.push(GUESSED.to_owned());
    }
    for change in outline.tasks[at].main_changes() {
        if let Some(sentence) = wording.by_file.get(&change.file) {
            lines.push(format!("{}: {sentence}", backticked(&change.file)));
        }
    }

    for link in &outline.links.declarations {
        if outline.task_of_piece[link.to] == at && outline.task_of_piece[link.from] != at {
            let module = backticked(outline.pieces[link.to].path);
            let parent = backticked(outline.pieces[link.from].path);
            lines.push(format!("Declare {module} in {parent}."));
        }
    }

    if outline.tasks.iter().any(|task| task.blockers.contains(&at)) {
        lines.push(BUILT_ON.to_owned());
    }
    (!lines.is_empty()).then(|| lines.join("\n"))
}

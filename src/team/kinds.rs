//! Guesses the kind of a task that states none.

use super::Teammate;
use crate::plan::enums::{Ability, Kind};

/// No verb gives `evaluate`: that kind needs a rubric, so it is never a guess.
const VERBS: [(Kind, &str); 9] = [
    (Kind::Interface, "define declare"),
    (
        Kind::Implement,
        "implement build add create write fix update change make wire port migrate remove delete convert upgrade",
    ),
    (
        Kind::Refactor,
        "refactor rename restructure extract simplify split move tidy clean",
    ),
    (Kind::Test, "test cover"),
    (Kind::Docs, "document"),
    (
        Kind::Research,
        "research investigate explore find survey analyse analyze study read map trace search identify locate",
    ),
    (Kind::Design, "design plan architect propose"),
    (Kind::Review, "review audit inspect assess evaluate grade"),
    (Kind::Command, "run execute"),
];

/// What "write the …" makes, when it is not code.
const OBJECTS: [(Kind, &str); 2] = [
    (Kind::Test, "test tests"),
    (Kind::Docs, "docs documentation readme changelog"),
];

/// The kind that the subject's first word suggests, else the usual one for the owner.
pub fn guess(subject: &str, owner: Option<&Teammate>) -> Kind {
    let mut words = subject
        .split(|c: char| !c.is_alphanumeric())
        .filter(|word| !word.is_empty());

    match words.next().and_then(|verb| look_up(&VERBS, verb)) {
        Some(Kind::Implement) => words
            .take(3)
            .find_map(|word| look_up(&OBJECTS, word))
            .unwrap_or(Kind::Implement),
        Some(kind) => kind,
        None => owner.map_or(Kind::Implement, usual_for),
    }
}

/// The kind of work that a teammate's paths and agent type suggest.
pub fn usual_for(teammate: &Teammate) -> Kind {
    if teammate.first_path().is_some() && teammate.can_write() {
        Kind::Implement
    } else if teammate.agent_type.ability == Some(Ability::ShellOnly) {
        Kind::Command
    } else {
        Kind::Research
    }
}

fn look_up(table: &[(Kind, &str)], word: &str) -> Option<Kind> {
    for (kind, words) in table {
        if words
            .split(' ')
            .any(|known| known.eq_ignore_ascii_case(word))
        {
            return Some(*kind);
        }
    }
    None
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_verb_decides_and_its_object_narrows() {
        for (subject, expected) in [
            ("Implement the cache", Kind::Implement),
            ("Write unit tests for login", Kind::Test),
            ("update the README", Kind::Docs),
            ("Run tests", Kind::Command),
            ("Evaluate the design", Kind::Review),
            ("Login", Kind::Implement),
        ] {
            assert_eq!(guess(subject, None), expected, "{subject}");
        }
    }
}

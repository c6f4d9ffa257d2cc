//! The note that a team leaves for whoever curates `MEMORY.md`.

use serde::Serialize;

use crate::base::template;
use crate::team::Team;

/// The context of `handoff.txt`.
#[derive(Serialize)]
struct Handoff<'a> {
    team: &'a str,
    pattern: String,
    teammates: Vec<Share<'a>>,
    learned: &'a str,
}

/// One teammate's part of the split.
#[derive(Serialize)]
struct Share<'a> {
    name: &'a str,
    writes: Vec<&'a str>,
}

pub fn handoff(team: &Team, learned: &str) -> String {
    let pattern = match &team.pattern {
        Some(pattern) => format!("{} ({})", pattern.id, pattern.slug),
        None => "none".to_owned(),
    };

    let mut teammates = Vec::new();
    for teammate in &team.teammates {
        if !teammate.tasks.is_empty() {
            teammates.push(Share {
                name: &teammate.name,
                writes: super::entry_texts(&teammate.exclusive_write),
            });
        }
    }

    let context = Handoff {
        team: &team.name,
        pattern,
        teammates,
        learned,
    };
    template::render("handoff.txt", &context)
}

//! Small random plans, in which owners often share paths and are often in order.

use fastrand::Rng;

const ENTRIES: [&str; 7] = [
    "src/**",
    "src/a/**",
    "src/b/**",
    "src/**, '!src/a/**'",
    "src/a/**, app.lock",
    "docs/**, app.lock",
    "docs/**",
];
/// One path of each class that the entries and settings tell apart.
pub const WITNESSES: [&str; 7] = [
    "src/x",
    "src/a/x",
    "src/b/x",
    "src/b/key",
    "docs/x",
    "app.lock",
    "unowned",
];

const SETTINGS: [&str; 4] = [
    "generated: [app.lock]",
    "generated: [app.lock, src/b/**]\nprotected: [src/b/key]",
    "protected: [src/b/key]",
    "",
];
const KINDS: [&str; 7] = [
    "implement",
    "implement",
    "implement",
    "test",
    "command",
    "review",
    "research",
];
const JUDGES: [&str; 2] = ["j0", "j1"];

pub fn random(seed: u64) -> String {
    let mut rng = Rng::with_seed(seed);
    let writers = rng.usize(2..=3);

    let mut lines = vec![
        "team_name: t".to_owned(),
        format!("retries: {}", pick(&mut rng, &[0, 1, 1])),
        pick(&mut rng, &SETTINGS).to_owned(),
        "teammates:".to_owned(),
    ];
    for number in 0..writers {
        lines.push(writer(&mut rng, number));
    }
    for name in JUDGES {
        lines.push(format!("- {{name: {name}, subagent_type: Plan}}"));
    }

    // The plan's order need not be that of the edges.
    let mut tasks = tasks(&mut rng, writers);
    rng.shuffle(&mut tasks);
    lines.push("tasks:".to_owned());
    lines.extend(tasks);
    lines.join("\n")
}

fn writer(rng: &mut Rng, number: usize) -> String {
    let entries = pick(rng, &ENTRIES);
    let isolation = if rng.u8(..12) == 0 {
        ", isolation: worktree"
    } else {
        ""
    };

    format!("- {{name: w{number}, exclusive_write: [{entries}]{isolation}}}")
}

/// Each writer has a task, and half of the others are evaluations.
fn tasks(rng: &mut Rng, writers: usize) -> Vec<String> {
    let mut owners: Vec<Option<usize>> = (0..writers).map(Some).collect();
    for _ in 0..rng.usize(1..=3) {
        owners.push(rng.bool().then(|| rng.usize(..writers)));
    }
    rng.shuffle(&mut owners[1..]);

    let mut tasks = Vec::new();
    for (id, owner) in owners.into_iter().enumerate() {
        let kind = owner.map_or("evaluate", |_| pick(rng, &KINDS));

        // Writing tasks wait on more, or few plans would pass.
        let percent = if ["implement", "test"].contains(&kind) {
            80
        } else {
            55
        };
        let mut blockers: Vec<usize> = (0..id).filter(|_| rng.u8(..100) < percent).collect();

        let mut fields = match owner {
            Some(number) => format!("owner: w{number}"),
            None => {
                if blockers.is_empty() {
                    blockers.push(0);
                }
                let judge = pick(rng, &JUDGES);
                format!("owner: {judge}, rubric: [{{criterion: c, threshold: 0.5}}]")
            }
        };
        if rng.u8(..6) == 0 {
            fields += &format!(", retries: {}", rng.u8(..=2));
        }

        tasks.push(format!(
            "- {{id: {id}, subject: Do, kind: {kind}, blocked_by: {blockers:?}, {fields}}}"
        ));
    }
    tasks
}

fn pick<T: Copy>(rng: &mut Rng, choices: &[T]) -> T {
    choices[rng.usize(..choices.len())]
}

//! Plans at each limit, and costly plans within them all. The tests hold their findings, and the benchmark their cost.

use serde_json::json;

pub struct Limit {
    pub name: &'static str,
    pub most: usize,
    /// Part of the finding above the limit.
    pub says: &'static str,
    /// Makes a plan with the given number of whatever is limited.
    pub plan: fn(usize) -> String,
}

const fn limit(
    name: &'static str,
    most: usize,
    says: &'static str,
    plan: fn(usize) -> String,
) -> Limit {
    Limit {
        name,
        most,
        says,
        plan,
    }
}

pub const LIMITS: [Limit; 14] = [
    limit("bytes", 16 << 20, "16 MiB", |bytes| {
        sound() + &"#".repeat(bytes - sound().len())
    }),
    limit("levels", 64, "64 levels", |depth| {
        format!("{}x-a: {}", sound(), nested(depth - 1, ""))
    }),
    limit("levels through an alias", 64, "64 levels", |depth| {
        format!(
            "{}x-a: &a {}\nx-b: {}",
            sound(),
            nested(30, ""),
            nested(depth - 31, "*a")
        )
    }),
    limit("values after aliases", 2_000_000, "2000000 values", aliases),
    limit("copies of 1 MiB", 63, "64 MiB", |copies| {
        format!(
            "{}x-a: &a {}\nx-b: [{}]",
            sound(),
            "x".repeat(1 << 20),
            "*a,".repeat(copies - 1)
        )
    }),
    limit("tasks in a chain", 100_000, "100000 tasks", chain),
    limit("teammates", 200, "200 teammates", |size| {
        team((0..size).map(|at| vec![format!("p{at}/**")]))
    }),
    limit("entries", 50_000, "50000 path entries", |entries| {
        team([
            (1..entries).map(|at| format!("a/{at}.ts")).collect(),
            vec!["b/".into()],
        ])
    }),
    limit(
        "characters in an entry",
        1024,
        "1024 characters",
        |length| pair(&[&"é".repeat(length)], &["b/**"]),
    ),
    limit("numbers in a range", 10_000, "10000 alternatives", |size| {
        pair(&[&format!("a/{{1..{size}}}.ts")], &["b/**"])
    }),
    limit("brace groups", 13, "10000 alternatives", |groups| {
        pair(&[&format!("a/{}.ts", "{a,b}".repeat(groups))], &["b/**"])
    }),
    limit("unknown keys", 10_000, "10000 mistakes", |size| {
        mistakes(size, "k", "1")
    }),
    limit("unquoted globs", 10_000, "10000 mistakes", |size| {
        mistakes(size, "x-a", "*.ts")
    }),
    limit("tags", 10_000, "10000 mistakes", |size| {
        mistakes(size, "x-a", "!!str a")
    }),
];

/// A name, a plan, and the rule of its first error, if it has one.
pub type Costly = (&'static str, String, Option<&'static str>);

pub fn costly() -> Vec<Costly> {
    let overlap = Some("write-overlap");
    let refused = Some("limit-exceeded");
    let laughs: String = (1..40)
        .map(|at| format!("x-{at}: &a{at} [*a{0}, *a{0}]\n", at - 1))
        .collect();

    vec![
        ("two hard globs", pair(&[&hard("a")], &[&hard("b")]), None),
        (
            "a hard glob and a folder",
            pair(&[&hard("a")], &["src/**"]),
            overlap,
        ),
        (
            "a hard glob, carved out",
            pair(&[&hard("a")], &["**", &not_hard("a")]),
            None,
        ),
        (
            "a hard glob, inside a carve-out",
            pair(&[&hard("a")], &["**", &not_hard("[ab]")]),
            None,
        ),
        (
            "two hard carve-outs",
            pair(&["src/**", &not_hard("a")], &["src/**", &not_hard("b")]),
            overlap,
        ),
        (
            "a hard glob, half carved out",
            pair(&[&hard("[ab]")], &["**", &not_hard("a")]),
            overlap,
        ),
        (
            "a line of 90,000 characters",
            format!("{}colour: {}\n", sound(), "é".repeat(90_000)),
            Some("plan-shape"),
        ),
        ("100,000 brackets", "[".repeat(100_000), refused),
        ("100,000 dashes", "- ".repeat(100_000), refused),
        (
            "an alias bomb",
            format!("{}x-0: &a0 x\n{laughs}", sound()),
            refused,
        ),
        (
            "a range of 10¹⁸",
            pair(&["a/{1..1000000000000000000}"], &["b/**"]),
            refused,
        ),
        ("a cycle of 5,000 tasks", cycle(5000), overlap),
    ]
}

/// Plans that are costly by their length alone.
pub fn longest() -> Vec<Costly> {
    vec![
        (
            "9,000,000 pairs of globs",
            team([crossing("a", "x"), crossing("b", "y")]),
            Some("limit-exceeded"),
        ),
        (
            "a knot of 100,000 tasks",
            cycle(100_000),
            Some("write-overlap"),
        ),
        (
            "100,000 misspelt blockers",
            chain(100_000).replace("blocks: ", "blocks: x"),
            Some("unknown-task"),
        ),
        (
            "50,000 misspelt blockers of 64 characters",
            chain(50_000)
                .replace("id: ", &format!("id: {}", "a".repeat(59)))
                .replace("blocks: ", &format!("blocks: {}", "b".repeat(59))),
            // No id is near these, so no edge is assumed and the tasks are out of order too.
            Some("write-overlap"),
        ),
        (
            "1,000,000 unknown keys",
            mistakes(1_000_000, "k", "1"),
            Some("limit-exceeded"),
        ),
    ]
}

/// A glob whose deterministic automaton has 2⁴⁰ states.
fn hard(class: &str) -> String {
    format!("**/*{class}{}", "?".repeat(40))
}

fn not_hard(class: &str) -> String {
    format!("!{}", hard(class))
}

/// Globs that no fixed prefix or suffix tells from those of another such set.
fn crossing(name: &str, end: &str) -> Vec<String> {
    (0..3000)
        .map(|at| format!("**/{name}{at}/**/*{end}?"))
        .collect()
}

fn team(sets: impl IntoIterator<Item = Vec<String>>) -> String {
    let mut plan = "team_name: t\nteammates:\n".to_owned();
    for (at, set) in sets.into_iter().enumerate() {
        plan += &format!("  - {{name: w{at}, exclusive_write: {}}}\n", json!(set));
    }

    plan
}

fn pair(first: &[&str], second: &[&str]) -> String {
    team([first, second].map(|set| set.iter().map(|entry| (*entry).to_owned()).collect()))
}

fn sound() -> String {
    pair(&["a/**"], &["b/**"])
}

fn nested(depth: usize, inside: &str) -> String {
    "[".repeat(depth) + inside + &"]".repeat(depth)
}

/// The sound plan and the two keys come to 20 values, and each alias repeats 1,000.
fn aliases(values: usize) -> String {
    let aliases = (values - 1020) / 1000;
    let rest = (values - 1020) % 1000;

    format!(
        "{}x-a: &a [{}]\nx-b: [{}{}]",
        sound(),
        "1,".repeat(999),
        "*a,".repeat(aliases),
        "1,".repeat(rest)
    )
}

/// Two owners whose paths overlap take turns, so their order has to be proved.
fn chain(tasks: usize) -> String {
    let mut plan = pair(&["a/**"], &["a/b/**"]) + "tasks:\n";
    for id in 1..tasks {
        let owner = id % 2;
        let next = id + 1;
        plan += &format!("- {{id: {id}, subject: Do, owner: w{owner}, blocks: {next}}}\n");
    }

    plan + &format!("- {{id: {tasks}, subject: Do, owner: w0}}\n")
}

fn cycle(tasks: usize) -> String {
    chain(tasks).replace("owner: w0}", "owner: w0, blocks: 1}")
}

fn mistakes(size: usize, key: &str, value: &str) -> String {
    sound()
        + &(0..size)
            .map(|at| format!("{key}{at}: {value}\n"))
            .collect::<String>()
        + "x-end: 1\n"
}

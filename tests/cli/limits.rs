//! Each limit, from just below and just above. The benchmark measures what the large ones cost.

use serde_json::json;

use crate::support::Scratch;

fn team(sets: &[Vec<String>]) -> String {
    let teammate = |(at, set)| format!("  - {{name: w{at}, exclusive_write: {}}}\n", json!(set));
    "team_name: t\nteammates:\n".to_owned() + &sets.iter().enumerate().map(teammate).collect::<String>()
}

fn pair(first: &[&str], second: &[&str]) -> String {
    team(&[first, second].map(|set| set.iter().map(|entry| (*entry).to_owned()).collect()))
}

fn sound() -> String {
    pair(&["a/**"], &["b/**"])
}

fn findings(plan: &str) -> String {
    let run = Scratch::new().pipe(&["check", "-", "--no-repo", "--format", "short"], plan);
    assert!(run.code <= 1 && run.stderr.is_empty(), "{}", run.stderr);
    run.stdout
}

/// `plan` makes a plan with the given number of whatever is limited.
#[track_caller]
fn assert_limit(limit: usize, message: &str, plan: impl Fn(usize) -> String) {
    assert!(!findings(&plan(limit)).contains("limit-exceeded"));
    let above = findings(&plan(limit + 1));
    assert!(above.lines().any(|line| line.contains("error[limit-exceeded]") && line.contains(message)), "{above}");
}

#[test]
fn file_size() {
    assert_limit(16 << 20, "16 MiB", |bytes| sound() + &"#".repeat(bytes - sound().len()));
}

#[test]
fn nesting() {
    let nested = |depth: usize, inside: &str| "[".repeat(depth) + inside + &"]".repeat(depth);
    assert_limit(64, "64 levels", |depth| format!("{}x-a: {}", sound(), nested(depth - 1, "")));
    assert_limit(64, "64 levels", |depth| {
        format!("{}x-a: &a {}\nx-b: {}", sound(), nested(30, ""), nested(depth - 31, "*a"))
    });
    assert!(
        findings(&"[".repeat(100_000)).contains("64 levels") && findings(&"- ".repeat(100_000)).contains("64 levels")
    );
}

#[test]
fn aliases() {
    // The sound plan and the two keys come to 20 values, and each alias repeats 1,000.
    assert_limit(2_000_000, "2000000 values", |values| {
        let (aliases, rest) = ((values - 1020) / 1000, (values - 1020) % 1000);
        format!("{}x-a: &a [{}]\nx-b: [{}{}]", sound(), "1,".repeat(999), "*a,".repeat(aliases), "1,".repeat(rest))
    });
    assert_limit(63, "64 MiB", |copies| {
        format!("{}x-a: &a {}\nx-b: [{}]", sound(), "x".repeat(1 << 20), "*a,".repeat(copies - 1))
    });
}

#[test]
fn tasks_in_one_chain() {
    let task = |at: usize| format!("- {{id: {at}, subject: Do, owner: w{}, blocks: {}}}\n", at % 2, at + 1);
    let last = |at: usize| format!("- {{id: {at}, subject: Do, owner: w0}}\n");
    assert_limit(100_000, "100000 tasks", |tasks| {
        pair(&["a/**"], &["a/b/**"]) + "tasks:\n" + &(1..tasks).map(task).collect::<String>() + &last(tasks)
    });
}

#[test]
fn teammates_and_entries() {
    assert_limit(200, "200 teammates", |size| team(&(0..size).map(|at| vec![format!("p{at}/**")]).collect::<Vec<_>>()));
    assert_limit(50_000, "50000 path entries", |entries| {
        team(&[(1..entries).map(|at| format!("a/{at}.ts")).collect(), vec!["b/".into()]])
    });
    assert_limit(1024, "1024 characters", |length| pair(&[&"é".repeat(length)], &["b/**"]));
    assert_limit(10_000, "10000 alternatives", |size| pair(&[&format!("a/{{1..{size}}}.ts")], &["b/**"]));
    assert_limit(13, "10000 alternatives", |groups| pair(&[&format!("a/{}.ts", "{a,b}".repeat(groups))], &["b/**"]));
}

#[test]
fn mistakes() {
    for line in ["k: 1\n", "x-a: *.ts\n", "x-a: !!str a\n"] {
        let numbered = |at: usize| line.replacen(':', &format!("{at}:"), 1);
        assert_limit(10_000, "10000 mistakes", |mistakes| {
            sound() + &(0..mistakes).map(numbered).collect::<String>() + "x-end: 1\n"
        });
    }
}

#[test]
fn hard_globs_are_decided_or_refused_and_never_passed_in_doubt() {
    let hard = |class: &str| format!("**/*{class}{}", "?".repeat(40));
    let not = |class: &str| format!("!{}", hard(class));
    for (first, second, expected) in [
        (&[&*hard("a")][..], &[&*hard("b")][..], ""),
        (&[&hard("a")], &["src/**"], "write-overlap"),
        (&[&hard("a")], &["**", &not("a")], ""),
        (&[&hard("a")], &["**", &not("[ab]")], ""),
        (&["src/**", &not("a")], &["src/**", &not("b")], "write-overlap"),
        (&[&hard("[ab]")], &["**", &not("a")], "write-overlap"),
    ] {
        let found = findings(&pair(first, second));
        assert_eq!(found.split(['[', ']']).nth(1).unwrap_or(""), expected, "{first:?} {second:?}: {found}");
    }
}

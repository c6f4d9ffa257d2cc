//! Task lists and configs at each limit. The tests hold the refusals, and the benchmark the cost.

pub struct Limit {
    pub name: &'static str,
    pub most: usize,
    /// Part of the error above the limit.
    pub says: &'static str,
    pub file: &'static str,
    /// Makes the file with the given number of whatever is limited.
    pub text: fn(usize) -> String,
    /// A command that reads the file.
    pub arguments: &'static [&'static str],
}

const TASK: &str = "- [ ] T1 Add src/a.py\n";
const PATTERN: &str = "
id = 'R'
slug = 'own'
use_when = 'Always.'
size = { min = 2, max = 2 }
roles = [{ name = 'a', exclusive_write = ['a/'] }, { name = 'b', exclusive_write = ['b/'] }]
tasks = [{ id = 'a', subject = 'A', role = 'a', kind = 'implement' }]
";

pub const LIMITS: [Limit; 11] = [
    list("bytes of a list", 4 << 20, "4 MiB", |bytes| {
        padded(TASK, bytes)
    }),
    list("lines of a list", 100_000, "100,000 lines", |lines| {
        TASK.to_owned() + &"\n".repeat(lines - 1)
    }),
    list("tasks on one file", 1000, "1,000 tasks", |tasks| {
        parallel(tasks, |_| "src/a.py".to_owned())
    }),
    list("numbered steps", 1000, "1,000 tasks", |steps| {
        let lines = (0..steps).map(|step| format!("- [ ] 1.{step} Add a{step}.py\n"));
        lines.collect()
    }),
    list("tasks in JSON", 1000, "1,000 tasks", |tasks| {
        let tasks = (0..tasks).map(|id| format!(r#"{{"id": {id}, "title": "Add a{id}.py"}}"#));
        format!(r#"{{"tasks": [{}]}}"#, Vec::from_iter(tasks).join(","))
    }),
    list("paths of a list", 5000, "5,000 paths", |paths| {
        parallel(paths.div_ceil(10), |task| {
            format!("p{task}/{{1..{}}}.py", (paths - task * 10).min(10))
        })
    }),
    list("wildcards of a list", 1000, "1,000 folders", |globs| {
        parallel(globs.div_ceil(10), |task| {
            format!("p{task}/**/a{{1..{}}}.py", (globs - task * 10).min(10))
        })
    }),
    config("bytes of a config", 1 << 20, "1 MiB", |bytes| {
        padded("", bytes)
    }),
    config("protected paths", 50_000, "50000 paths", |paths| {
        let mut entries = "'a/{1..1000}',".repeat(paths / 1000);
        entries += &"'b',".repeat(paths % 1000);
        format!("protected = [{entries}]")
    }),
    config("pattern folders", 100, "100 folders", |folders| {
        format!("pattern_folders = [{}]", "'none',".repeat(folders))
    }),
    Limit {
        file: ".teamplan/patterns/own.toml",
        ..config("bytes of patterns", 1 << 20, "1 MiB in all", |bytes| {
            padded(PATTERN, bytes)
        })
    },
];

const fn list(
    name: &'static str,
    most: usize,
    says: &'static str,
    text: fn(usize) -> String,
) -> Limit {
    Limit {
        name,
        most,
        says,
        file: "tasks.md",
        text,
        arguments: &["import", "tasks.md"],
    }
}

const fn config(
    name: &'static str,
    most: usize,
    says: &'static str,
    text: fn(usize) -> String,
) -> Limit {
    Limit {
        file: "teamplan.toml",
        arguments: &["patterns"],
        ..list(name, most, says, text)
    }
}

/// A text with a comment or a heading that brings it to a size.
fn padded(text: &str, bytes: usize) -> String {
    format!("{text}# {}", "x".repeat(bytes - text.len() - 2))
}

fn parallel(tasks: usize, path: impl Fn(usize) -> String) -> String {
    let lines = (0..tasks).map(|task| format!("- [ ] T{task} [P] Add {}\n", path(task)));
    lines.collect()
}

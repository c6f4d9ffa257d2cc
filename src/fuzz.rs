//! What each target in `fuzz/` asserts of any input. It is here because it needs the crate's private items.

use std::io;
use std::path::{Component, Path, PathBuf};
use std::sync::{Arc, LazyLock};

use crate::author::import::lists::{self, ListOptions};
use crate::author::import::ownership_map;
use crate::base::exit_status::{masking_program, unmasked};
use crate::base::ids::TeammateId;
use crate::base::{shell, yaml};
use crate::check::ResolvedPlan;
use crate::enforce::guard::{self, Answer};
use crate::paths::{Glob, PathEntry, PathSet, SetGlob, StepBudget};
use crate::plan::config::{Config, read_toml};
use crate::plan::patterns::Catalog;
use crate::plan::runtimes::RuntimeId;
use crate::repo::agents::front_matter;
use crate::runtime::claude::hook::Event;
use crate::runtime::{self, AgentEvent, Stream};
use crate::{Fixes, Options, Project, Severity, Source, lsp};

const ROOT: &str = "/repo";

static PROJECT: LazyLock<Project> = LazyLock::new(Project::without_disk);

/// The plan that events are judged against. It has no `verify`, so no event runs a command.
static GUARDED: LazyLock<ResolvedPlan> = LazyLock::new(|| {
    let plan = "team_name: t\nteammates: [{name: api, exclusive_write: api/}, {name: ui, isolation: worktree, exclusive_write: ui/}]";
    PROJECT
        .resolve(&Arc::new(Source::new("plan", plan)), &mut Vec::new())
        .expect("the plan is sound")
});

/// Any bytes give a report that is safe to print, with a team in it exactly when it has no error.
pub fn plan(bytes: &[u8]) {
    let report = PROJECT.check(Source::new("plan", bytes));
    let mut diagnostics = report.diagnostics().iter();
    let has_error = diagnostics.any(|found| found.severity == Severity::Error);
    assert_eq!(report.checked().is_none(), has_error);

    let mut printed = report.to_string();
    if let Some(checked) = report.checked() {
        printed += &checked.sequence().to_string();
    }
    assert!(
        !printed.contains(|c: char| c.is_control() && !matches!(c, '\n' | '\t')),
        "{printed:?}"
    );
    assert!(!printed.contains("Failed to read contents"), "{printed}");
}

/// The lines are two entries, a path, and then entries to exclude. The overlap search has to agree with the matcher.
pub fn paths(bytes: &[u8]) {
    let text = String::from_utf8_lossy(bytes);
    let [a, b, sample, excluded @ ..] = &text.lines().collect::<Vec<_>>()[..] else {
        return;
    };
    let a = path_set(&[a]);
    let b = path_set(&[b]);
    let excluded = path_set(excluded);

    let Ok(intersections) = a.intersections(&b, &[&excluded], &StepBudget::default()) else {
        return;
    };
    if let Some(found) = intersections.first() {
        assert!(is_shared(&found.path, &a, &b, &excluded), "{found:?}");
        return;
    }

    for path in guessed_paths(&a, &b, sample) {
        assert!(!is_shared(&path, &a, &b, &excluded), "{path:?}");
    }
}

/// The first few globs of each entry that parses.
fn path_set(entries: &[&str]) -> PathSet {
    let entries = entries
        .iter()
        .filter_map(|text| PathEntry::parse(text).ok());
    let globs = entries.flat_map(|entry| entry.globs.into_iter().take(4));
    globs.map(|glob| SetGlob { glob, entry: 0 }).collect()
}

fn is_shared(path: &str, a: &PathSet, b: &PathSet, excluded: &PathSet) -> bool {
    let is_valid =
        !path.contains('\0') && path.split('/').all(|name| !matches!(name, "" | "." | ".."));
    is_valid && a.contains(path) && b.contains(path) && !excluded.contains(path)
}

/// The sample, and each glob with its wildcards filled from the sample or from a glob's literal text.
fn guessed_paths(a: &PathSet, b: &PathSet, sample: &str) -> Vec<String> {
    let members = a.members().iter().chain(b.members());
    let globs: Vec<&Glob> = members.map(|member| &*member.glob).collect();

    let mut fillers = vec![sample, "", "x"];
    fillers.extend(globs.iter().flat_map(|glob| [glob.prefix(), glob.suffix()]));

    let mut paths = Vec::new();
    for glob in globs {
        let template = glob.text().replace("**", "*");
        for filler in &fillers {
            paths.push(template.replace('*', filler).replace('?', "x"));
        }
    }

    paths.retain(|path| path.len() < 200);
    paths.push(sample.to_owned());
    paths
}

/// No event lets `api` write in the repository outside its folder and its journal.
pub fn event(bytes: &[u8]) {
    let Ok(event) = Event::parse(bytes) else {
        return;
    };
    let Ok(Some(request)) = event.request() else {
        return;
    };
    guard::judge(&GUARDED, &request, None).ok();

    let fields: serde_json::Value = serde_json::from_slice(bytes).expect("an event is JSON");
    let is_write = fields["hook_event_name"] == "PreToolUse" && fields["tool_name"] == "Write";
    let as_api = guard::judge(&GUARDED, &request, Some(TeammateId::from(0).into()));
    if !is_write || !matches!(as_api, Ok(Answer::Silent)) {
        return;
    }

    let file = fields["tool_input"]["file_path"]
        .as_str()
        .expect("a write without a path is an error");
    let folder = fields["cwd"].as_str().unwrap_or("");
    let written = without_parent_steps(&Path::new(ROOT).join(folder).join(file));
    let Ok(inside) = written.strip_prefix(ROOT) else {
        return;
    };

    // A path in `.claude/worktrees/NAME` counts as the same path in the repository.
    let worktree_depth = if inside.starts_with(".claude/worktrees") {
        3
    } else {
        0
    };
    let inside: PathBuf = inside.components().skip(worktree_depth).collect();
    assert!(
        inside.starts_with("api") || inside == Path::new(".agents/api.md"),
        "{written:?}"
    );
}

/// The path with each `..` resolved.
fn without_parent_steps(path: &Path) -> PathBuf {
    let mut resolved = PathBuf::new();
    for component in path.components() {
        match component {
            Component::ParentDir => _ = resolved.pop(),
            other => resolved.push(other),
        }
    }
    resolved
}

/// Fixes leave YAML that can be read and nothing more to fix, and safe ones leave a sound plan's calls as they were.
pub fn fix(bytes: &[u8]) {
    for fixes in [Fixes::Safe, Fixes::All] {
        let Some(fixed) = PROJECT.fix(Source::new("plan", bytes), fixes) else {
            continue;
        };

        let text = String::from_utf8_lossy(&fixed);
        assert!(
            yaml::parse(&Source::new("plan", &fixed), &mut Vec::new()).is_some(),
            "{text}"
        );
        assert!(
            PROJECT.fix(Source::new("plan", &fixed), fixes).is_none(),
            "{text}"
        );

        if let Some(before) = calls(bytes).filter(|_| fixes == Fixes::Safe) {
            assert_eq!(calls(&fixed), Some(before));
        }
    }
}

/// The spawn sequence of a plan that has no errors.
fn calls(bytes: &[u8]) -> Option<String> {
    let report = PROJECT.check(Source::new("plan", bytes));
    Some(report.checked()?.sequence().to_string())
}

/// Form feeds part the bytes into the files of a task list. It is refused, or gives a plan that passes `check`.
pub fn list(bytes: &[u8]) {
    let files = bytes.split(|&byte| byte == 0x0c);
    let sources: Vec<Source> = files.map(|text| Source::new("list", text)).collect();
    let Ok(Some(list)) = lists::in_sources(&sources) else {
        return;
    };

    let options = ListOptions {
        all: false,
        most_teammates: None,
        find_files: None,
    };
    let Ok(mut plan) = list.into_plan(&PROJECT, &options) else {
        return;
    };

    plan.draft.name = "list".to_owned();
    let text = plan.draft.render();
    let report = PROJECT.check(Source::new("plan", text.as_str()));
    let mut diagnostics = report.diagnostics().iter();
    let is_too_costly = diagnostics.any(|found| found.rule == "limit-exceeded");
    assert!(
        report.checked().is_some() || is_too_costly,
        "{text}\n{report}"
    );
}

/// Any shell command can be read, and the command that is offered for one that cannot fail can.
pub fn command(bytes: &[u8]) {
    let text = String::from_utf8_lossy(bytes);
    shell::with_escaped_hashes(&text);
    shell::invocations(&text);

    if let Some(mended) = masking_program(&text).and_then(|_| unmasked(&text)) {
        assert_eq!(masking_program(&mended), None, "{mended}");
    }
}

/// Any bytes are read or refused as a config, a pattern, an agent file, an ownership map and an editor's messages.
pub fn inputs(bytes: &[u8]) {
    let source = Source::new("file", bytes);
    let _ = read_toml::<Config>(&source);
    let _ = Catalog::new(std::slice::from_ref(&source));
    let _ = front_matter::read(source.text());
    let _ = ownership_map::read(&source).map(|draft| draft.render());

    let options = Options {
        no_repo: true,
        ..Options::default()
    };
    let _ = lsp::serve(bytes, io::sink(), &options);
}

/// Any output of any agent program gives the same events however it is cut, and each action is one short line.
pub fn streams(bytes: &[u8]) {
    for id in RuntimeId::all() {
        let events = events_of(id, bytes, bytes.len().max(1));
        assert_eq!(events, events_of(id, bytes, 3));

        for event in events {
            if let AgentEvent::Action { tool, target } = event {
                let line = tool + &target;
                assert!(!line.contains('\n') && line.chars().count() < 500, "{line}");
            }
        }
    }
}

/// The bytes are the standard error, and then the standard output.
fn events_of(id: RuntimeId, bytes: &[u8], piece_length: usize) -> Vec<AgentEvent> {
    let mut stream = Stream::new(runtime::adapter(id));
    let mut events = Vec::new();
    for piece in bytes.chunks(piece_length) {
        events.extend(stream.feed_errors(piece));
    }
    for piece in bytes.chunks(piece_length) {
        events.extend(stream.feed(piece));
    }

    events.extend(stream.finish());
    events
}

#[cfg(test)]
mod tests {
    use std::fs;

    use super::*;

    /// `fuzz/seeds` holds starting points, and each input that once found a fault.
    #[test]
    fn every_seed_passes() {
        let seeds = Path::new(env!("CARGO_MANIFEST_DIR")).join("fuzz/seeds");
        for (name, target) in [
            ("plan", plan as fn(&[u8])),
            ("paths", paths),
            ("event", event),
            ("fix", fix),
            ("list", list),
            ("command", command),
            ("inputs", inputs),
            ("streams", streams),
        ] {
            for seed in fs::read_dir(seeds.join(name)).unwrap() {
                target(&fs::read(seed.unwrap().path()).unwrap());
            }
        }
    }
}

//! The library's public items. This file stops compiling when one disappears or changes its type.

use std::fmt::{Debug, Display};
use std::panic::{RefUnwindSafe, UnwindSafe};
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use serde::Serialize;
use serde::de::DeserializeOwned;
use teamplan::{
    Checked, Diagnostic, Error, Fixes, Options, Place, Project, Related, Report, Sequence,
    Severity, Source,
};

/// Compiles only if a type has all of the traits.
macro_rules! implements {
    ($type:ty: $($traits:tt)+) => {
        const _: () = {
            const fn check<T: $($traits)+>() {}
            check::<$type>();
        };
    };
}

/// Compiles only if a struct has public fields of exactly these types.
macro_rules! has_fields {
    ($type:ty { $($field:ident: $field_type:ty),+ $(,)? }) => {
        $(const _: fn($type) -> $field_type = |value| value.$field;)+
    };
}

implements!(Checked: Debug);
implements!(Diagnostic: Clone + Debug + Serialize);
implements!(Error: Debug + Display + std::error::Error);
implements!(Fixes: Copy + Debug + Eq);
implements!(Options: Clone + Debug + Default);
implements!(Place: Clone + Debug + Display + Serialize);
implements!(Project: Clone + Debug);
implements!(Related: Clone + Debug + Serialize);
implements!(Report: Debug + Display);
implements!(Sequence: Debug + Display + Serialize);
implements!(Severity: Copy + Debug + Display + Ord + Serialize + DeserializeOwned);
implements!(Source: Clone + Debug);

// A private field can take these away. A tuple has one only if each of its members does.
implements!((Checked, Diagnostic, Error, Fixes, Options, Place): Send + Sync + Unpin + UnwindSafe + RefUnwindSafe);
implements!((Project, Related, Report, Sequence, Severity, Source): Send + Sync + Unpin + UnwindSafe + RefUnwindSafe);

has_fields!(Options {
    client: Option<String>,
    root: Option<PathBuf>,
    no_repo: bool,
    config: Option<PathBuf>,
});
has_fields!(Diagnostic {
    rule: &'static str,
    severity: Severity,
    message: String,
    help: Option<String>,
    place: Place,
    related: Vec<Related>,
    teammates: Vec<String>,
    witness: Option<String>,
    tasks: Vec<String>,
});
has_fields!(Place {
    file: String,
    line: usize,
    column: usize,
});
has_fields!(Related {
    place: Place,
    label: String,
});

const _: fn() -> ExitCode = teamplan::main;
const _: fn(&Project, Source) -> Report = Project::check;
const _: fn(&Project, Source, Fixes) -> Option<Vec<u8>> = Project::fix;
const _: fn(&Report) -> &[Diagnostic] = Report::diagnostics;
const _: fn(&Report) -> Option<&Checked> = Report::checked;
const _: fn(&Checked) -> bool = Checked::needs_confirmation;
const _: fn(&Checked) -> Sequence = Checked::sequence;

// These pass their arguments on with only the released bounds, so that a narrower parameter fails.
fn open(folder: impl AsRef<Path>, options: &Options) -> Result<Project, Error> {
    Project::open(folder, options)
}

fn read(path: impl AsRef<Path>) -> Result<Source, Error> {
    Source::read(path)
}

fn source(name: impl Into<String>, bytes: impl AsRef<[u8]>) -> Source {
    Source::new(name, bytes)
}

// Neither enum is `non_exhaustive`, so a new variant would break a caller's `match`, as it does these.
const _: fn(Severity) = |(Severity::Note | Severity::Warning | Severity::Error)| ();
const _: fn(Fixes) = |(Fixes::Safe | Fixes::All)| ();

#[test]
fn a_program_written_for_the_release_works() {
    let mut options = Options::default();
    options.no_repo = true;
    let project = open(".", &options).unwrap();

    let report = project.check(source("a.team.yaml", "{team_name: a, pattern: A}"));
    let checked = report.checked().unwrap();
    assert!(!checked.needs_confirmation());
    assert_eq!(
        serde_json::to_value(checked.sequence()).unwrap()["team"],
        "a"
    );

    assert!(read("missing.team.yaml").is_err());
    assert!(Severity::Note < Severity::Warning && Severity::Warning < Severity::Error);
}

//! The agent programs that can do a task, from the rows of `profiles/runtimes.toml`.

use std::path::PathBuf;
use std::str::FromStr;
use std::sync::LazyLock;
use std::{env, fmt};

use serde::{Deserialize, Serialize, Serializer};

use super::enums::Effort;
use super::profile::Version;
use super::target::Capability;
use crate::base::error::{Error, Result};
use crate::base::text::{backticked, backticked_list, nearest, same_name};

/// A plan that names no runtime is checked without reading the table.
static TABLE: LazyLock<Table> = LazyLock::new(|| {
    toml::from_str(include_str!("profiles/runtimes.toml")).expect("a test reads every row")
});

#[derive(Deserialize)]
struct Table {
    runtimes: Vec<RuntimeInfo>,
}

/// One row of the table.
#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct RuntimeInfo {
    /// What a plan calls it.
    pub name: String,
    /// What a message calls it.
    pub title: String,
    /// What it is called on `PATH`.
    pub program: String,
    /// The environment variable that names the program instead.
    pub variable: String,
    /// The command that installs it.
    pub install: String,
    /// What to tell a user who is not logged in.
    pub login: String,
    /// Where it keeps its state, from the home folder.
    pub state_folders: Vec<String>,
    pub oldest: Version,
    /// The versions that the tests run.
    pub tried: Vec<Version>,
    pub(super) honours: Vec<Capability>,
    pub(super) efforts: Option<Vec<Effort>>,
    pub reports_dollars: bool,
    pub model_prefix: Option<String>,
}

/// A runtime, by its position in the table. The default is the first, Claude Code.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Deserialize)]
#[serde(try_from = "String")]
pub struct RuntimeId(usize);

impl RuntimeId {
    pub fn all() -> impl Iterator<Item = Self> + Clone {
        (0..TABLE.runtimes.len()).map(Self)
    }

    /// By name, in any letter case.
    pub fn find(name: &str) -> Option<Self> {
        Self::all().find(|runtime| same_name(runtime.name(), name))
    }

    /// The name that an unknown one was probably meant to be. `gemini-cli` is taken for `gemini`.
    pub fn nearest(typed: &str) -> Option<&'static str> {
        match Self::all().find(|runtime| same_name(&runtime.info().title, typed)) {
            Some(runtime) => Some(runtime.name()),
            None => nearest(typed, Self::all().map(Self::name)),
        }
    }

    /// The names, for a message.
    pub fn choices() -> String {
        backticked_list(Self::all().map(Self::name), "or")
    }

    pub fn is_default(self) -> bool {
        self == Self::default()
    }

    pub fn info(self) -> &'static RuntimeInfo {
        &TABLE.runtimes[self.0]
    }

    pub fn name(self) -> &'static str {
        &self.info().name
    }

    /// The program that its variable names, or else the name to look for on `PATH`.
    pub fn program(self) -> PathBuf {
        let given = env::var_os(&self.info().variable).filter(|value| !value.is_empty());
        given.map_or_else(|| PathBuf::from(&self.info().program), PathBuf::from)
    }
}

impl FromStr for RuntimeId {
    type Err = Error;

    fn from_str(name: &str) -> Result<Self> {
        if let Some(runtime) = Self::find(name) {
            return Ok(runtime);
        }

        let help = match Self::nearest(name) {
            Some(meant) => format!("did you mean `{meant}`?"),
            None => format!("write {}", Self::choices()),
        };
        let name = backticked(name);
        Err(Error::new(format!("there is no runtime {name}; {help}")))
    }
}

impl TryFrom<String> for RuntimeId {
    type Error = Error;

    fn try_from(name: String) -> Result<Self> {
        name.parse()
    }
}

impl fmt::Display for RuntimeId {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(self.name())
    }
}

impl Serialize for RuntimeId {
    fn serialize<S: Serializer>(&self, serializer: S) -> std::result::Result<S::Ok, S::Error> {
        serializer.serialize_str(self.name())
    }
}

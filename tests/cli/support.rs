//! A scratch repository to run teamplan in.

use std::ffi::OsStr;
use std::fs;
use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use serde_json::Value;
use tempfile::TempDir;

pub const BINARY: &str = env!("CARGO_BIN_EXE_teamplan");

/// A file or folder of this project.
pub fn project_path(path: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join(path)
}

/// A folder with a home of its own, so that no setting of whoever runs the tests reaches it.
pub struct Scratch {
    _folder: TempDir,
    pub root: PathBuf,
    pub home: PathBuf,
}

#[derive(Debug, PartialEq)]
pub struct Run {
    pub code: i32,
    pub stdout: String,
    pub stderr: String,
}

impl Scratch {
    /// A folder that is in no git repository.
    pub fn new() -> Self {
        let folder = TempDir::new().unwrap();
        let [root, home] =
            ["work", "home"].map(|name| folder.path().canonicalize().unwrap().join(name));
        fs::create_dir(&root).unwrap();
        fs::create_dir(&home).unwrap();
        fs::write(
            home.join(".gitconfig"),
            "[user]\nname = test\nemail = test@example.com\n",
        )
        .unwrap();
        Self {
            _folder: folder,
            root,
            home,
        }
    }

    /// A git repository whose one commit holds the given files.
    pub fn repo(files: &[(&str, &str)]) -> Self {
        let scratch = Self::new();
        scratch.git(&["init", "-q", "-b", "main"]);
        files
            .iter()
            .for_each(|(path, text)| scratch.write(path, text));
        scratch.commit();
        scratch
    }

    pub fn write(&self, path: impl AsRef<Path>, bytes: impl AsRef<[u8]>) {
        let file = self.root.join(path);
        fs::create_dir_all(file.parent().unwrap()).unwrap();
        fs::write(file, bytes).unwrap();
    }

    pub fn read(&self, path: &str) -> String {
        fs::read_to_string(self.root.join(path)).unwrap()
    }

    /// A program that starts at the root, with only `PATH` of the caller's environment.
    pub fn command(&self, program: impl AsRef<OsStr>) -> Command {
        let mut command = Command::new(program);
        command
            .current_dir(&self.root)
            .env_clear()
            .envs(std::env::var_os("PATH").map(|path| ("PATH", path)));
        command
            .env("HOME", &self.home)
            .env("GIT_CONFIG_NOSYSTEM", "1");
        command
    }

    pub fn git(&self, arguments: &[&str]) -> String {
        Run::of(self.command("git").args(arguments), "").success()
    }

    /// Commits everything.
    pub fn commit(&self) {
        self.git(&["add", "-A"]);
        self.git(&["commit", "-q", "--allow-empty", "-m", "change"]);
    }

    pub fn run(&self, arguments: &[&str]) -> Run {
        self.pipe(arguments, "")
    }

    /// Runs teamplan with something on standard input.
    pub fn pipe(&self, arguments: &[&str], input: impl AsRef<[u8]>) -> Run {
        Run::of(self.command(BINARY).args(arguments), input)
    }
}

impl Run {
    pub fn of(command: &mut Command, input: impl AsRef<[u8]>) -> Self {
        let mut child = command
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .stderr(Stdio::piped())
            .spawn()
            .unwrap();
        let (mut stdin, input) = (child.stdin.take().unwrap(), input.as_ref());
        let output = std::thread::scope(|scope| {
            // A program may end without reading its input.
            scope.spawn(move || stdin.write_all(input).ok());
            child.wait_with_output().unwrap()
        });
        let text = |bytes: &[u8]| String::from_utf8_lossy(bytes).into_owned();
        Self {
            code: output.status.code().unwrap_or(-1),
            stdout: text(&output.stdout),
            stderr: text(&output.stderr),
        }
    }

    /// The standard output of a run that must have succeeded.
    #[track_caller]
    pub fn success(self) -> String {
        assert_eq!(self.code, 0, "{}{}", self.stdout, self.stderr);
        self.stdout
    }

    /// The standard error of a run that must have ended with `code` and no result.
    #[track_caller]
    pub fn failure(self, code: i32) -> String {
        assert_eq!(
            (self.code, self.stdout.as_str()),
            (code, ""),
            "{}",
            self.stderr
        );
        self.stderr
    }

    #[track_caller]
    pub fn json(&self) -> Value {
        serde_json::from_str(&self.stdout).unwrap_or_else(|error| panic!("{error}: {self:?}"))
    }
}

/// Fails unless a value fits `schemas/NAME.schema.json`.
#[track_caller]
pub fn assert_fits_schema(name: &str, value: &Value) {
    assert_eq!(schema_faults(name, value), [""; 0], "{value}");
}

pub fn schema_faults(name: &str, value: &Value) -> Vec<String> {
    let schema = fs::read_to_string(project_path(&format!("schemas/{name}.schema.json"))).unwrap();
    let validator = jsonschema::draft7::new(&serde_json::from_str(&schema).unwrap()).unwrap();
    validator
        .iter_errors(value)
        .map(|fault| fault.to_string())
        .collect()
}

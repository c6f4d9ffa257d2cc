//! A scratch repository to run teamplan in.

use std::collections::BTreeMap;
use std::ffi::OsStr;
use std::fs;
use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::sync::{Arc, LazyLock, Mutex};

use jsonschema::Validator;
use serde_json::Value;
use tempfile::TempDir;

pub const BINARY: &str = env!("CARGO_BIN_EXE_teamplan");

/// Without its upkeep and its waits for the disk, git is done sooner and leaves no process behind.
const GIT_CONFIG: &str = "\
[user]
name = test
email = test@example.com
[core]
fsync = none
[maintenance]
auto = false
";

/// Where scratch folders are made. teamplan looks upward for a checkout and for ignore files, so this has neither above it.
static TEMPORARY_FOLDER: LazyLock<PathBuf> = LazyLock::new(|| {
    let usual = ["/tmp", "/var/tmp", "/dev/shm"].map(PathBuf::from);
    std::iter::once(std::env::temp_dir())
        .chain(usual)
        .filter_map(|folder| folder.canonicalize().ok())
        .find(|folder| !folder.ancestors().any(has_git_files))
        .expect("set TMPDIR to a folder with no `.git` or `.gitignore` above it")
});

fn has_git_files(folder: &Path) -> bool {
    folder.join(".git").exists() || folder.join(".gitignore").exists()
}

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
        let folder = TempDir::new_in(&*TEMPORARY_FOLDER).unwrap();
        let root = folder.path().join("work");
        let home = folder.path().join("home");

        fs::create_dir(&root).unwrap();
        fs::create_dir(&home).unwrap();
        fs::write(home.join(".gitconfig"), GIT_CONFIG).unwrap();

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
        for (path, text) in files {
            scratch.write(path, text);
        }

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

        let mut stdin = child.stdin.take().unwrap();
        let input = input.as_ref();
        let output = std::thread::scope(|scope| {
            // A program may end without reading its input.
            scope.spawn(move || stdin.write_all(input).ok());
            child.wait_with_output().unwrap()
        });

        Self {
            code: output.status.code().unwrap_or(-1),
            stdout: String::from_utf8_lossy(&output.stdout).into_owned(),
            stderr: String::from_utf8_lossy(&output.stderr).into_owned(),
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
    validator(name)
        .iter_errors(value)
        .map(|fault| fault.to_string())
        .collect()
}

/// Compiling a schema costs far more than using it, so each is compiled once.
fn validator(name: &str) -> Arc<Validator> {
    static COMPILED: Mutex<BTreeMap<String, Arc<Validator>>> = Mutex::new(BTreeMap::new());

    if let Some(validator) = COMPILED.lock().unwrap().get(name) {
        return Arc::clone(validator);
    }

    let text = fs::read_to_string(project_path(&format!("schemas/{name}.schema.json"))).unwrap();
    let schema = serde_json::from_str(&text).unwrap();
    let validator = Arc::new(jsonschema::draft7::new(&schema).unwrap());

    COMPILED
        .lock()
        .unwrap()
        .insert(name.to_owned(), Arc::clone(&validator));
    validator
}

/// A text as a UTF-16 file with a byte order mark holds it. `order` is `u16::to_le_bytes` or `u16::to_be_bytes`.
pub fn utf16(text: &str, order: fn(u16) -> [u8; 2]) -> Vec<u8> {
    format!("\u{feff}{text}")
        .encode_utf16()
        .flat_map(order)
        .collect()
}

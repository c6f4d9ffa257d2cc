//! Throwaway git repositories for the rows to work in.

use std::cell::OnceCell;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use tempfile::TempDir;

use crate::plans::TEAMMATES;
use crate::process::output;

pub struct Scratch {
    root: TempDir,
    large: OnceCell<PathBuf>,
}

impl Scratch {
    pub fn new() -> Self {
        Self {
            root: TempDir::with_prefix("teamplan-bench-").unwrap(),
            large: OnceCell::new(),
        }
    }

    /// A new, empty folder.
    pub fn folder(&self) -> PathBuf {
        let folder = TempDir::new_in(&self.root).unwrap().keep();
        folder.canonicalize().unwrap()
    }

    /// A new repository with no files.
    pub fn repository(&self) -> PathBuf {
        let repository = self.folder();
        git(&repository, &["init"]);
        repository
    }

    /// One repository for all rows, with 100,000 committed files in the folders that the generated plans own.
    pub fn large_repository(&self) -> &Path {
        self.large.get_or_init(|| {
            let repository = self.repository();
            for module in 0..1000 {
                let folder = repository.join(format!(
                    "src/{}/module{module}",
                    TEAMMATES[module % TEAMMATES.len()]
                ));
                fs::create_dir_all(&folder).unwrap();
                for file in 0..100 {
                    fs::write(folder.join(format!("file{file}.ts")), "").unwrap();
                }
            }
            git(&repository, &["add", "."]);
            git(
                &repository,
                &["commit", "--quiet", "--message", "Add files"],
            );
            repository
        })
    }
}

pub fn write(folder: &Path, name: &str, text: &str) -> PathBuf {
    let file = folder.join(name);
    fs::create_dir_all(file.parent().unwrap()).unwrap();
    fs::write(&file, text).unwrap();
    file
}

/// Runs git without the user's configuration, which may sign commits or run hooks.
pub fn git(repository: &Path, arguments: &[&str]) {
    output(
        Command::new("git")
            .args([
                "-c",
                "user.name=Bench",
                "-c",
                "user.email=bench@example.com",
            ])
            .args(arguments)
            .envs([
                ("GIT_CONFIG_GLOBAL", "/dev/null"),
                ("GIT_CONFIG_NOSYSTEM", "1"),
            ])
            .current_dir(repository),
        0,
    );
}

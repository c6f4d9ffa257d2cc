//! Gives a worktree a Python environment of its own on top of the user's active one, so that `setup` installs nothing there.
//!
//! It sees the packages of the user's, but not the editable ones, which would be the checkout's code.

use std::ffi::OsString;
use std::io::Read;
use std::path::{Path, PathBuf};
use std::{env, fs};

use crate::base::error::{Error, Result};
use crate::os::{files, platform};

/// In bytes. What a package installs as a command is a few lines long.
const LONGEST_SCRIPT: u64 = 4096;

pub struct Overlay {
    active: PathBuf,
    folder: PathBuf,
}

/// Where the overlay of a worktree lies.
pub fn folder_for(worktree: &Path) -> PathBuf {
    worktree.with_added_extension("python")
}

impl Overlay {
    /// `None` unless an environment outside the checkout is active. `setup` has to make the twin of one inside it.
    pub fn of(checkout: &Path, worktree: &Path) -> Option<Self> {
        let active = ["VIRTUAL_ENV", "CONDA_PREFIX"]
            .iter()
            .find_map(|name| env::var_os(name).filter(|value| !value.is_empty()));
        let active = active
            .map(PathBuf::from)
            .filter(|active| active.is_dir() && !active.starts_with(checkout))?;

        let is_python = active.join("pyvenv.cfg").exists() || active.join("bin/python").exists();
        is_python.then(|| Self {
            active,
            folder: folder_for(worktree),
        })
    }

    /// The variables that make it the active one. `path` is the `PATH` so far.
    pub fn variables(&self, path: &OsString) -> Vec<(String, OsString)> {
        let folders = [self.folder.join("bin")]
            .into_iter()
            .chain(env::split_paths(path));
        let path = env::join_paths(folders)
            .ok()
            .map(|path| ("PATH".to_owned(), path));
        path.into_iter()
            .chain([("VIRTUAL_ENV".to_owned(), self.folder.clone().into())])
            .collect()
    }

    pub fn exists(&self) -> bool {
        self.folder.join("pyvenv.cfg").exists()
    }

    pub fn make(&self) -> Result<()> {
        files::remove_all(&self.folder)?;
        let bin = self.folder.join("bin");
        files::make_folder(&bin)?;

        for program in files::paths_in(&self.active.join("bin")) {
            self.add_program(&program, &bin.join(program.file_name().unwrap_or_default()))?;
        }
        for version in files::paths_in(&self.active.join("lib")) {
            let packages = version.join("site-packages");
            if packages.is_dir()
                && let Ok(inside) = packages.strip_prefix(&self.active)
            {
                let pointer = self.folder.join(inside).join("zz_active.pth");
                files::save(&pointer, &format!("{}\n", packages.display()))?;
            }
        }

        // This file comes last, since it says that the rest is there.
        let settings = fs::read_to_string(self.active.join("pyvenv.cfg"));
        let settings =
            settings.unwrap_or_else(|_| format!("home = {}\n", self.active.join("bin").display()));
        files::save(&self.folder.join("pyvenv.cfg"), &settings)
    }

    /// A script names the interpreter that runs it. Its copy finds this one on the `PATH`, since a path could hold a space.
    fn add_program(&self, program: &Path, target: &Path) -> Result<()> {
        let active = self.active.join("bin/python").display().to_string();
        let version = program
            .to_str()
            .and_then(|program| program.strip_prefix(&active));
        if version.is_some_and(|version| version.chars().all(|it| it.is_ascii_digit() || it == '.'))
        {
            return platform::link(&files::real_path(program)?, target)
                .map_err(|cause| Error::file("write", target, cause));
        }

        let mut text = String::new();
        let length = fs::File::open(program)
            .and_then(|file| file.take(LONGEST_SCRIPT).read_to_string(&mut text));
        if length.is_ok_and(|length| (length as u64) < LONGEST_SCRIPT)
            && text.starts_with("#!")
            && text.contains(&active)
        {
            let text = text.replace(&format!("#!{active}"), "#!/usr/bin/env python");
            files::save(target, &text.replace(&active, "python"))?;
            files::make_executable(target)?;
        }
        Ok(())
    }
}

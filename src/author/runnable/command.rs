//! A command for a plan, and the paths that it is given.

use std::collections::BTreeSet;

use super::push_new;
use super::toolchain::Package;
use crate::base::escape::quote;
use crate::paths::{child, split_last};

/// A command, and the folder in which it runs.
#[derive(Clone, PartialEq)]
pub struct Command {
    pub folder: String,
    /// What has to run before it in the same shell.
    activate: Option<&'static str>,
    pub text: String,
}

/// A file that a command is given, from the root.
#[derive(Clone)]
pub struct Target {
    pub path: String,
    /// Whether the work may rightly delete or rename it.
    pub may_go: bool,
    /// Whether that holds for every source in its folder.
    pub folder_may_go: bool,
}

impl Command {
    pub fn new(folder: &str, text: impl Into<String>) -> Self {
        Self {
            folder: folder.to_owned(),
            activate: None,
            text: text.into(),
        }
    }

    /// A command that runs in the environment which `setup` made for a package.
    pub fn of(package: &Package, folder: &str, text: impl Into<String>) -> Self {
        Self {
            activate: package
                .manager
                .activate
                .as_deref()
                .filter(|_| folder == package.top()),
            ..Self::new(folder, text)
        }
    }

    /// Fills in `{files}` or `{folders}`. `None` if the command needs paths and there are none, or one that a shell or
    /// a test runner would take for a pattern or an option.
    pub fn given(mut self, targets: &[Target]) -> Option<Self> {
        if !self.text.contains("{f") {
            return Some(self);
        }

        let inside = child(&self.folder, "");
        let (mut kept, mut doubtful, mut folders) = (Vec::new(), Vec::new(), BTreeSet::new());
        for target in targets {
            let path = target
                .path
                .strip_prefix(&inside)
                .filter(|path| is_plain(path))?;
            if target.may_go {
                &mut doubtful
            } else {
                &mut kept
            }
            .push(path);
            folders.insert(folder_argument(path, target.folder_may_go));
        }

        // These programs pass over a file that is missing.
        let is_tolerant = self.text.starts_with("ls ") || self.text.contains("compileall");
        let files = if is_tolerant || doubtful.is_empty() {
            [kept, doubtful].concat().join(" ")
        } else {
            format!(
                "{} $(ls {} 2>/dev/null)",
                kept.join(" "),
                doubtful.join(" ")
            )
        };

        let folders = Vec::from_iter(folders).join(" ");
        self.text = self
            .text
            .replace("{files}", files.trim_start())
            .replace("{folders}", &folders);
        (!targets.is_empty()).then_some(self)
    }

    /// One line of shell that runs them all from the root, each once. `None` if there are none.
    pub fn join(commands: &[Self]) -> Option<String> {
        let mut distinct = Vec::new();
        for command in commands {
            push_new(&mut distinct, command);
        }

        let lines = distinct
            .chunk_by(|a, b| a.folder == b.folder)
            .map(|together| {
                let activate = together.iter().find_map(|it| it.activate);
                let texts = activate
                    .into_iter()
                    .chain(together.iter().map(|it| it.text.as_str()));
                let line = Vec::from_iter(texts).join(" && ");
                match together[0].folder.as_str() {
                    "" => line,
                    folder if folder.starts_with('-') => {
                        format!("(cd ./{} && {line})", quote(folder))
                    }
                    folder => format!("(cd {} && {line})", quote(folder)),
                }
            });
        (!commands.is_empty()).then(|| Vec::from_iter(lines).join(" && "))
    }
}

fn is_plain(path: &str) -> bool {
    !path.starts_with('-')
        && path
            .chars()
            .all(|c| c.is_alphanumeric() || "/._-@".contains(c))
}

/// The folder of a source file. One that may go is named only while it has such sources.
fn folder_argument(file: &str, may_go: bool) -> String {
    let folder = split_last(file).0;
    match file.rsplit_once('.') {
        _ if folder.is_empty() => ".".to_owned(),
        Some((_, ending)) if may_go => {
            format!("$(ls {folder}/*.{ending} >/dev/null 2>&1 && echo ./{folder})")
        }
        _ => format!("./{folder}"),
    }
}

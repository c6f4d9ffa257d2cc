//! Decides whether an entry such as `src/api` names a file or a folder.

use super::{Glob, automaton};

/// Names that are files wherever they appear, though no usual extension says so.
const KNOWN_FILES: &str = "AUTHORS BUILD CHANGELOG CHANGES CNAME CODEOWNERS CONTRIBUTING CONTRIBUTORS COPYING COPYRIGHT \
    HISTORY INSTALL Kbuild Kconfig LICENCE LICENSE MAINTAINERS MANIFEST NEWS NOTICE OWNERS README SECURITY THANKS TODO \
    VERSION WORKSPACE .editorconfig .env .env.example .flake8 .gitattributes .gitkeep .gitmodules .htaccess .mailmap \
    .rspec .clang-format .clang-tidy .tool-versions go.mod go.sum";
/// The files of tools, in any letter case. They may have a prefix, as in `api.Dockerfile`.
const TOOL_FILES: &str = "brewfile caddyfile containerfile dockerfile gemfile jenkinsfile justfile makefile pipfile \
    podfile procfile rakefile vagrantfile";
/// A name that starts with a dot and ends in one of these is a file.
const DOT_FILE_ENDINGS: [&str; 4] = ["file", "ignore", "rc", "-version"];

/// What an entry's last segment is taken to be.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Reading {
    /// The glob as written, and nothing below it.
    File,
    /// Taken for a file, though a folder could well have that name.
    GuessedFile,
    /// A folder that exists.
    Folder,
    /// A file, and everything below it.
    FileOrFolder,
}

/// What a plan's entries say about each other.
#[derive(Debug, Default)]
pub struct Folders<'a> {
    sorted_globs: Vec<&'a str>,
}

impl<'a> Folders<'a> {
    pub fn new(globs: impl Iterator<Item = &'a Glob>) -> Self {
        let mut sorted_globs: Vec<&str> = globs.map(Glob::text).collect();
        sorted_globs.sort_unstable();
        Self { sorted_globs }
    }

    /// How to read a glob. `is_folder` answers for a path that exists, and gives `None` otherwise.
    pub fn read(&self, glob: &Glob, is_folder: impl FnOnce(&str) -> Option<bool>) -> Reading {
        let Some(name) = glob.plain_name() else {
            return Reading::File;
        };

        if glob.is_literal()
            && let Some(is_folder) = is_folder(glob.text())
        {
            return if is_folder {
                Reading::Folder
            } else {
                Reading::File
            };
        }

        let has_dot = name[automaton::route_length(name)..].contains('.');
        let looks_like_file = has_dot || name.starts_with(char::is_uppercase);
        if !looks_like_file || self.has_entry_under(glob) {
            Reading::FileOrFolder
        } else if could_be_folder(name) {
            Reading::GuessedFile
        } else {
            Reading::File
        }
    }

    /// Whether another entry of the plan lies below this one, which makes it a folder.
    pub fn has_entry_under(&self, glob: &Glob) -> bool {
        let inside = format!("{}/", glob.text());
        let next = self.sorted_globs.partition_point(|other| **other < *inside);
        self.sorted_globs
            .get(next)
            .is_some_and(|other| other.starts_with(&inside))
    }
}

/// Whether a name is a file's without a usual extension to say so: `Dockerfile`, `LICENSE`, `.npmrc`.
pub fn is_known_file(name: &str) -> bool {
    // `LICENSE-MIT` is known by its stem.
    let stem = name.split(['-', '_']).next().unwrap_or(name);
    let is_listed = KNOWN_FILES
        .split(' ')
        .any(|known| known == name || known == stem);

    let is_dot_file =
        name.starts_with('.') && DOT_FILE_ENDINGS.iter().any(|ending| name.ends_with(ending));

    let last = name.rsplit('.').next().unwrap_or(name);
    let is_tool_file = TOOL_FILES
        .split(' ')
        .any(|known| known.eq_ignore_ascii_case(last));

    is_listed || is_dot_file || is_tool_file
}

/// Whether a name with a dot or a capital is one that people also give to folders.
fn could_be_folder(name: &str) -> bool {
    match name.rsplit_once('.') {
        _ if is_known_file(name) => false,
        // `Tiltfile` is most likely some tool's, but `Profile` is a common name for a folder.
        _ if name.ends_with("file") && !name.ends_with("rofile") => false,
        None | Some(("", _)) => true,
        // `Shop.Web`, `Shop.API`, `v1.2` and `conf.d`, but not `main.R` or `README.MD`.
        Some((stem, ending)) => {
            let is_word = ending.starts_with(char::is_uppercase)
                && (ending.contains(char::is_lowercase)
                    || (ending.len() > 1 && is_capitalised(stem)));
            is_word || ending == "d" || ending.bytes().all(|byte| byte.is_ascii_digit())
        }
    }
}

fn is_capitalised(name: &str) -> bool {
    name.starts_with(char::is_uppercase) && name.contains(char::is_lowercase)
}

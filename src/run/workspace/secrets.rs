//! The values that a run must not publish: those of variables, and of keys in included files, that are named as secrets.

use std::cmp::Reverse;
use std::path::Path;
use std::sync::LazyLock;
use std::{env, fs};

use regex::Regex;

use super::{Repository, included};
use crate::base::error::{Error, Result};
use crate::os::git::Git;
use crate::repo::kinds;

const SHORTEST_SECRET: usize = 8;
/// In bytes. A larger included file is data, and not a list of settings.
const LARGEST_SETTINGS: u64 = 1 << 20;
const MASK: &str = "***";

/// Matches a name that is written in lower case, with `_` between its words.
static SECRET_NAME: LazyLock<Regex> = LazyLock::new(|| {
    let anywhere = "secret|passw(or)?d|passphrase|(^|_)(api|access|auth)?(token|credentials?)($|_)";
    let at_the_end = "(^|_)(pass|auth|dsn|pat|(api|access|private)key)$|_(key|pwd)$";
    Regex::new(&format!("{anywhere}|{at_the_end}")).expect("it is valid")
});
/// Matches a name that only tells of a secret, such as `token_url`.
static ABOUT_SECRET: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new("_(file|path|dir|url|uri|name|type|header|helper|endpoint)$|public|publishable")
        .expect("it is valid")
});
/// `KEY=value`, `key: value` or `"key": "value"`.
static SETTING: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(
        r#"([A-Za-z_][A-Za-z0-9_.-]*)["']?[ \t]*[=:][ \t]*(?:"([^"]*)"|'([^']*)'|([^\s,{\[]+))"#,
    )
    .expect("it is valid")
});
/// Values that stand in for a secret, and are also everyday words of code.
const PLACEHOLDERS: [&str; 7] = [
    "changeme",
    "development",
    "localhost",
    "password",
    "placeholder",
    "postgres",
    "undefined",
];

pub struct Secret {
    pub name: String,
    value: String,
}

/// The longest first, since one may hold another.
pub struct Secrets(Vec<Secret>);

impl Secrets {
    pub fn find(repository: &Repository) -> Result<Self> {
        let variables = env::vars_os().filter_map(|(name, value)| {
            let (name, value) = (name.into_string().ok()?, value.into_string().ok()?);
            Some(Secret { name, value })
        });
        let mut settings: Vec<Secret> = variables.collect();

        for path in included::named(repository)? {
            let file = repository.checkout.join(&path);
            if file
                .metadata()
                .is_ok_and(|found| found.len() <= LARGEST_SETTINGS)
                && !kinds::is_installed(&path)
            {
                settings.extend(settings_in(&fs::read_to_string(file).unwrap_or_default()));
            }
        }
        Ok(Self::among(settings))
    }

    fn among(mut secrets: Vec<Secret>) -> Self {
        secrets.retain(Secret::is_real);
        secrets.sort_by_key(|secret| Reverse(secret.value.len()));
        Self(secrets)
    }

    pub fn mask(&self, text: &str) -> String {
        self.0.iter().fold(text.to_owned(), |text, secret| {
            text.replace(&secret.value, MASK)
        })
    }

    /// A secret that a file holds, and that no file of the tree `published` has already.
    pub fn new_in(&self, file: &Path, git: &Git, published: &str) -> Result<Option<&Secret>> {
        if self.0.is_empty() || file.is_symlink() {
            return Ok(None);
        }

        let bytes = fs::read(file).unwrap_or_default();
        let text = String::from_utf8_lossy(&bytes);
        for secret in self.0.iter().filter(|secret| text.contains(&secret.value)) {
            if !secret.is_in(git, published)? {
                return Ok(Some(secret));
            }
        }
        Ok(None)
    }
}

impl Secret {
    fn is_real(&self) -> bool {
        let mut words = String::new();
        for (before, letter) in " ".chars().chain(self.name.chars()).zip(self.name.chars()) {
            if before.is_lowercase() && letter.is_uppercase() {
                words.push('_');
            }
            words.push(if letter.is_alphanumeric() {
                letter.to_ascii_lowercase()
            } else {
                '_'
            });
        }

        let is_stand_in = PLACEHOLDERS.contains(&self.value.to_lowercase().as_str())
            || self.value.starts_with("${");
        SECRET_NAME.is_match(&words)
            && !ABOUT_SECRET.is_match(&words)
            && self.value.chars().count() >= SHORTEST_SECRET
            && !is_stand_in
            && !(self.value.starts_with('/') && Path::new(&self.value).exists())
    }

    /// The value goes to git in a file, since every user of the machine can read a program's arguments.
    fn is_in(&self, git: &Git, tree: &str) -> Result<bool> {
        let cannot_search = |cause| Error::new(format!("cannot search for a secret: {cause}"));
        let longest_line = self
            .value
            .lines()
            .max_by_key(|line| line.len())
            .unwrap_or_default();
        let pattern = tempfile::NamedTempFile::new().map_err(cannot_search)?;
        fs::write(&pattern, longest_line).map_err(cannot_search)?;

        git.succeeds(&[
            "grep",
            "--quiet",
            "--fixed-strings",
            "-f",
            &pattern.path().to_string_lossy(),
            tree,
            "--",
        ])
    }
}

fn settings_in(text: &str) -> Vec<Secret> {
    let settings = SETTING.captures_iter(text).filter_map(|found| {
        let value = found.iter().skip(2).flatten().next()?;
        let (name, value) = (found[1].to_owned(), value.as_str().to_owned());
        Some(Secret { name, value })
    });
    settings.collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_value_is_masked_by_the_name_that_it_has() {
        let text = r#"
            export DB_PASSWORD=hidden-0001
            STRIPE_KEY="hidden 0002" # live
            {"clientSecret": "hidden-0003", "author": "plain-0001"}
            //registry.example/:_authToken=hidden-0004
            GIT_AUTHOR_NAME=plain-0002
            TOKEN_URL=plain-0003
            MAX_TOKENS=plain-0004
            PUBLIC_KEY=plain-0005
            API_KEY=plain
        "#;
        let masked = Secrets::among(settings_in(text)).mask(text);
        assert_eq!(
            (
                masked.matches("hidden").count(),
                masked.matches("plain").count()
            ),
            (0, 6),
            "{masked}"
        );
    }
}

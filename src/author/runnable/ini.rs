//! Reads the INI files of Python's tools, such as `tox.ini` and `setup.cfg`.

use std::sync::LazyLock;

use regex::Regex;

use super::pattern;

static ENTRY: LazyLock<Regex> = LazyLock::new(|| pattern(r"(?m)^([\w-]+) *=(.*(?:\n[ \t]+.*)*)"));

/// What stands between a header, or the end of one, and the next header.
pub fn section<'a>(text: &'a str, header: &str) -> Option<&'a str> {
    text.split_once(header)?.1.split("\n[").next()
}

/// Each key with its value, which takes in the indented lines after it.
pub fn entries(text: &str) -> impl Iterator<Item = [&str; 2]> {
    ENTRY.captures_iter(text).map(|entry| entry.extract().1)
}

/// The first value of a key that has one of these spellings.
pub fn value<'a>(text: &'a str, spellings: &[&str]) -> Option<&'a str> {
    entries(text).find_map(|[key, value]| spellings.contains(&key).then_some(value))
}

/// The value of a key in each environment of a `tox.ini`, after the environment's name.
pub fn tox_values<'a>(text: &'a str, key: &str) -> Vec<(&'a str, &'a str)> {
    let found = text.split("[testenv").skip(1).filter_map(|section| {
        let (name, rest) = section.split_once(']')?;
        Some((name.trim_start_matches(':'), value(rest, &[key])?))
    });
    found.collect()
}

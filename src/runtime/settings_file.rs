//! Finds and reads the settings that the user has given a program. A file that cannot be read is an error, since some
//! programs would skip it, and its deny rules with it.

use std::fmt::Display;
use std::io::ErrorKind;
use std::path::{Path, PathBuf};
use std::{env, fs};

use serde::de::DeserializeOwned;
use serde_json::{Map, Value};

use crate::base::error::{Error, Result};
use crate::os::files;

/// The path that an environment variable holds, if it is set and not empty.
pub fn path_in(variable: &str) -> Option<PathBuf> {
    let path = env::var_os(variable).filter(|path| !path.is_empty());
    path.map(PathBuf::from)
}

/// A folder that has a usual place in the home, unless an environment variable moves it.
pub fn movable_folder(variable: &str, in_home: &str) -> Option<PathBuf> {
    path_in(variable).or_else(|| Some(env::home_dir()?.join(in_home)))
}

pub fn json<T: DeserializeOwned + Default>(file: &Path) -> Result<T> {
    read(file, from_object)
}

/// JSON that may have comments and trailing commas.
pub fn json_with_comments<T: DeserializeOwned + Default>(file: &Path) -> Result<T> {
    read(file, from_object_with_comments)
}

pub fn toml<T: DeserializeOwned + Default>(file: &Path) -> Result<T> {
    read(file, |text| {
        toml::from_str(text).map_err(|cause| cause.message().to_owned())
    })
}

/// The files of a folder that have an extension, in the order of their names.
pub fn in_folder(folder: &Path, extension: &str) -> Vec<PathBuf> {
    let mut found: Vec<PathBuf> = files::paths_in(folder).collect();
    found.retain(|path| {
        let name = path.file_name().unwrap_or_default().to_string_lossy();
        !name.starts_with('.') && path.extension().is_some_and(|it| it == extension)
    });
    found.sort();
    found
}

pub fn from_object_with_comments<T: DeserializeOwned>(text: &str) -> serde_json::Result<T> {
    let mut text = text.to_owned();
    json_strip_comments::strip(&mut text).map_err(serde_json::Error::io)?;
    from_object(&text)
}

/// The text is read as a map first, because serde would take a list for the fields in order.
fn from_object<T: DeserializeOwned>(text: &str) -> serde_json::Result<T> {
    serde_json::from_value(serde_json::from_str::<Map<String, Value>>(text)?.into())
}

/// A file that is missing or empty sets nothing.
fn read<T: Default, Cause: Display>(
    file: &Path,
    parse: impl FnOnce(&str) -> std::result::Result<T, Cause>,
) -> Result<T> {
    let unreadable = |cause: &dyn Display| {
        let file = file.display();
        Error::new(format!(
            "cannot read the settings in `{file}`: {cause}; no agent starts without them, so mend or remove the file"
        ))
    };

    match fs::read_to_string(file) {
        Ok(text) => match text.trim_start_matches('\u{feff}') {
            text if text.trim().is_empty() => Ok(T::default()),
            text => parse(text).map_err(|cause| unreadable(&cause)),
        },
        Err(cause) if matches!(cause.kind(), ErrorKind::NotFound | ErrorKind::NotADirectory) => {
            Ok(T::default())
        }
        Err(cause) => Err(unreadable(&cause)),
    }
}

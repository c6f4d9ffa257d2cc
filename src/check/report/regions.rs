//! Places as a code host wants them: with both ends, in a file named from the top of the checkout.

use rustc_hash::FxHashMap;

use super::{Place, Report};
use crate::repo::Repo;

/// Lines and columns count characters from 1. The end is just past the last character.
pub struct Region<'a> {
    pub path: &'a str,
    pub start: (usize, usize),
    pub end: (usize, usize),
}

/// Each plan's path in its checkout, by the name that findings call it.
pub struct Regions<'a>(FxHashMap<&'a str, String>);

impl<'a> Regions<'a> {
    pub fn new(reports: &'a [Report]) -> Self {
        let paths = reports.iter().filter_map(|Report { source, .. }| {
            let path = Repo::path_in_checkout(source.path()?)?;
            Some((
                source.name(),
                path.to_string_lossy()
                    .replace(std::path::MAIN_SEPARATOR, "/"),
            ))
        });
        Self(paths.collect())
    }

    /// A plan that is in no checkout keeps its name.
    pub fn of<'p>(&'p self, place: &'p Place) -> Region<'p> {
        let marked = place
            .source
            .text()
            .get(place.span.range())
            .unwrap_or_default();
        Region {
            path: self.0.get(place.file.as_str()).unwrap_or(&place.file),
            start: (place.line, place.column),
            end: place
                .source
                .position(place.span.start() + marked.trim_end().len()),
        }
    }
}

//! Places as a code host wants them: with both ends, in a file named from the top of the checkout.

use rustc_hash::FxHashMap;
use serde::Serialize;

use super::{Place, Report};
use crate::os::platform::with_slashes;
use crate::repo::Repo;

/// Lines and columns count characters from 1. The end is just past the last character.
#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Region<'a> {
    #[serde(skip)]
    pub path: &'a str,
    pub start_line: usize,
    pub start_column: usize,
    pub end_line: usize,
    pub end_column: usize,
}

pub struct Regions<'a> {
    /// Each plan's path in its checkout, by the name that findings call it.
    paths: FxHashMap<&'a str, String>,
}

impl<'a> Regions<'a> {
    pub fn new(reports: &'a [Report]) -> Self {
        let mut paths = FxHashMap::default();
        for Report { source, .. } in reports {
            if let Some(path) = source.path().and_then(Repo::path_in_checkout) {
                paths.insert(source.name(), with_slashes(&path));
            }
        }
        Self { paths }
    }

    /// A plan that is in no checkout keeps its name.
    pub fn of<'p>(&'p self, place: &'p Place) -> Region<'p> {
        let marked = place
            .source
            .text()
            .get(place.span.range())
            .unwrap_or_default();
        let end = place.span.start() + marked.trim_end().len();
        let (end_line, end_column) = place.source.position(end);

        Region {
            path: self.paths.get(place.file.as_str()).unwrap_or(&place.file),
            start_line: place.line,
            start_column: place.column,
            end_line,
            end_column,
        }
    }
}

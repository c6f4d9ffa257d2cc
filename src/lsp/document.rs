//! A plan that is open in the editor, which counts columns in UTF-16 units.

use std::path::{Path, PathBuf};

use lsp_types::{Position, Range, TextEdit, Uri};

use crate::base::error::Result;
use crate::base::source::{Source, Span};
use crate::check::project::{Options, Project};

pub struct Document {
    pub uri: Uri,
    pub version: i32,
    pub source: Source,
    /// The editor counts a byte order mark that it sends, and `source` leaves it out.
    has_mark: bool,
}

impl Document {
    pub fn new(uri: Uri, version: i32, text: &str) -> Self {
        let source = Source::new(uri.as_str(), text);
        let source = match file_of(&uri) {
            Some(file) => source.at(&file),
            None => source,
        };
        Self {
            uri,
            version,
            source,
            has_mark: text.starts_with('\u{feff}'),
        }
    }

    /// Opened anew each time, since the config and the files change while an editor runs.
    pub fn project(&self, options: &Options) -> Result<Project> {
        // A new file's folder may not exist until it is saved.
        let folder = self
            .source
            .path()
            .and_then(|file| file.ancestors().find(|folder| folder.is_dir()));
        Project::open(folder.unwrap_or(Path::new(".")), options)
    }

    pub fn range(&self, span: Span) -> Range {
        Range::new(self.position(span.start()), self.position(span.range().end))
    }

    pub fn edit(&self, span: Span, text: &str) -> TextEdit {
        TextEdit::new(self.range(span), text.to_owned())
    }

    fn position(&self, offset: usize) -> Position {
        let line = self.source.position(offset).0 - 1;
        let units = self.source.text()[self.source.line_around(offset).start..offset]
            .encode_utf16()
            .count();
        Position::new(
            line as u32,
            units as u32 + u32::from(self.has_mark && line == 0),
        )
    }

    /// A position past the end of its line, or of the text, stands for that end.
    pub fn offset(&self, Position { line, character }: Position) -> usize {
        let Some(start) = self.source.line_start(line as usize) else {
            return self.source.text().len();
        };
        let (bytes, mut units) = (
            self.source.line_around(start),
            usize::from(self.has_mark && line == 0),
        );
        let before = self.source.text()[bytes].chars().take_while(|c| {
            units += c.len_utf16();
            units <= character as usize
        });
        start + before.map(char::len_utf8).sum::<usize>()
    }
}

fn file_of(uri: &Uri) -> Option<PathBuf> {
    uri.scheme().filter(|scheme| scheme.eq_lowercase("file"))?;
    let path = uri.path().as_estr().decode().into_string_lossy();
    // On Windows the path is `/C:/…`.
    Some(PathBuf::from(if cfg!(windows) {
        path.trim_start_matches('/')
    } else {
        &path
    }))
}

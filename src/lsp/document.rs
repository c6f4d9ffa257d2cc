//! A plan that is open in the editor, which counts columns in UTF-16 units.

use std::path::Path;

use lsp_types::{Position, Range, TextEdit};
use serde_json::{Value, json};

use super::protocol::Location;
use super::uri::file_of;
use crate::base::error::Result;
use crate::base::source::{Source, Span};
use crate::check::project::{Options, Project};

pub struct Document {
    /// As the editor spells it.
    pub uri: String,
    pub version: i32,
    pub source: Source,
    /// The editor counts a byte order mark that it sends, and `source` leaves it out.
    has_byte_order_mark: bool,
}

impl Document {
    pub fn new(uri: String, version: i32, text: &str) -> Self {
        let mut source = Source::new(uri.as_str(), text);
        if let Some(file) = file_of(&uri) {
            source = source.at(&file);
        }

        Self {
            uri,
            version,
            source,
            has_byte_order_mark: text.starts_with('\u{feff}'),
        }
    }

    /// The project is opened anew each time, since the config and the files change while an editor runs.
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

    pub fn location(&self, span: Span) -> Location {
        Location {
            uri: self.uri.clone(),
            range: self.range(span),
        }
    }

    pub fn edit(&self, span: Span, text: &str) -> TextEdit {
        TextEdit::new(self.range(span), text.to_owned())
    }

    pub fn workspace_edit(&self, edits: &[TextEdit]) -> Value {
        json!({"changes": {&self.uri: edits}})
    }

    fn position(&self, offset: usize) -> Position {
        let (line_number, _) = self.source.position(offset);
        let line = line_number - 1;

        let line_start = self.source.line_around(offset).start;
        let before = &self.source.text()[line_start..offset];
        let units = self.units_before_text(line) + before.encode_utf16().count();
        Position::new(line as u32, units as u32)
    }

    /// A position past the end of its line, or of the text, stands for that end.
    pub fn offset(&self, position: Position) -> usize {
        let line = position.line as usize;
        let Some(line_start) = self.source.line_start(line) else {
            return self.source.text().len();
        };

        let mut offset = line_start;
        let mut units = self.units_before_text(line);
        for c in self.source.text()[self.source.line_around(line_start)].chars() {
            units += c.len_utf16();
            if units > position.character as usize {
                break;
            }
            offset += c.len_utf8();
        }
        offset
    }

    /// The units that the editor counts at the start of a line, and `source` lacks.
    fn units_before_text(&self, line: usize) -> usize {
        usize::from(self.has_byte_order_mark && line == 0)
    }
}

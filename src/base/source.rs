//! A plan's text, and places in it.

use std::fs::File;
use std::io::{self, Read};
use std::ops::{Deref, Range};
use std::path::{Path, PathBuf};
use std::sync::OnceLock;

use encoding_rs::{Encoding, UTF_16BE, UTF_16LE};

use super::error::{Error, Result};
use super::limits;

/// Characters are counted ahead at this interval, so that a column costs little on a very long line.
const STRIDE: usize = 256;

/// The text of one plan, with the name that findings call it by.
#[derive(Clone, Debug)]
pub struct Source {
    name: String,
    path: Option<PathBuf>,
    text: String,
    /// The encoding that the file's byte order mark names, if it has one.
    byte_order_mark: Option<&'static Encoding>,
    pub(crate) damage: Option<Damage>,
    index: OnceLock<LineIndex>,
}

/// Why a file's bytes could not be taken as text.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Damage {
    TooLarge,
    NotUnicode,
}

/// What turns an offset into a line and a column. It is built when a finding first needs it.
#[derive(Clone, Debug)]
struct LineIndex {
    line_starts: Vec<usize>,
    /// How many characters come before each multiple of [`STRIDE`] bytes.
    characters_before_stride: Vec<usize>,
}

impl LineIndex {
    fn new(bytes: &[u8]) -> Self {
        let mut line_starts = vec![0];
        for (at, &byte) in bytes.iter().enumerate() {
            let is_lone_return = byte == b'\r' && bytes.get(at + 1) != Some(&b'\n');
            if byte == b'\n' || is_lone_return {
                line_starts.push(at + 1);
            }
        }

        let mut characters_before_stride = vec![0];
        let mut total = 0;
        for stride in bytes.chunks(STRIDE) {
            total += count_characters(stride);
            characters_before_stride.push(total);
        }

        Self {
            line_starts,
            characters_before_stride,
        }
    }
}

impl Source {
    /// Reads a plan file.
    ///
    /// # Errors
    ///
    /// The file cannot be read.
    pub fn read(path: impl AsRef<Path>) -> Result<Self> {
        let path = path.as_ref();
        let name = path.display().to_string();

        match File::open(path).and_then(|file| Self::from_reader(name, file)) {
            Ok(source) => Ok(source.at(path)),
            Err(cause) => Err(Error::file("read", path, cause)),
        }
    }

    /// A plan that is in no file: UTF-8, or UTF-16 with a byte order mark.
    pub fn new(name: impl Into<String>, bytes: impl AsRef<[u8]>) -> Self {
        let bytes = bytes.as_ref();
        let (text, damage) = if bytes.len() > limits::FILE_BYTES {
            (String::new(), Some(Damage::TooLarge))
        } else {
            let (text, _, malformed) = encoding_rs::UTF_8.decode(bytes);
            (text.into_owned(), malformed.then_some(Damage::NotUnicode))
        };

        let byte_order_mark = Encoding::for_bom(bytes).map(|(encoding, _)| encoding);
        Self {
            name: name.into(),
            path: None,
            text,
            byte_order_mark,
            damage,
            index: OnceLock::new(),
        }
    }

    pub(crate) fn from_reader(name: impl Into<String>, reader: impl Read) -> io::Result<Self> {
        let mut bytes = Vec::with_capacity(8 << 10);
        reader
            .take(limits::FILE_BYTES as u64 + 1)
            .read_to_end(&mut bytes)?;
        Ok(Self::new(name, bytes))
    }

    /// Says which file the text belongs to.
    pub(crate) fn at(self, path: &Path) -> Self {
        Self {
            path: Some(path.to_owned()),
            ..self
        }
    }

    /// The same file with another text.
    pub(crate) fn rewritten(&self, text: &str) -> Self {
        Self {
            path: self.path.clone(),
            ..Self::new(&self.name, self.encode(text))
        }
    }

    /// The bytes of the file, as it was saved.
    pub(crate) fn bytes(&self) -> Vec<u8> {
        self.encode(&self.text)
    }

    fn encode(&self, text: &str) -> Vec<u8> {
        let mark = self.byte_order_mark.map_or("", |_| "\u{feff}");
        let text = format!("{mark}{text}");

        match self.byte_order_mark {
            Some(encoding) if encoding == UTF_16LE => {
                text.encode_utf16().flat_map(u16::to_le_bytes).collect()
            }
            Some(encoding) if encoding == UTF_16BE => {
                text.encode_utf16().flat_map(u16::to_be_bytes).collect()
            }
            _ => text.into_bytes(),
        }
    }

    pub(crate) fn name(&self) -> &str {
        &self.name
    }

    pub(crate) fn path(&self) -> Option<&Path> {
        self.path.as_deref()
    }

    pub(crate) fn text(&self) -> &str {
        &self.text
    }

    /// The line and column of a byte offset, in characters from 1.
    pub(crate) fn position(&self, offset: usize) -> (usize, usize) {
        let starts = &self.index().line_starts;
        let line = starts.partition_point(|&start| start <= offset);
        let column = self.characters_before(offset) - self.characters_before(starts[line - 1]) + 1;
        (line, column)
    }

    /// Where a line starts, counting lines from 0.
    pub(crate) fn line_start(&self, line: usize) -> Option<usize> {
        self.index().line_starts.get(line).copied()
    }

    /// The bytes of the line that holds an offset, without its line end.
    pub(crate) fn line_around(&self, offset: usize) -> Range<usize> {
        let starts = &self.index().line_starts;
        let next_line = starts.partition_point(|&start| start <= offset);
        let start = starts[next_line - 1];
        let end = starts.get(next_line).copied().unwrap_or(self.text.len());

        let line = self.text[start..end].trim_end_matches(['\r', '\n']);
        start..start + line.len()
    }

    fn characters_before(&self, offset: usize) -> usize {
        let stride = offset / STRIDE;
        self.index().characters_before_stride[stride]
            + count_characters(&self.text.as_bytes()[stride * STRIDE..offset])
    }

    fn index(&self) -> &LineIndex {
        self.index
            .get_or_init(|| LineIndex::new(self.text.as_bytes()))
    }
}

/// Counts the bytes that start a character. The slice may begin or end inside one.
fn count_characters(utf8: &[u8]) -> usize {
    utf8.iter().filter(|&&byte| byte & 0xC0 != 0x80).count()
}

/// A run of bytes in a [`Source`].
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub(crate) struct Span {
    start: u32,
    end: u32,
    pub origin: Origin,
}

/// How the text under a span relates to the value that carries it.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub(crate) enum Origin {
    /// The text is the value, so a fix may replace it.
    #[default]
    Written,
    /// The text only locates the value, such as one item of a comma-separated string.
    Nearby,
    /// The value is the pattern's, and the text is what brought it in.
    Pattern,
}

impl Span {
    pub fn new(range: Range<usize>) -> Self {
        // `limits::FILE_BYTES` keeps offsets far below `u32::MAX`.
        Self {
            start: range.start as u32,
            end: range.end as u32,
            origin: Origin::Written,
        }
    }

    pub fn start(self) -> usize {
        self.start as usize
    }

    pub fn range(self) -> Range<usize> {
        self.start as usize..self.end as usize
    }

    /// The same run of bytes, moved.
    pub fn starting_at(self, start: usize) -> Self {
        Self::new(start..start + self.range().len()).with_origin(self.origin)
    }

    pub fn with_origin(self, origin: Origin) -> Self {
        Self { origin, ..self }
    }

    /// Whether the value comes from the pattern, and is not written in the plan.
    pub fn is_inherited(self) -> bool {
        self.origin == Origin::Pattern
    }

    /// Pairs a value with this place.
    pub fn holding<T>(self, value: T) -> Spanned<T> {
        Spanned { value, span: self }
    }
}

/// A value, and where the plan says it.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Spanned<T> {
    pub value: T,
    pub span: Span,
}

impl<T> Deref for Spanned<T> {
    type Target = T;

    fn deref(&self) -> &T {
        &self.value
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn positions_count_characters_after_any_line_end() {
        let long = "é".repeat(1000);
        let source = Source::new("plan", format!("a\r\nb\rc\n{long}😀x"));
        let at = |needle| source.position(source.text().find(needle).unwrap());
        assert_eq!(
            [at('a'), at('b'), at('c'), at('x')],
            [(1, 1), (2, 1), (3, 1), (4, 1002)]
        );
        assert_eq!(source.position(source.text().len()), (4, 1003));
        assert_eq!(source.line_around(0), 0..1);
    }
}

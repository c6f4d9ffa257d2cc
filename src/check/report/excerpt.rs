//! The few lines that a finding marks, made safe for miette: it cannot take a very long line, and prints ESC as it is.

use std::ops::Range;

use miette::{LabeledSpan, MietteError, MietteSpanContents, SourceCode, SourceSpan, SpanContents};

use super::Place;
use crate::base::escape::{is_unprintable, printable};
use crate::base::source::Source;

/// Marked lines this close together are shown with the lines between them.
const JOINED_GAP: usize = 4;
/// A longer line is cut down to what is around its marks.
const LONGEST_LINE: usize = 160;
/// The bytes that are kept on either side of a mark in a line that is cut.
const MARGIN: usize = 40;
const LONGEST_MARK: usize = 100;

/// Copies of the marked lines, one after another in one text, which miette takes for the source.
#[derive(Debug, Default)]
pub struct Excerpt {
    text: String,
    lines: Vec<ExcerptLine>,
    labels: Vec<Label>,
}

/// A place to underline.
pub struct Mark<'a> {
    pub place: &'a Place,
    pub label: Option<&'a str>,
    pub is_primary: bool,
}

#[derive(Debug)]
struct ExcerptLine {
    file: String,
    number_in_file: usize,
    /// Its bytes in [`Excerpt::text`].
    bytes: Range<usize>,
}

/// A mark, moved into the excerpt.
#[derive(Debug)]
struct Label {
    span: LabeledSpan,
    column_in_file: usize,
}

/// Where a character of the file was copied to.
struct Copied {
    in_file: usize,
    in_excerpt: usize,
}

impl Excerpt {
    /// Files come in the order of their first marks.
    pub fn new(marks: &[Mark<'_>]) -> Self {
        let mut excerpt = Self::default();
        let mut left: Vec<&Mark<'_>> = marks.iter().collect();

        while let Some(first) = left.first().map(|mark| mark.place) {
            let in_file = left.extract_if(.., |mark| mark.place.file == first.file);
            excerpt.push_file(&first.source, in_file.collect());
        }
        excerpt
    }

    pub fn labels(&self) -> impl Iterator<Item = LabeledSpan> {
        self.labels.iter().map(|label| label.span.clone())
    }

    fn push_file(&mut self, source: &Source, mut marks: Vec<&Mark<'_>>) {
        marks.sort_by_key(|mark| mark.place.line);

        let mut previous = None;
        for on_line in marks.chunk_by(|a, b| a.place.line == b.place.line) {
            let number = on_line[0].place.line;
            let gap = previous.map_or(0..0, |previous| previous + 1..number);
            if gap.len() <= JOINED_GAP {
                for unmarked in gap {
                    self.push_line(source, unmarked, &[]);
                }
            }
            self.push_line(source, number, on_line);
            previous = Some(number);
        }
    }

    fn push_line(&mut self, source: &Source, number: usize, marks: &[&Mark<'_>]) {
        let text = source.text();
        let line = source.line_around(source.line_start(number - 1).unwrap_or(text.len()));
        let start = self.text.len();
        let copied = self.copy_windows(text, &line, windows(text, &line, marks));
        self.lines.push(ExcerptLine {
            file: source.name().to_owned(),
            number_in_file: number,
            bytes: start..self.text.len(),
        });

        for mark in marks {
            let in_file = underlined(text, &line, mark);
            let bytes = moved(&copied, in_file.start)..moved(&copied, in_file.end);
            let label = mark.label.map(|label| printable(label).into_owned());
            let span = if mark.is_primary {
                LabeledSpan::new_primary_with_span(label, bytes)
            } else {
                LabeledSpan::new_with_span(label, bytes)
            };
            self.labels.push(Label {
                span,
                column_in_file: mark.place.column,
            });
        }
    }

    /// Copies parts of a line, with `…` for what is left out. Gives each character's new place, and that of the end.
    fn copy_windows(
        &mut self,
        text: &str,
        line: &Range<usize>,
        windows: Vec<Range<usize>>,
    ) -> Vec<Copied> {
        let mut copied = Vec::new();
        let mut reached = line.start;

        for window in windows {
            let start = text.floor_char_boundary(window.start).max(reached);
            let end = text.floor_char_boundary(window.end).max(reached);
            if start > reached {
                self.text.push('…');
            }
            for (at, c) in text[start..end].char_indices() {
                copied.push(Copied {
                    in_file: start + at,
                    in_excerpt: self.text.len(),
                });
                self.text.push(harmless(c));
            }
            reached = end;
        }

        copied.push(Copied {
            in_file: reached,
            in_excerpt: self.text.len(),
        });
        if reached < line.end {
            self.text.push('…');
        }
        self.text.push('\n');
        copied
    }

    /// The index of the line that holds a byte of the excerpt.
    fn line_at(&self, offset: usize) -> Result<usize, MietteError> {
        self.lines
            .iter()
            .position(|line| line.bytes.contains(&offset))
            .ok_or(MietteError::OutOfBounds)
    }
}

/// The parts of a line to show, in order. They may overlap.
fn windows(text: &str, line: &Range<usize>, marks: &[&Mark<'_>]) -> Vec<Range<usize>> {
    if line.len() <= LONGEST_LINE || marks.is_empty() {
        let head = line.start..line.end.min(line.start + LONGEST_LINE);
        return vec![head];
    }

    let mut windows = Vec::new();
    for mark in marks {
        let bytes = underlined(text, line, mark);
        let start = bytes.start.saturating_sub(MARGIN).max(line.start);
        let end = (bytes.end + MARGIN).min(line.end);
        windows.push(start..end);
    }
    windows.sort_by_key(|window| window.start);
    windows
}

/// The bytes of the file to underline: the mark, cut at the end of its first line and at [`LONGEST_MARK`].
fn underlined(text: &str, line: &Range<usize>, mark: &Mark<'_>) -> Range<usize> {
    let marked = mark.place.span.range();
    let start = marked.start.min(line.end);
    let end = marked.end.min(line.end).min(start + LONGEST_MARK);
    start..text.floor_char_boundary(end).max(start)
}

/// The place in the excerpt of an offset in the file, or of the next character that was copied.
fn moved(copied: &[Copied], in_file: usize) -> usize {
    let next = copied.partition_point(|character| character.in_file < in_file);
    copied[next.min(copied.len() - 1)].in_excerpt
}

fn harmless(c: char) -> char {
    if is_unprintable(c) && c != '\t' {
        char::REPLACEMENT_CHARACTER
    } else {
        c
    }
}

impl SourceCode for Excerpt {
    /// Whole lines, and only ones that follow each other in one file. miette draws a new box when it is refused.
    fn read_span<'a>(
        &'a self,
        span: &SourceSpan,
        _lines_before: usize,
        _lines_after: usize,
    ) -> Result<Box<dyn SpanContents<'a> + 'a>, MietteError> {
        let first = self.line_at(span.offset())?;
        let last = self.line_at(span.offset() + span.len())?;
        let first_line = &self.lines[first];
        let last_line = &self.lines[last];

        let is_unbroken = first_line.file == last_line.file
            && last_line.number_in_file - first_line.number_in_file == last - first;
        if !is_unbroken {
            return Err(MietteError::OutOfBounds);
        }

        let bytes = first_line.bytes.start..last_line.bytes.end;
        let label = self
            .labels
            .iter()
            .find(|label| label.span.offset() == span.offset());
        let column = label.map_or(0, |label| label.column_in_file - 1);
        // miette tries to join two marks only if the lines that it is told of reach from one to the other.
        let line_count = last - first + 1 + JOINED_GAP;

        Ok(Box::new(MietteSpanContents::new_named(
            printable(&first_line.file).into_owned(),
            &self.text.as_bytes()[bytes.clone()],
            bytes.into(),
            first_line.number_in_file - 1,
            column,
            line_count,
        )))
    }
}

//! The few lines that a finding marks, made safe for miette: it cannot take a very long line, and prints ESC as it is.

use std::collections::BTreeMap;
use std::ops::Range;

use miette::{LabeledSpan, MietteError, MietteSpanContents, SourceCode, SourceSpan, SpanContents};

use super::Place;
use crate::base::escape::{is_unprintable, printable};
use crate::base::source::Source;

/// Marked lines this close together are shown with the lines between them.
const JOINED_GAP: usize = 4;
/// A longer line is cut down to what is around its marks.
const LONGEST_LINE: usize = 160;
const MARGIN: usize = 40;
const LONGEST_MARK: usize = 100;

#[derive(Debug, Default)]
pub struct Excerpt {
    /// The name of each file, and the position in `lines` of its first line.
    files: Vec<(String, usize)>,
    text: String,
    /// Each line's number in the file, and its bytes in `text`.
    lines: Vec<(usize, Range<usize>)>,
    /// Each mark, and its column in the file.
    marks: Vec<(LabeledSpan, usize)>,
}

struct Mark<'a> {
    place: &'a Place,
    label: Option<&'a str>,
    is_primary: bool,
}

impl Excerpt {
    /// The first place is the primary one.
    pub fn new(places: &[(&Place, Option<&str>)]) -> Self {
        // A file goes by the position of its first place.
        let mut by_file: BTreeMap<usize, BTreeMap<usize, Vec<Mark<'_>>>> = BTreeMap::new();
        for (at, &(place, label)) in places.iter().enumerate() {
            let file = places
                .iter()
                .take_while(|(other, _)| other.file != place.file)
                .count();
            let marks = by_file
                .entry(file)
                .or_default()
                .entry(place.line)
                .or_default();
            marks.push(Mark {
                place,
                label,
                is_primary: at == 0,
            });
        }
        let mut excerpt = Self::default();
        by_file
            .into_iter()
            .for_each(|(file, by_line)| excerpt.push_file(&places[file].0.source, by_line));
        excerpt
    }

    pub fn labels(&self) -> impl Iterator<Item = LabeledSpan> {
        self.marks.iter().map(|(label, _)| label.clone())
    }

    fn push_file(&mut self, source: &Source, by_line: BTreeMap<usize, Vec<Mark<'_>>>) {
        self.files
            .push((printable(source.name()).into_owned(), self.lines.len()));
        let mut last = None;
        for (number, marks) in by_line {
            let line = source.line_around(marks[0].place.span.start());
            let gap = last
                .replace(number)
                .map(|last| number - last - 1)
                .filter(|&gap| gap <= JOINED_GAP)
                .unwrap_or(0);
            let above = std::iter::successors(Some(line.clone()), |line| {
                Some(source.line_around(line.start.checked_sub(1)?))
            });
            for (distance, between) in above
                .enumerate()
                .skip(1)
                .take(gap)
                .collect::<Vec<_>>()
                .into_iter()
                .rev()
            {
                self.push_line(source, number - distance, between, &[]);
            }
            self.push_line(source, number, line, &marks);
        }
    }

    fn push_line(
        &mut self,
        source: &Source,
        number: usize,
        line: Range<usize>,
        marks: &[Mark<'_>],
    ) {
        let text = source.text();
        let marked = |mark: &Mark<'_>| {
            let start = mark.place.span.start().min(line.end);
            start
                ..text
                    .floor_char_boundary(
                        mark.place
                            .span
                            .range()
                            .end
                            .min(line.end)
                            .min(start + LONGEST_MARK),
                    )
                    .max(start)
        };
        let around = |range: Range<usize>| {
            range.start.saturating_sub(MARGIN).max(line.start)..(range.end + MARGIN).min(line.end)
        };
        let mut windows: Vec<Range<usize>> = marks.iter().map(marked).map(around).collect();
        if line.len() <= LONGEST_LINE || marks.is_empty() {
            windows.clear();
            windows.push(line.start..line.end.min(line.start + LONGEST_LINE));
        }
        windows.sort_by_key(|window| window.start);

        // Pairs of an offset in the file and the same place in the excerpt.
        let (start, mut offsets, mut copied) = (self.text.len(), Vec::new(), line.start);
        for window in windows {
            let window = text.floor_char_boundary(window.start).max(copied)
                ..text.floor_char_boundary(window.end).max(copied);
            self.text.extend((window.start > copied).then_some('…'));
            for (at, c) in text[window.clone()].char_indices() {
                offsets.push((window.start + at, self.text.len()));
                self.text.push(if is_unprintable(c) && c != '\t' {
                    char::REPLACEMENT_CHARACTER
                } else {
                    c
                });
            }
            copied = window.end;
        }
        offsets.push((copied, self.text.len()));
        self.text.extend((copied < line.end).then_some('…'));
        self.text.push('\n');
        self.lines.push((number, start..self.text.len()));

        let moved = |offset: usize| {
            offsets[offsets
                .partition_point(|(from, _)| *from < offset)
                .min(offsets.len() - 1)]
            .1
        };
        for mark in marks {
            let (range, label) = (
                marked(mark),
                mark.label.map(|label| printable(label).into_owned()),
            );
            let new = if mark.is_primary {
                LabeledSpan::new_primary_with_span
            } else {
                LabeledSpan::new_with_span
            };
            self.marks.push((
                new(label, moved(range.start)..moved(range.end)),
                mark.place.column,
            ));
        }
    }
}

impl SourceCode for Excerpt {
    /// Whole lines, and only ones that follow each other in one file. miette draws a new box when it is refused.
    fn read_span<'a>(
        &'a self,
        span: &SourceSpan,
        _: usize,
        _: usize,
    ) -> Result<Box<dyn SpanContents<'a> + 'a>, MietteError> {
        let line_at = |offset: usize| {
            self.lines
                .iter()
                .position(|(_, bytes)| bytes.contains(&offset))
                .ok_or(MietteError::OutOfBounds)
        };
        let (first, last) = (
            line_at(span.offset())?,
            line_at(span.offset() + span.len())?,
        );
        let ((number, first_bytes), (last_number, last_bytes)) =
            (&self.lines[first], &self.lines[last]);
        let (name, file_start) =
            &self.files[self.files.partition_point(|(_, start)| *start <= last) - 1];
        if first < *file_start || last_number - number != last - first {
            return Err(MietteError::OutOfBounds);
        }
        let bytes = first_bytes.start..last_bytes.end;
        let column = self
            .marks
            .iter()
            .find(|(label, _)| label.offset() == span.offset())
            .map_or(0, |(_, column)| column - 1);
        let (data, reach) = (
            &self.text.as_bytes()[bytes.clone()],
            last - first + 1 + JOINED_GAP,
        );
        Ok(Box::new(MietteSpanContents::new_named(
            name.clone(),
            data,
            bytes.into(),
            number - 1,
            column,
            reach,
        )))
    }
}

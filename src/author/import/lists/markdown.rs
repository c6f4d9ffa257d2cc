//! A Markdown file as lines, each known to be prose, a heading or part of an example.
//!
//! The readers go by lines because lists in the wild bend Markdown: odd bullets, odd indents and
//! boxes such as `[~]`. The parser is asked only where the code fences and the comments are.

use std::ops::Range;
use std::path::{Path, PathBuf};

use pulldown_cmark::{CodeBlockKind, Event, Parser, Tag};

use super::{Place, limits};
use crate::base::error::Result;
use crate::base::source::{Damage, Source};
use crate::base::text::shorten;
use crate::os::files::{folder_of, name_of, real_path};

/// A heading is repeated in each task under it.
const LONGEST_HEADING: usize = 200;

pub struct Document {
    start: Place,
    pub bytes: usize,
    pub lines: Vec<Line>,
    /// The positions of the lines between the two `---` at the top.
    pub front_matter: Range<usize>,
    /// The position of the first line after the front matter.
    pub body_start: usize,
    /// The position of a fence that is never closed, and so hides the rest of the file.
    open_fence: Option<usize>,
}

pub struct Line {
    pub text: String,
    /// The line is outside the front matter, code fences and comments.
    pub is_prose: bool,
}

#[derive(Clone, Copy)]
pub struct Heading<'a> {
    pub level: usize,
    pub text: &'a str,
}

/// A fenced block, as CommonMark reads it.
struct CodeFence {
    lines: Range<usize>,
    has_language: bool,
    is_closed: bool,
    /// The first line inside the block that would itself open one, such as "```sh".
    inner_opening: Option<usize>,
}

impl Document {
    pub fn read(file: &Path) -> Result<Self> {
        Self::new(&Source::read(file)?)
    }

    pub fn new(source: &Source) -> Result<Self> {
        let start = Place {
            name: source.name().to_owned(),
            path: source.path().map(Path::to_owned),
            line: 1,
        };
        ensure_readable(source, &start)?;

        let text = source.text().replace("\r\n", "\n").replace('\r', "\n");
        let texts: Vec<&str> = text.lines().take(limits::LINES + 1).collect();
        limits::ensure(texts.len(), limits::LINES, "lines in a file", &start)?;

        let front_matter = front_matter(&texts);
        let body_start = front_matter.as_ref().map_or(0, |lines| lines.end + 1);

        let lines = texts.iter().enumerate().map(|(position, text)| Line {
            text: (*text).to_owned(),
            is_prose: position >= body_start,
        });
        let mut document = Self {
            start,
            bytes: text.len(),
            lines: lines.collect(),
            front_matter: front_matter.unwrap_or_default(),
            body_start,
            open_fence: None,
        };
        document.hide_examples(&texts[body_start..].join("\n"));
        Ok(document)
    }

    /// The place of the line at a position.
    pub fn place(&self, position: usize) -> Place {
        Place {
            line: position + 1,
            ..self.start.clone()
        }
    }

    pub fn path(&self) -> Option<&Path> {
        self.start.path.as_deref()
    }

    pub fn file_name(&self) -> &str {
        let name = self.path().and_then(Path::file_name);
        name.and_then(|name| name.to_str()).unwrap_or_default()
    }

    /// The folder that holds the file, or one further up.
    pub fn folder(&self, levels_up: usize) -> Option<PathBuf> {
        let folder = real_path(folder_of(self.path()?)).ok()?;
        folder.ancestors().nth(levels_up).map(Path::to_owned)
    }

    /// The name of that [`Self::folder`]. Empty if there is none.
    pub fn folder_name(&self, levels_up: usize) -> String {
        name_of(&self.folder(levels_up).unwrap_or_default())
    }

    /// The text of the first heading of the top level.
    pub fn title(&self) -> Option<&str> {
        let mut headings = self.lines.iter().filter_map(Line::heading);
        Some(headings.find(|heading| heading.level == 1)?.text)
    }

    /// The lines as they are written, without blank lines and rules at either end.
    pub fn text(&self, lines: Range<usize>) -> String {
        let mut lines = &self.lines[lines];
        while let [rest @ .., last] = lines
            && (last.is_blank() || last.is_rule())
        {
            lines = rest;
        }

        let lines = lines.iter().skip_while(|line| line.is_blank());
        let texts: Vec<&str> = lines.map(|line| line.text.trim_end()).collect();
        texts.join("\n")
    }

    /// The lines without their bullets, and without the examples among them.
    pub fn prose(&self, lines: Range<usize>) -> String {
        let prose = self.lines[lines].iter().filter(|line| line.is_prose);
        let texts: Vec<&str> = prose
            .map(|line| line.item().unwrap_or(&line.text))
            .collect();
        texts.join("\n")
    }

    pub fn all_prose(&self) -> String {
        self.prose(0..self.lines.len())
    }

    pub fn body(&self) -> String {
        self.text(self.body_start..self.lines.len())
    }

    /// Where the section ends whose heading is at `start`, if that is before `limit`.
    pub fn section_end(&self, start: usize, limit: usize) -> usize {
        let level = self.lines[start].heading().map_or(0, |own| own.level);
        let end = (start + 1..limit).find(|&position| {
            let heading = self.lines[position].heading();
            heading.is_some_and(|heading| heading.level <= level)
        });
        end.unwrap_or(limit)
    }

    /// For each of some ascending positions, the headings that it stands under, outermost first and
    /// without the title.
    pub fn headings_above(&self, positions: impl Iterator<Item = usize>) -> Vec<Vec<String>> {
        let mut all = Vec::new();
        let mut open: Vec<Heading<'_>> = Vec::new();
        let mut unread = 0;

        for position in positions {
            let headings = self.lines[unread..=position].iter();
            for heading in headings.filter_map(Line::heading) {
                open.retain(|outer| outer.level < heading.level);
                open.push(heading);
            }
            unread = position + 1;

            let own = usize::from(self.lines[position].heading().is_some());
            let above = open[..open.len() - own].iter();
            let above = above.filter(|heading| heading.level > 1);
            let texts = above.map(|heading| shorten(heading.text, LONGEST_HEADING).into_owned());
            all.push(texts.collect());
        }
        all
    }

    pub fn warnings(&self) -> Vec<String> {
        let message = "this code fence is never closed, so no task below it was read";
        let places = self.open_fence.map(|position| self.place(position));
        places.iter().map(|place| place.message(message)).collect()
    }

    fn hide_examples(&mut self, body: &str) {
        let line_ends: Vec<usize> = body.match_indices('\n').map(|(at, _)| at).collect();
        let mut fences = Vec::new();

        for (event, bytes) in Parser::new(body).into_offset_iter() {
            let first = line_ends.partition_point(|&end| end < bytes.start);
            let last = line_ends.partition_point(|&end| end + 1 < bytes.end);
            let lines = self.body_start + first..self.body_start + last + 1;

            match event {
                Event::Start(Tag::CodeBlock(CodeBlockKind::Fenced(language))) => {
                    fences.push(self.fence(lines, !language.is_empty()));
                }
                Event::Start(Tag::HtmlBlock) if body[bytes].trim_start().starts_with("<!--") => {
                    self.hide(lines);
                }
                _ => {}
            }
        }
        self.hide_fences(&fences);
    }

    fn fence(&self, lines: Range<usize>, has_language: bool) -> CodeFence {
        let opening = &self.lines[lines.start].text;
        let from_marker = &opening[opening.find(['`', '~']).unwrap_or(0)..];
        let language = from_marker.trim_start_matches(['`', '~']);
        let marker = &from_marker[..from_marker.len() - language.len()];

        let inner_opening = (lines.start + 1..lines.end).find(|&position| {
            let language = self.lines[position].text.trim().strip_prefix(marker);
            language.is_some_and(|language| language.starts_with(char::is_alphabetic))
        });
        let last_line = &self.lines[lines.end - 1].text;

        CodeFence {
            is_closed: lines.len() > 1 && last_line.trim_end().ends_with(marker),
            lines,
            has_language,
            inner_opening,
        }
    }

    /// Writers nest fences of one length, which CommonMark does not allow: the inner block's end
    /// closes the outer block, and the outer block's end opens a new one, which would hide real
    /// tasks. Such a pair is read as it was meant.
    fn hide_fences(&mut self, fences: &[CodeFence]) {
        let mut outer_start = None;

        for fence in fences {
            let runs_on = fence.inner_opening.is_some() || !fence.is_closed;
            if let Some(start) = outer_start.take_if(|_| runs_on && !fence.has_language) {
                self.hide(start..fence.lines.start + 1);
                self.hide(fence.inner_opening.unwrap_or(fence.lines.end)..fence.lines.end);
                continue;
            }

            self.hide(fence.lines.clone());
            if fence.inner_opening.is_some() {
                outer_start = Some(fence.lines.start);
            }
            if !fence.is_closed && fence.lines.len() > 1 && fence.lines.end == self.lines.len() {
                self.open_fence = Some(fence.lines.start);
            }
        }
    }

    fn hide(&mut self, lines: Range<usize>) {
        for line in &mut self.lines[lines] {
            line.is_prose = false;
        }
    }
}

impl Line {
    pub fn heading(&self) -> Option<Heading<'_>> {
        self.shaped_as_heading().filter(|_| self.is_prose)
    }

    /// The heading that the line would be if it were prose.
    pub fn shaped_as_heading(&self) -> Option<Heading<'_>> {
        let marked = self.text.trim_start();
        let text = marked.trim_start_matches('#');
        let level = marked.len() - text.len();

        let is_heading = (1..=6).contains(&level) && text.starts_with(char::is_whitespace);
        is_heading.then(|| Heading {
            level,
            text: text.trim(),
        })
    }

    /// What follows the bullet or the number, if the line starts an item of a list.
    pub fn item(&self) -> Option<&str> {
        let text = self.text.trim_start();
        let after_number = text.trim_start_matches(|c: char| c.is_ascii_digit());
        let item = if after_number.len() < text.len() {
            after_number.strip_prefix(['.', ')'])?
        } else {
            text.strip_prefix(['-', '*', '+', '•', '◦', '▪', '·', '・', '–', '—'])?
        };

        let is_set_off = item.starts_with(char::is_whitespace) || item.starts_with('[');
        (self.is_prose && is_set_off).then(|| item.trim())
    }

    /// Whether the line is a rule, or the line under a heading.
    pub fn is_rule(&self) -> bool {
        let text = self.text.trim();
        self.is_prose && text.len() >= 3 && text.chars().all(|c| "-=*_".contains(c))
    }

    pub fn is_blank(&self) -> bool {
        self.text.trim().is_empty()
    }

    pub fn indent(&self) -> usize {
        self.text.len() - self.text.trim_start().len()
    }
}

fn ensure_readable(source: &Source, start: &Place) -> Result<()> {
    let text = source.text();
    let is_unread = source.damage == Some(Damage::TooLarge);
    limits::ensure_size(if is_unread { usize::MAX } else { text.len() }, start)?;

    let malformed = source
        .damage
        .and_then(|_| text.find(char::REPLACEMENT_CHARACTER));
    if let Some(offset) = malformed.or(text.find('\0')) {
        let (line, _) = source.position(offset);
        let place = Place {
            line,
            ..start.clone()
        };
        return Err(place.error("the file is not UTF-8 text; save it as UTF-8"));
    }
    Ok(())
}

fn front_matter(lines: &[&str]) -> Option<Range<usize>> {
    let opening = lines.iter().position(|line| !line.trim().is_empty())?;
    if lines[opening].trim() != "---" {
        return None;
    }

    // A file may also open with a rule. Front matter goes on with a key.
    let start = opening + 1;
    let length = lines[start..]
        .iter()
        .position(|line| line.trim_end() == "---")?;
    let mut content = lines[start..start + length].iter();
    let first = content.find(|line| !line.trim().is_empty() && !line.starts_with('#'))?;
    let (key, _) = first.split_once(':')?;
    let is_key = key.chars().all(|c| c.is_alphanumeric() || "_-".contains(c));
    is_key.then_some(start..start + length)
}

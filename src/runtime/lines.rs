//! Cuts output that comes in pieces into lines, in bounded memory.

use std::mem;

/// In bytes. No message of a model comes near it.
pub const LONGEST_LINE: usize = 8 << 20;

#[derive(Default)]
pub struct Lines {
    /// The start of a line whose end has not come yet.
    pending: Vec<u8>,
    /// Whether that line has grown past [`LONGEST_LINE`], and is being skipped.
    is_too_long: bool,
}

impl Lines {
    /// The lines that this piece completes, each with its line break.
    pub fn feed(&mut self, piece: &[u8]) -> Vec<Vec<u8>> {
        let mut lines = Vec::new();
        for part in piece.split_inclusive(|&byte| byte == b'\n') {
            self.is_too_long |= self.pending.len() + part.len() > LONGEST_LINE;
            if !self.is_too_long {
                self.pending.extend_from_slice(part);
            }
            if part.ends_with(b"\n") {
                lines.extend(self.end_line());
            }
        }
        lines
    }

    /// Takes what has come of a line as the whole of it.
    pub fn end_line(&mut self) -> Option<Vec<u8>> {
        let line = mem::take(&mut self.pending);
        let was_too_long = mem::take(&mut self.is_too_long);
        (!was_too_long && !line.is_empty()).then_some(line)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_line_of_any_length_is_skipped_in_bounded_memory() {
        let mut lines = Lines::default();
        assert_eq!(lines.feed(b"one\nt"), [b"one\n"]);

        let megabyte = vec![b'x'; 1 << 20];
        for _ in 0..20 {
            assert!(lines.feed(&megabyte).is_empty());
        }
        assert!(lines.pending.len() <= LONGEST_LINE);

        assert_eq!(lines.feed(b"x\ntwo\nthree"), [b"two\n"]);
        assert_eq!(lines.end_line().unwrap(), b"three");
    }
}

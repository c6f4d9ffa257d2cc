//! Looks files up by name in git's index file, which takes no process and no walk.
//!
//! The format is that of `gitformat-index`. A split or sparse index holds only some of the files.

use std::fs::File;
use std::io::{BufRead, BufReader, Read};
use std::path::Path;

use super::Repo;
use crate::os::git;
use crate::paths::{nfc, split_last};

/// The times, mode, size and such that start an entry.
const STAT_BYTES: usize = 40;
/// An object id is a SHA-1 or a SHA-256.
const ID_BYTES: [usize; 2] = [20, 32];
const FLAG_BYTES: usize = 2;
const HAS_MORE_FLAGS: u16 = 0x4000;
/// The flags hold the length of the path, or this if it is longer.
const LONGEST_STATED_PATH: usize = 0xfff;
const BUFFER_BYTES: usize = 64 << 10;

impl Repo {
    /// The tracked files under the root that have one of these names, which are sorted.
    /// `None` if there is no index that can be read.
    pub fn tracked_files_named(&self, names: &[&str]) -> Option<Vec<String>> {
        if !self.visible {
            return None;
        }

        let file = git::own_folder(&self.checkout)?.join("index");
        let mut sizes = ID_BYTES.into_iter();
        let found = sizes.find_map(|id_bytes| paths_named(&file, id_bytes, names))?;

        let from_root = found
            .iter()
            .filter_map(|path| self.relative(&self.checkout.join(path)));
        Some(from_root.collect())
    }
}

/// `None` if the file is no index, or none with ids of this size.
fn paths_named(file: &Path, id_bytes: usize, names: &[&str]) -> Option<Vec<String>> {
    let mut input = BufReader::with_capacity(BUFFER_BYTES, File::open(file).ok()?);
    let signature: [u8; 4] = take(&mut input)?;
    let version = u32::from_be_bytes(take(&mut input)?);
    let count = u32::from_be_bytes(take(&mut input)?);
    if &signature != b"DIRC" || !(2..=4).contains(&version) {
        return None;
    }

    let mut entries = Entries {
        input,
        id_bytes,
        is_compressed: version == 4,
        path: Vec::new(),
    };
    let mut found = Vec::new();
    for _ in 0..count {
        if let Ok(path) = str::from_utf8(entries.next_path()?) {
            let name = nfc(split_last(path).1);
            if names.binary_search(&&*name).is_ok() {
                found.push(path.to_owned());
            }
        }
    }

    // A file with a merge conflict has several entries.
    found.dedup();
    Some(found)
}

struct Entries {
    input: BufReader<File>,
    id_bytes: usize,
    /// Whether each path is written as a change to the one before, with no padding.
    is_compressed: bool,
    path: Vec<u8>,
}

impl Entries {
    fn next_path(&mut self) -> Option<&[u8]> {
        let mut fixed_bytes = STAT_BYTES + self.id_bytes;
        self.skip(fixed_bytes)?;

        let flags = u16::from_be_bytes(take(&mut self.input)?);
        fixed_bytes += FLAG_BYTES;
        if flags & HAS_MORE_FLAGS != 0 {
            self.skip(FLAG_BYTES)?;
            fixed_bytes += FLAG_BYTES;
        }

        let kept = if self.is_compressed {
            let dropped = self.number()?;
            self.path.len().checked_sub(dropped)?
        } else {
            0
        };
        self.path.truncate(kept);
        self.input.read_until(0, &mut self.path).ok()?;
        self.path.pop_if(|last| *last == 0)?;

        // One to eight zero bytes, of which one has been read, bring an entry to a multiple of eight.
        if !self.is_compressed {
            self.skip(7 - (fixed_bytes + self.path.len()) % 8)?;
        }

        let stated_length = usize::from(flags) & LONGEST_STATED_PATH;
        (self.path.len().min(LONGEST_STATED_PATH) == stated_length).then_some(&self.path)
    }

    /// A number in git's encoding of offsets: seven bits to a byte, and the high bit for "more".
    fn number(&mut self) -> Option<usize> {
        let mut number: usize = 0;
        loop {
            let [byte] = take(&mut self.input)?;
            number += usize::from(byte & 0x7f);
            if byte & 0x80 == 0 {
                return Some(number);
            }
            number = number.checked_add(1)?.checked_mul(0x80)?;
        }
    }

    fn skip(&mut self, bytes: usize) -> Option<()> {
        self.input.seek_relative(bytes.try_into().ok()?).ok()
    }
}

fn take<const N: usize>(input: &mut impl Read) -> Option<[u8; N]> {
    let mut bytes = [0; N];
    input.read_exact(&mut bytes).ok()?;
    Some(bytes)
}

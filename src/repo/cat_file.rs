//! Reads git's objects, as many as are asked for, through one `git cat-file`.

use std::io::{self, BufRead, BufReader, Read, Write};
use std::path::Path;
use std::process::{Child, ChildStdin, ChildStdout, Stdio};

use crate::os::git;

/// A running `git cat-file --batch`.
#[derive(Debug)]
pub struct CatFile {
    child: Child,
    requests: ChildStdin,
    answers: BufReader<ChildStdout>,
}

pub struct Object {
    /// The bytes in an id: 20 for SHA-1 and 32 for SHA-256.
    id_length: usize,
    pub bytes: Vec<u8>,
}

impl CatFile {
    pub fn start(checkout: &Path) -> io::Result<Self> {
        let mut child = git::command(checkout)
            .args(["cat-file", "--batch"])
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .spawn()?;
        let requests = child.stdin.take().expect("standard input is piped");
        let answers = child.stdout.take().expect("standard output is piped");

        Ok(Self {
            child,
            requests,
            answers: BufReader::new(answers),
        })
    }

    /// `None` if git has no object of that name.
    pub fn read(&mut self, name: &str) -> io::Result<Option<Object>> {
        self.requests.write_all(format!("{name}\n").as_bytes())?;

        let mut header = String::new();
        self.answers.read_line(&mut header)?;
        let fields: Vec<&str> = header.split_whitespace().collect();
        let (id, size) = match fields[..] {
            [id, _kind, size] => (id, size),
            [_, "missing"] => return Ok(None),
            _ => return Err(io::Error::other("`git cat-file` gave no answer")),
        };

        let mut bytes = vec![0; size.parse().map_err(io::Error::other)?];
        let mut line_end = [0];
        self.answers.read_exact(&mut bytes)?;
        self.answers.read_exact(&mut line_end)?;

        Ok(Some(Object {
            id_length: id.len() / 2,
            bytes,
        }))
    }
}

impl Drop for CatFile {
    fn drop(&mut self) {
        self.child.kill().and_then(|()| self.child.wait()).ok();
    }
}

impl Object {
    /// Reads the object as a tree, and gives the mode, name and id of each entry.
    ///
    /// An entry is stored as `MODE NAME`, a zero byte, and an id in binary.
    pub fn tree_entries(&self) -> io::Result<Vec<[String; 3]>> {
        let mut rest = &self.bytes[..];
        let mut entries = Vec::new();

        while !rest.is_empty() {
            let mut head = Vec::new();
            let mut id = vec![0; self.id_length];
            rest.read_until(0, &mut head)?;
            rest.read_exact(&mut id)?;

            let head = String::from_utf8_lossy(&head[..head.len() - 1]);
            let Some((mode, name)) = head.split_once(' ') else {
                return Err(io::Error::other("a tree is damaged"));
            };
            entries.push([mode.to_owned(), name.to_owned(), hexadecimal(&id)]);
        }
        Ok(entries)
    }
}

fn hexadecimal(bytes: &[u8]) -> String {
    let digits = bytes.iter().flat_map(|byte| [byte >> 4, byte & 0xf]);
    digits
        .filter_map(|digit| char::from_digit(digit.into(), 16))
        .collect()
}

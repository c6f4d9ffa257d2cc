//! Reads git's objects, as many as are asked for, through one `git cat-file`.

use std::io::{self, BufRead, BufReader, Read, Write};
use std::path::Path;
use std::process::{Child, ChildStdin, ChildStdout, Stdio};

use crate::os::git;

#[derive(Debug)]
pub struct Objects {
    child: Child,
    requests: ChildStdin,
    answers: BufReader<ChildStdout>,
}

pub struct Object {
    /// In bytes: 20 for SHA-1 and 32 for SHA-256.
    id_length: usize,
    pub bytes: Vec<u8>,
}

/// A name in a tree.
pub struct TreeEntry {
    pub mode: String,
    pub name: String,
    pub id: String,
}

impl Objects {
    pub fn open(checkout: &Path) -> io::Result<Self> {
        let mut child = git::command(checkout)
            .args(["cat-file", "--batch"])
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .spawn()?;
        let (requests, answers) = child
            .stdin
            .take()
            .zip(child.stdout.take())
            .expect("both are piped");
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
        let (id, size) = match header.split_whitespace().collect::<Vec<_>>()[..] {
            [id, _kind, size] => (id, size.parse().map_err(io::Error::other)?),
            [_, "missing"] => return Ok(None),
            _ => return Err(io::Error::other("`git cat-file` gave no answer")),
        };
        let mut bytes = vec![0; size];
        self.answers.read_exact(&mut bytes)?;
        self.answers.read_exact(&mut [0; b"\n".len()])?;
        Ok(Some(Object {
            id_length: id.len() / 2,
            bytes,
        }))
    }
}

impl Drop for Objects {
    fn drop(&mut self) {
        self.child.kill().and_then(|()| self.child.wait()).ok();
    }
}

impl Object {
    /// A tree is a run of `MODE NAME`, a zero byte, and an id in binary.
    pub fn tree_entries(&self) -> io::Result<Vec<TreeEntry>> {
        let mut rest = &self.bytes[..];
        let mut entries = Vec::new();
        while !rest.is_empty() {
            let (mut head, mut id) = (Vec::new(), vec![0; self.id_length]);
            rest.read_until(0, &mut head)?;
            rest.read_exact(&mut id)?;
            let head = String::from_utf8_lossy(&head[..head.len() - 1]);
            let (mode, name) = head
                .split_once(' ')
                .ok_or_else(|| io::Error::other("a tree is damaged"))?;
            let id = id
                .iter()
                .flat_map(|byte| [byte >> 4, byte & 15])
                .filter_map(|digit| char::from_digit(digit.into(), 16));
            entries.push(TreeEntry {
                mode: mode.to_owned(),
                name: name.to_owned(),
                id: id.collect(),
            });
        }
        Ok(entries)
    }
}

//! One line of `facts.jsonl`: a JSON array of a checksum and an entry.
//!
//! The checksum covers the line before it too. So a fact that was changed, lost or moved shows as damage, and the fold
//! never meets a task or a job that does not exist.

use sha1_smol::Sha1;

use crate::run::model::Entry;

const DIGITS: usize = 8;

/// The checksum of the last line.
#[derive(Default)]
pub struct Checksum(String);

impl Checksum {
    pub fn encode(&mut self, entry: &Entry) -> String {
        let json = serde_json::to_string(entry).expect("every key of a fact is a string");
        self.0 = self.after(json.as_bytes());
        format!("[\"{}\",{json}]\n", self.0)
    }

    /// An error goes on from "line 3".
    pub fn decode(&mut self, line: &[u8]) -> Result<Entry, String> {
        let (checksum, json) = split(line).ok_or("is not a fact")?;
        let expected = self.after(json);
        if checksum != expected.as_bytes() {
            return Err("was changed, or a line before it is missing".to_owned());
        }

        let entry = serde_json::from_slice(json)
            .map_err(|cause| format!("cannot be understood: {cause}"))?;
        self.0 = expected;
        Ok(entry)
    }

    fn after(&self, json: &[u8]) -> String {
        let mut hash = Sha1::from(&self.0);
        hash.update(json);
        hash.digest().to_string()[..DIGITS].to_owned()
    }
}

fn split(line: &[u8]) -> Option<(&[u8], &[u8])> {
    let inside = line.strip_prefix(b"[\"")?.strip_suffix(b"]\n")?;
    let (checksum, rest) = inside.split_at_checked(DIGITS)?;
    Some((checksum, rest.strip_prefix(b"\",")?))
}

//! The file that a `file:` URI names, whether or not the editor escaped it.

use std::path::PathBuf;

use percent_encoding::percent_decode_str;

/// `None` for another scheme, such as that of a buffer which was never saved.
pub fn file_of(uri: &str) -> Option<PathBuf> {
    let (host, path) = host_and_path(uri)?;
    let path = if cfg!(windows) {
        windows_path(&host, &path)
    } else {
        path
    };
    Some(path.into())
}

/// A file has no query or fragment, so a bare `?` or `#` is part of its name.
fn host_and_path(uri: &str) -> Option<(String, String)> {
    let (scheme, rest) = uri.split_once(':')?;
    if !scheme.eq_ignore_ascii_case("file") {
        return None;
    }

    let (host, path) = match rest.strip_prefix("//") {
        Some(rest) => rest.split_at(rest.find('/').unwrap_or(rest.len())),
        None => ("", rest),
    };
    Some((decode(host), decode(path)))
}

fn decode(text: &str) -> String {
    percent_decode_str(text).decode_utf8_lossy().into_owned()
}

fn windows_path(host: &str, path: &str) -> String {
    let joined = if host.contains(':') {
        // Some editors put the drive where the host belongs.
        format!("{host}{path}")
    } else if !host.is_empty() && host != "localhost" {
        format!("//{host}{path}")
    } else if path.get(2..3) == Some(":") {
        path.trim_start_matches('/').to_owned()
    } else {
        path.to_owned()
    };
    joined.replace('/', "\\")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_spelling_of_a_windows_file_is_read() {
        for (uri, expected) in [
            ("file:///c%3A/my%20work/a", r"c:\my work\a"),
            ("file:///C:/my work/#1/a", r"C:\my work\#1\a"),
            (r"file:///C:\work\a", r"C:\work\a"),
            ("file://C:/work/a", r"C:\work\a"),
            ("FILE:/C:/work/a", r"C:\work\a"),
            ("file://localhost/C:/work/a", r"C:\work\a"),
            ("file://wsl%24/Debian/a", r"\\wsl$\Debian\a"),
            ("file:////server/share/a", r"\\server\share\a"),
        ] {
            let (host, path) = host_and_path(uri).unwrap();
            assert_eq!(windows_path(&host, &path), expected, "{uri}");
        }
        assert_eq!(file_of("untitled:Untitled-1"), None);
    }
}

//! Reads the many spellings that Windows has for one path.

/// What Windows passes to the file system as it is. Each may come before a drive, or before `UNC\` and a share.
const VERBATIM_PREFIXES: [&str; 3] = [r"\\?\", r"\\.\", r"\??\"];

/// Whether a path starts at a drive, a share or a device.
pub fn is_absolute(path: &str) -> bool {
    path.starts_with(r"\\") || (has_drive(path) && path[2..].starts_with(['\\', '/']))
}

/// `C:\a` for `\\?\C:\a`, and `\\server\share` for `\\?\UNC\server\share`. Any other path stays as it is.
pub fn without_prefix(path: &str) -> String {
    let mut prefixes = VERBATIM_PREFIXES.iter();
    let Some(rest) = prefixes.find_map(|prefix| path.strip_prefix(prefix)) else {
        return path.to_owned();
    };

    match rest.split_once('\\') {
        Some((first, share)) if first.eq_ignore_ascii_case("UNC") => format!(r"\\{share}"),
        _ if has_drive(rest) => rest.to_owned(),
        _ => path.to_owned(),
    }
}

/// The plain, absolute form of what `given` names from a folder, or why that is in doubt.
pub fn place(folder: &str, given: &str) -> Result<String, &'static str> {
    let given = without_prefix(&given.replace('/', r"\"));
    let whole = if has_drive(&given) || given.starts_with('\\') {
        given
    } else {
        let folder = without_prefix(&folder.replace('/', r"\"));
        format!(r"{folder}\{given}")
    };
    let (volume, below) = split_volume(&whole)?;

    // Windows settles `..` by the text, before it follows any link.
    let mut names = Vec::new();
    for name in below.split('\\') {
        match name {
            "" | "." => {}
            ".." => {
                names.pop();
            }
            _ => names.push(unambiguous(name)?),
        }
    }
    Ok(format!(r"{volume}\{}", names.join(r"\")))
}

/// The drive or the share, and what follows it.
fn split_volume(path: &str) -> Result<(String, &str), &'static str> {
    if VERBATIM_PREFIXES
        .iter()
        .any(|prefix| path.starts_with(prefix))
    {
        return Err("it names a device, and no drive or share");
    }

    if let Some(network) = path.strip_prefix(r"\\") {
        let mut parts = network.splitn(3, '\\');
        let server = parts.next().unwrap_or_default();
        let share = parts.next().unwrap_or_default();
        if server.is_empty() || share.is_empty() {
            return Err("it names no server and share");
        }
        return Ok((
            format!(r"\\{server}\{share}"),
            parts.next().unwrap_or_default(),
        ));
    }

    // `C:a` starts at a folder that each process has for itself. Git Bash reads `/c/a` as `C:\a`, and Windows does not.
    if !is_absolute(path) {
        return Err("it needs both a drive and a backslash, as in `C:\\`");
    }
    let (drive, below) = path.split_at(2);
    Ok((drive.to_ascii_uppercase(), below))
}

fn unambiguous(name: &str) -> Result<&str, &'static str> {
    if name.ends_with(['.', ' ']) {
        return Err("some programs drop a dot or a space at the end of a name, and others keep it");
    }
    if name.contains(':') {
        return Err("a `:` in a name stands for a stream of another file");
    }
    Ok(name)
}

fn has_drive(path: &str) -> bool {
    matches!(path.as_bytes(), [letter, b':', ..] if letter.is_ascii_alphabetic())
}

#[cfg(test)]
mod tests {
    use super::*;

    const FOLDER: &str = r"C:\my work\repo";

    #[test]
    fn every_spelling_of_a_file_gives_one_path() {
        for spelling in [
            r"src\é.ts",
            "src/é.ts",
            r".\src\\gen\..\é.ts",
            r"..\repo\src\é.ts",
            r"c:\my work\repo\src\é.ts",
            "C:/my work/repo/src/é.ts",
            r"C:\..\my work\repo\src\é.ts",
            r"\\?\C:\my work\repo\src\é.ts",
            r"\\.\c:\my work\repo\src\é.ts",
            r"\??\C:\my work\repo\src\é.ts",
            "//?/C:/my work/repo/src/é.ts",
        ] {
            for folder in [FOLDER, r"\\?\C:\my work\repo\", "c:/my work/repo"] {
                let placed = place(folder, spelling);
                assert_eq!(
                    placed.as_deref(),
                    Ok(r"C:\my work\repo\src\é.ts"),
                    "{spelling}"
                );
            }
        }
    }

    #[test]
    fn a_share_is_a_top_that_no_path_climbs_out_of() {
        for spelling in [
            r"\\host\code\a",
            r"\\?\unc\host\code\a",
            "//host/code/../../a",
            r"..\a",
        ] {
            let placed = place(r"\\?\UNC\host\code\repo", spelling);
            assert_eq!(placed.as_deref(), Ok(r"\\host\code\a"), "{spelling}");
        }
    }

    #[test]
    fn what_programs_would_read_differently_is_refused() {
        for spelling in [
            "C:a.ts",
            "C:",
            r"\my work\repo\a.ts",
            "/c/my work/repo/a.ts",
            "teamplan.toml.",
            r"src \a.ts",
            "teamplan.toml::$DATA",
            r".git::$INDEX_ALLOCATION\config",
            r"\\?\Volume{0}\repo\a.ts",
            r"\\?\GLOBALROOT\Device\HarddiskVolume1\a.ts",
            r"\\.\pipe\a",
            r"\\host",
        ] {
            assert!(place(FOLDER, spelling).is_err(), "{spelling}");
        }
    }
}

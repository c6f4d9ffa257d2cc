//! Makes the folders in the home that tools make on first use, since inside the fence they could not.

use std::env;
use std::fs;

use super::closed_folders::ClosedFolders;
use crate::os::process::is_on_path;

/// Folders that many tools share, and those of Claude Code.
const COMMON: &[&str] = &[
    ".cache",
    ".claude",
    ".config",
    ".local/bin",
    ".local/share",
    ".local/state/claude",
];

/// Programs, each with a folder of its own. That is made only where the program is installed.
const BY_PROGRAM: &[(&str, &str)] = &[
    ("bun", ".bun"),
    ("bundle", ".bundle"),
    ("cargo", ".cargo"),
    ("dart", ".pub-cache"),
    ("dotnet", ".dotnet"),
    ("dotnet", ".nuget"),
    ("gem", ".gem"),
    ("go", "go"),
    ("java", ".gradle"),
    ("java", ".m2"),
    ("mix", ".hex"),
    ("mix", ".mix"),
    ("npm", ".npm"),
    ("pnpm", ".local/state/pnpm"),
    ("yarn", ".yarn"),
];

/// Makes only those that the fence would be in the way of. One that cannot be made is left to its tool to report.
pub fn make(closed: &ClosedFolders) {
    let Some(home) = env::home_dir().filter(|home| home.is_dir()) else {
        return;
    };

    let installed = BY_PROGRAM.iter().filter(|(program, _)| is_on_path(program));
    for folder in COMMON.iter().chain(installed.map(|(_, folder)| folder)) {
        let folder = home.join(folder);
        if closed.prevent_making(&folder) {
            fs::create_dir_all(folder).ok();
        }
    }
}

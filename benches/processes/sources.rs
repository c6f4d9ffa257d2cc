//! A large repository of source files that import one another, with some history.

use std::fmt::Write;
use std::fs;
use std::path::{Path, PathBuf};

use crate::scratch::{Scratch, git};

const MODULES: usize = 1000;
const FILES_IN_A_MODULE: usize = 100;
const FILE_BYTES: usize = 4000;
const COMMITS: usize = 30;

/// 100,000 TypeScript files of about 4 KB.
pub fn repository(scratch: &Scratch) -> PathBuf {
    let repository = scratch.repository();
    for module in 0..MODULES {
        fs::create_dir_all(repository.join(format!("src/module{module}"))).unwrap();
        for file in 0..FILES_IN_A_MODULE {
            fs::write(repository.join(path(module, file)), source(module, file)).unwrap();
        }
    }
    commit(&repository, "src");

    for number in 0..COMMITS {
        let module = number % 10;
        for file in [0, number + 1] {
            let text = format!("{}// Change {number}\n", source(module, file));
            fs::write(repository.join(path(module, file)), text).unwrap();
        }
        commit(&repository, &format!("src/module{module}"));
    }
    repository
}

/// Two files in each of five modules, four of which import the fifth.
pub fn ten_paths() -> Vec<String> {
    let modules = [1, 4, 5, 6, 7].into_iter();
    modules
        .flat_map(|module| [path(module, 0), path(module, 1)])
        .collect()
}

fn path(module: usize, file: usize) -> String {
    format!("src/module{module}/file{file}.ts")
}

/// Imports a file of its own module, and one of an earlier module.
fn source(module: usize, file: usize) -> String {
    let mut text = format!(
        "import {{ step0 as near }} from './file{}';\nimport {{ step0 as far }} from '../module{}/file{file}';\n",
        file / 2,
        module / 4,
    );

    let mut step = 0;
    while text.len() < FILE_BYTES {
        let body = format!("  return near(value + {module}) * far(value - {file});");
        writeln!(
            text,
            "export function step{step}(value: number): number {{\n{body}\n}}"
        )
        .unwrap();
        step += 1;
    }
    text
}

fn commit(repository: &Path, folder: &str) {
    git(repository, &["add", folder]);

    // A repack in the background would run beside the measurement.
    let message = "--message=Change the code";
    git(
        repository,
        &["-c", "gc.auto=0", "commit", "--quiet", message],
    );
}

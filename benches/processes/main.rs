//! Times whole processes of the release binary and prints a Markdown table: `cargo bench [-- FILTER]`.

mod bench;
mod groups;
mod memory;
mod plans;
mod process;
mod row;
mod scratch;
mod sources;

use std::env;

fn main() {
    let arguments: Vec<String> = env::args().skip(1).collect();
    if let [flag, command @ ..] = arguments.as_slice()
        && flag == memory::FLAG
    {
        return memory::run_and_report(command);
    }
    // `cargo test --all-targets` also runs this program, without the flag and against a debug binary.
    if arguments.iter().any(|argument| argument == "--bench") {
        let filters = arguments
            .into_iter()
            .filter(|argument| !argument.starts_with("--"))
            .collect();
        groups::run(&bench::Bench::start(filters));
    }
}

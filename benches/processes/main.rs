//! Times whole processes of the release binary and prints a Markdown table: `cargo bench [-- FILTER]`.

mod bench;
mod groups;
mod plans;
mod process;
mod row;
mod scratch;
mod sources;
mod stand_in;
mod usage;

use std::env;

fn main() {
    let arguments: Vec<String> = env::args().skip(1).collect();
    if let [flag, command @ ..] = arguments.as_slice()
        && flag == usage::FLAG
    {
        usage::run_and_report(command);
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

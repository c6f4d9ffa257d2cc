//! The `teamplan` command.

fn main() -> std::process::ExitCode {
    teamplan::main()
}

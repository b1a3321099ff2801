//! The `navscope` program.

fn main() -> std::process::ExitCode {
    navscope::internal::main()
}

//! The `navscope` program.

// glibc's allocator never gives back the peak of each of its many arenas, so a window would only ever grow.
#[cfg(all(target_os = "linux", target_env = "gnu"))]
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

fn main() -> std::process::ExitCode {
    navscope::internal::main()
}

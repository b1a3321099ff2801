//! The `navscope` program.

// glibc keeps the peak of every thread's arena, so a window would only ever grow. The program therefore allocates
// through mimalloc. The GL driver still uses glibc's heap, and an idle window returns the free pages of both. The
// library sets no allocator: that is its user's choice.
#[cfg(all(target_os = "linux", target_env = "gnu"))]
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

fn main() -> std::process::ExitCode {
    navscope::internal::main()
}

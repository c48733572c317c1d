//! The `longshot` program.

/// It uses huge pages and keeps what was freed, which spares a large scene most of its page faults.
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

fn main() -> std::process::ExitCode {
    longshot::App::new().run()
}

//! The `longshot` program.

fn main() -> std::process::ExitCode {
    longshot::App::new().run()
}

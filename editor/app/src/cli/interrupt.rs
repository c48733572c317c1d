//! Ctrl+C and other requests to end, which would otherwise leave unfinished files behind.

/// Has `tidy` run before a signal ends the process. What it returns is held until the end.
pub(crate) fn tidy_before_signals_kill<T>(tidy: impl Fn() -> T + Send + 'static) {
    let handler = move || {
        let _held = tidy();
        end_as_interrupted();
    };
    // It fails if a program that embeds the editor has a handler of its own.
    keeping_chosen_actions(|| _ = ctrlc::set_handler(handler));
}

/// `ctrlc` takes a signal even if it is ignored, as under `nohup`.
#[cfg(unix)]
#[allow(unsafe_code, reason = "calls into the C library")]
fn keeping_chosen_actions(install: impl FnOnce()) {
    use std::ptr::{null, null_mut};
    let before = [libc::SIGINT, libc::SIGTERM, libc::SIGHUP].map(|signal| {
        // SAFETY: all zeros is a valid `sigaction`, and the call only fills it in.
        unsafe {
            let mut action: libc::sigaction = std::mem::zeroed();
            libc::sigaction(signal, null(), &mut action);
            (signal, action)
        }
    });
    install();
    for (signal, action) in before.iter().filter(|(_, action)| action.sa_sigaction != libc::SIG_DFL) {
        // SAFETY: it is the action that the signal had.
        unsafe { libc::sigaction(*signal, action, null_mut()) };
    }
}

#[cfg(not(unix))]
fn keeping_chosen_actions(install: impl FnOnce()) {
    install();
}

/// A shell leaves its loop only if the command died of the signal.
#[allow(unsafe_code, reason = "calls into the C library")]
fn end_as_interrupted() -> ! {
    #[cfg(unix)]
    // SAFETY: neither call takes a pointer to anything of ours.
    unsafe {
        libc::signal(libc::SIGINT, libc::SIG_DFL);
        libc::raise(libc::SIGINT);
    }
    std::process::exit(130)
}

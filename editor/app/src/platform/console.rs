//! Windows gives a program either a console or none. Longshot has one, so that shells wait for its commands
//! and show their output, and the editor lets go of a console that was opened only for it.

/// Closes the console if no other process shares it, as after a start from Explorer. Returns whether there
/// is still one.
#[cfg(windows)]
#[allow(unsafe_code, reason = "a call into Windows")]
pub(crate) fn release_own_console() -> bool {
    use windows_sys::Win32::System::Console::{FreeConsole, GetConsoleProcessList};
    let mut processes = [0; 2];
    // SAFETY: the list has room for the two entries asked for, and writes to a freed console just fail.
    unsafe { GetConsoleProcessList(processes.as_mut_ptr(), 2) != 1 || FreeConsole() == 0 }
}

#[cfg(not(windows))]
pub(crate) fn release_own_console() -> bool {
    true
}

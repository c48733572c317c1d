//! What this process has used so far.

#![allow(unsafe_code, reason = "calls into the operating system")]

#[derive(Debug, Clone, Copy)]
pub(crate) struct Usage {
    /// Of all threads.
    pub(crate) cpu_seconds: f64,
    /// The most memory that has been resident.
    pub(crate) peak_bytes: u64,
}

impl Usage {
    #[cfg(unix)]
    pub(crate) fn now() -> Self {
        // SAFETY: the structure is plain numbers, and the call only fills it.
        let usage = unsafe {
            let mut usage: libc::rusage = std::mem::zeroed();
            libc::getrusage(libc::RUSAGE_SELF, &mut usage);
            usage
        };
        let seconds = |time: libc::timeval| time.tv_sec as f64 + time.tv_usec as f64 / 1e6;
        Self {
            cpu_seconds: seconds(usage.ru_utime) + seconds(usage.ru_stime),
            peak_bytes: usage.ru_maxrss as u64 * 1024,
        }
    }

    #[cfg(windows)]
    pub(crate) fn now() -> Self {
        use windows_sys::Win32::Foundation::FILETIME;
        use windows_sys::Win32::System::ProcessStatus::{K32GetProcessMemoryInfo, PROCESS_MEMORY_COUNTERS};
        use windows_sys::Win32::System::Threading::{GetCurrentProcess, GetProcessTimes};
        let [mut created, mut exited, mut kernel, mut user] = [FILETIME::default(); 4];
        let mut memory = PROCESS_MEMORY_COUNTERS::default();
        // SAFETY: the calls only fill the structures given, whose sizes are right.
        unsafe {
            GetProcessTimes(GetCurrentProcess(), &mut created, &mut exited, &mut kernel, &mut user);
            K32GetProcessMemoryInfo(GetCurrentProcess(), &mut memory, size_of_val(&memory) as u32);
        }
        let seconds = |time: FILETIME| {
            (u64::from(time.dwHighDateTime) << 32 | u64::from(time.dwLowDateTime)) as f64 / 1e7
        };
        Self { cpu_seconds: seconds(kernel) + seconds(user), peak_bytes: memory.PeakWorkingSetSize as u64 }
    }
}

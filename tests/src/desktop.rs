//! A private X display with a window manager.

use std::io::{BufRead, BufReader};
use std::process::{Child, Command, Stdio};

use crate::wait_until;

/// No mouse bindings, so that Alt+drag reaches the program; no frames, so that windows are where they are put.
const OPENBOX_CONFIG: &str = r#"<openbox_config xmlns="http://openbox.org/3.4/rc">
  <theme><animateIconify>no</animateIconify></theme><mouse/>
  <keyboard><keybind key="A-F4"><action name="Close"/></keybind></keyboard>
  <applications><application class="*"><decor>no</decor></application></applications>
</openbox_config>"#;

/// Xvfb and Openbox, stopped when dropped.
pub struct Desktop {
    display: String,
    processes: Vec<Child>,
    _folder: tempfile::TempDir,
}

fn spawn(command: &mut Command) -> Child {
    command
        .stderr(Stdio::null())
        .spawn()
        .unwrap_or_else(|error| panic!("{command:?}: {error}; see scripts/test"))
}

impl Desktop {
    /// Starts a 1920×1080 desktop.
    pub fn start() -> Self {
        let arguments = ["-displayfd", "1", "-screen", "0", "1920x1080x24", "-nolisten", "tcp", "-noreset"];
        let mut server = spawn(Command::new("Xvfb").args(arguments).stdout(Stdio::piped()));
        let mut number = String::new();
        BufReader::new(server.stdout.take().unwrap()).read_line(&mut number).unwrap();
        let folder = tempfile::tempdir().unwrap();
        let (config, ready) = (folder.path().join("rc.xml"), folder.path().join("ready"));
        std::fs::write(&config, OPENBOX_CONFIG).unwrap();
        let mut desktop =
            Self { display: format!(":{}", number.trim()), processes: vec![server], _folder: folder };
        assert!(!number.is_empty(), "Xvfb did not start");
        let mut manager = Command::new("openbox");
        manager.arg("--sm-disable").arg("--config-file").arg(config);
        manager.arg("--startup").arg(format!("touch '{}'", ready.display())).stdout(Stdio::null());
        let manager = spawn(desktop.host(&mut manager));
        desktop.processes.push(manager);
        wait_until("Openbox has started", || ready.exists());
        desktop
    }

    /// Sets `command` to show its windows here.
    pub fn host<'c>(&self, command: &'c mut Command) -> &'c mut Command {
        command.env("DISPLAY", &self.display).env("SDL_VIDEODRIVER", "x11")
    }

    /// Runs xdotool here, and returns what it printed. `line` is split at spaces.
    #[track_caller]
    pub fn xdotool(&self, line: &str) -> String {
        self.try_xdotool(&line.split_whitespace().collect::<Vec<_>>())
            .unwrap_or_else(|| panic!("xdotool {line} failed"))
    }

    /// As [`xdotool`](Self::xdotool), or `None` if it fails.
    pub fn try_xdotool(&self, arguments: &[&str]) -> Option<String> {
        let mut command = Command::new("xdotool");
        let output = self.host(&mut command).env("LC_ALL", "C.UTF-8").args(arguments).output();
        let output = output.expect("xdotool is needed; see scripts/test");
        output.status.success().then(|| String::from_utf8_lossy(&output.stdout).trim().into())
    }

    /// Waits for a visible window of process `pid`, or of one that it launched, and returns its id.
    pub fn window_of(&self, pid: u32) -> String {
        let mut found = None;
        wait_until("the window appears", || {
            let launched = std::fs::read_to_string(format!("/proc/{pid}/task/{pid}/children"));
            let pids = format!("{pid} {}", launched.unwrap_or_default());
            found = pids.split_whitespace().find_map(|pid| {
                self.try_xdotool(&["search", "--all", "--onlyvisible", "--pid", pid, "--name", "Longshot"])
            });
            found.is_some()
        });
        found.unwrap().lines().last().unwrap().into()
    }
}

impl Drop for Desktop {
    fn drop(&mut self) {
        for process in self.processes.iter_mut().rev() {
            // Asked nicely, Xvfb removes its socket.
            let asked = Command::new("sh").arg("-c").arg(format!("kill {}", process.id())).status();
            if !asked.is_ok_and(|status| status.success()) {
                _ = process.kill();
            }
            _ = process.wait();
        }
    }
}

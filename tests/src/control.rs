//! A client of the control channel.

use std::io::{BufRead, BufReader, Read, Write};
use std::process::{Child, ChildStdin, Command, Stdio};
use std::sync::{Arc, Mutex, mpsc};
use std::thread::{self, JoinHandle};

use serde_json::{Value, json};

use crate::sandbox::assert_clean;
use crate::{Outcome, PATIENCE, wait_until};

/// A running editor. Dropping it quits, and asserts a clean exit.
pub struct Editor {
    child: Child,
    input: Option<ChildStdin>,
    replies: mpsc::Receiver<String>,
    log: Arc<Mutex<String>>,
    /// `None` once the editor has ended.
    log_reader: Option<JoinHandle<()>>,
    next_id: u64,
}

fn lines(stream: impl Read) -> impl Iterator<Item = String> {
    BufReader::new(stream)
        .split(b'\n')
        .map_while(Result::ok)
        .map(|line| String::from_utf8_lossy(&line).into_owned())
}

impl Editor {
    /// Starts `command`, which answers requests if it has `--control` among its arguments.
    pub fn start(command: &mut Command) -> Self {
        let mut child =
            command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
        let (stdout, stderr) = (child.stdout.take().unwrap(), child.stderr.take().unwrap());
        let (sender, replies) = mpsc::channel();
        // `renderdoccmd` shares standard output with the program that it starts.
        let mut printed = lines(stdout).filter(|line| !line.starts_with("Launching '"));
        thread::spawn(move || printed.try_for_each(|line| sender.send(line)));
        let log = Arc::new(Mutex::new(String::new()));
        let shared = log.clone();
        let log_reader =
            thread::spawn(move || lines(stderr).for_each(|line| *shared.lock().unwrap() += &(line + "\n")));
        Self { input: child.stdin.take(), child, replies, log, log_reader: Some(log_reader), next_id: 0 }
    }

    /// The process's id.
    pub fn pid(&self) -> u32 {
        self.child.id()
    }

    /// The memory that the process holds, the driver's and the layer's included.
    pub fn resident_bytes(&self) -> u64 {
        let status = std::fs::read_to_string(format!("/proc/{}/status", self.pid())).unwrap();
        let size = status.lines().find_map(|line| line.strip_prefix("VmRSS:")?.split_whitespace().next());
        size.unwrap().parse::<u64>().unwrap() << 10
    }

    /// Standard error so far.
    pub fn log(&self) -> String {
        self.log.lock().unwrap().clone()
    }

    /// Waits until standard error holds `text`.
    #[track_caller]
    pub fn wait_for_log(&self, text: &str) {
        wait_until(&format!("the log says \"{text}\""), || self.log().contains(text));
    }

    /// Sends a raw line without waiting for a reply.
    pub fn send(&mut self, line: impl AsRef<[u8]>) {
        // A dead editor is reported, with its log, by whoever waits for the reply.
        _ = self.input.as_mut().unwrap().write_all(&[line.as_ref(), b"\n"].concat());
    }

    /// The next whole reply.
    #[track_caller]
    pub fn reply(&mut self) -> Value {
        let line = self
            .replies
            .recv_timeout(PATIENCE)
            .unwrap_or_else(|error| panic!("no reply ({error}):\n{}", self.log()));
        serde_json::from_str(&line).unwrap_or_else(|error| panic!("{error}: {line}"))
    }

    /// A request's result, or its error object.
    #[track_caller]
    pub fn try_call(&mut self, method: &str, params: Value) -> Result<Value, Value> {
        self.next_id += 1;
        self.send(
            json!({"jsonrpc": "2.0", "id": self.next_id, "method": method, "params": params}).to_string(),
        );
        let mut reply = self.reply();
        assert_eq!(reply["id"], self.next_id, "{reply}");
        if reply.get("error").is_some() { Err(reply["error"].take()) } else { Ok(reply["result"].take()) }
    }

    /// The result of a request that must succeed.
    #[track_caller]
    pub fn call(&mut self, method: &str, params: Value) -> Value {
        let request = format!("{method} {params}");
        self.try_call(method, params).unwrap_or_else(|error| panic!("{request}: {error}\n{}", self.log()))
    }

    /// The `state` method.
    #[track_caller]
    pub fn state(&mut self) -> Value {
        self.call("state", json!({}))
    }

    /// Runs a command of the palette.
    #[track_caller]
    pub fn run(&mut self, command: &str) {
        self.call("run", json!({"command": command}));
    }

    /// The value of `Component.field`.
    #[track_caller]
    pub fn get(&mut self, entity: &str, property: &str) -> Value {
        self.call("get", json!({"entity": entity, "property": property}))
    }

    /// Sets `Component.field`.
    #[track_caller]
    pub fn set(&mut self, entity: &str, property: &str, value: Value) {
        self.call("set", json!({"entity": entity, "property": property, "value": value}));
    }

    /// Spawns a root entity with `components`.
    #[track_caller]
    pub fn spawn(&mut self, name: &str, components: Value) {
        self.call("spawn", json!({"name": name, "components": components}));
    }

    /// Polls `state` until `condition` holds, and returns that state.
    #[track_caller]
    pub fn wait_for(&mut self, what: &str, mut condition: impl FnMut(&Value) -> bool) -> Value {
        let mut state = Value::Null;
        wait_until(what, || {
            state = self.state();
            condition(&state)
        });
        state
    }

    /// Kills the editor, as a crash would.
    pub fn kill(&mut self) {
        _ = self.child.kill();
        assert_clean(&self.wait_for_exit().stderr);
    }

    /// Waits for the editor to end by itself, and asserts nothing about how.
    pub fn wait_for_exit(&mut self) -> Outcome {
        wait_until("the editor exits", || self.child.try_wait().unwrap().is_some());
        if let Some(reader) = self.log_reader.take() {
            reader.join().unwrap();
        }
        Outcome { code: self.child.wait().unwrap().code(), stdout: String::new(), stderr: self.log() }
    }

    /// Ends the input, which quits without saving, and asserts nothing about how the editor ends.
    pub fn hang_up(&mut self) -> Outcome {
        self.input = None;
        self.wait_for_exit()
    }
}

impl Drop for Editor {
    fn drop(&mut self) {
        if self.log_reader.is_some() && !thread::panicking() {
            assert_clean(&self.hang_up().success().stderr);
        } else if self.log_reader.is_some() {
            _ = self.child.kill();
            _ = self.child.wait();
            eprintln!("The editor's log:\n{}", self.log());
        }
    }
}

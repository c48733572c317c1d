//! The control channel: JSON-RPC 2.0, a line in and a line out. Whoever owns the streams calls [`handle`]
//! between frames.

mod editor;
mod entities;
mod links;
#[cfg(test)]
mod tests;

use std::any::Any;
use std::fmt::Display;
use std::rc::Rc;

use indexmap::IndexMap;
use serde::de::DeserializeOwned;
use serde_json::{Value, json};

use crate::Session;
pub use editor::state;

/// The longest request that is read.
pub const MAX_LINE_BYTES: usize = 256 << 20;

/// A JSON-RPC error. Any error or string converts to one.
#[derive(Debug)]
pub struct MethodError {
    code: i32,
    message: String,
}

impl MethodError {
    const PARSE: i32 = -32700;
    const INVALID_REQUEST: i32 = -32600;
    const NO_SUCH_METHOD: i32 = -32601;
    const INVALID_PARAMS: i32 = -32602;
    const FAILED: i32 = -32000;

    fn new(code: i32, message: impl Display) -> Self {
        Self { code, message: message.to_string() }
    }

    /// For a parameter that is wrong whatever the scene holds, such as a number that is out of range.
    pub fn bad_parameter(message: impl Display) -> Self {
        Self::new(Self::INVALID_PARAMS, message)
    }
}

impl<E: Display> From<E> for MethodError {
    fn from(error: E) -> Self {
        Self::new(Self::FAILED, error)
    }
}

/// What a method gives.
pub type MethodResult = Result<Value, MethodError>;

/// Gives `None` if the host is not the one that it needs.
type Method = Rc<dyn Fn(&mut dyn Any, &mut Session, &Value) -> Option<MethodResult>>;

#[derive(Default)]
pub(crate) struct Methods {
    by_name: IndexMap<String, Method>,
    state_fields: IndexMap<&'static str, fn(&Session) -> Value>,
    host_step: Option<HostStep>,
    /// Whether the reply to the request in hand waits for a save.
    awaits_save: bool,
}

/// Returns whether the host could take a step.
type HostStep = Rc<dyn Fn(&mut dyn Any, &mut Session) -> bool>;

pub(crate) fn register(session: &mut Session) {
    entities::register(session);
    editor::register(session);
}

impl Session {
    /// Adds a method to the control channel, or replaces one. Its parameters are read into a `P`.
    pub fn add_method<P: DeserializeOwned>(
        &mut self,
        name: &str,
        method: impl Fn(&mut Session, P) -> MethodResult + 'static,
    ) {
        let method = move |_: &mut dyn Any, session: &mut Session, params: &Value| {
            Some(read_params(params).and_then(|params| method(session, params)))
        };
        self.methods.by_name.insert(name.to_owned(), Rc::new(method));
    }

    /// As [`add_method`](Self::add_method), for one that needs the program round the session: the `host` of [`handle`].
    pub fn add_host_method<H: Any, P: DeserializeOwned>(
        &mut self,
        name: &str,
        method: impl Fn(&mut H, &mut Session, P) -> MethodResult + 'static,
    ) {
        let method = move |host: &mut dyn Any, session: &mut Session, params: &Value| {
            let host = host.downcast_mut()?;
            Some(read_params(params).and_then(|params| method(host, session, params)))
        };
        self.methods.by_name.insert(name.to_owned(), Rc::new(method));
    }

    /// Says how the `host` of [`handle`] runs a frame, so that its window goes on while a reply waits for a save.
    /// `step` returns whether it can be called again.
    pub fn set_host_step<H: Any>(&mut self, step: fn(&mut H, &mut Session) -> bool) {
        let step = move |host: &mut dyn Any, session: &mut Session| {
            host.downcast_mut().is_some_and(|host| step(host, session))
        };
        self.methods.host_step = Some(Rc::new(step));
    }

    /// Adds a field to the result of the `state` method.
    pub(crate) fn add_state_field(&mut self, name: &'static str, value: fn(&Session) -> Value) {
        self.methods.state_fields.insert(name, value);
    }
}

/// The parameters of a method that takes none.
#[derive(serde::Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Nothing {}

/// A method's parameters as a `P`, or an error that names the one that is wrong.
fn read_params<P: DeserializeOwned>(params: &Value) -> Result<P, MethodError> {
    let mut unknown = None;
    let mut note = |path: serde_ignored::Path<'_>| _ = unknown.get_or_insert(path.to_string());
    let read = serde_path_to_error::deserialize(serde_ignored::Deserializer::new(params, &mut note));
    let read = read.map_err(MethodError::bad_parameter)?;
    unknown.map_or(Ok(read), |name| Err(MethodError::bad_parameter(format_args!("unknown field `{name}`"))))
}

/// Carries out one line, and returns the reply without a line feed. A blank line or a notification gets none.
pub fn handle(session: &mut Session, line: &[u8], host: &mut dyn Any) -> Option<String> {
    let refuse =
        |code, message: &dyn Display| Some(reply(&Value::Null, Err(MethodError::new(code, message))));
    let reply = match longshot_files::whole_text(line) {
        Ok(text) if text.trim_ascii().is_empty() => None,
        _ if line.trim_ascii().len() > MAX_LINE_BYTES => refuse(
            MethodError::INVALID_REQUEST,
            &format_args!("a line is at most {} MiB", MAX_LINE_BYTES >> 20),
        ),
        Err(error) => refuse(MethodError::PARSE, &format_args!("not JSON: {error}")),
        Ok(text) => match serde_json::from_str(&text) {
            Ok(Value::Array(batch)) if !batch.is_empty() => {
                let replies: Vec<Value> =
                    batch.iter().filter_map(|request| answer(session, request, host)).collect();
                (!replies.is_empty()).then(|| replies.into())
            }
            Ok(request) => answer(session, &request, host),
            Err(error) => refuse(MethodError::PARSE, &format_args!("not JSON: {error}")),
        },
    };
    reply.map(|reply| reply.to_string())
}

fn answer(session: &mut Session, request: &Value, host: &mut dyn Any) -> Option<Value> {
    let id = request.get("id");
    let invalid = |id: Option<&Value>, message| {
        Some(reply(id.unwrap_or(&Value::Null), Err(MethodError::new(MethodError::INVALID_REQUEST, message))))
    };
    if id.is_some_and(|id| !(id.is_number() || id.is_string() || id.is_null())) {
        return invalid(None, "an id is a number or a text");
    } else if request.get("jsonrpc").is_some_and(|version| version != "2.0") {
        return invalid(id, "\"jsonrpc\" must be \"2.0\"");
    }
    let Some(method) = request["method"].as_str() else {
        return invalid(id, "a request is an object with a \"method\"");
    };
    let outcome = match &request["params"] {
        params @ Value::Object(_) => call(session, method, params, host),
        params if params.is_null() || *params == json!([]) => call(session, method, &json!({}), host),
        _ => Err(MethodError::bad_parameter("parameters are given by name, in an object")),
    };
    if let (None, Err(error)) = (id, &outcome) {
        tracing::warn!("{method}: {}", error.message);
    }
    id.map(|id| reply(id, outcome))
}

fn call(session: &mut Session, name: &str, params: &Value, host: &mut dyn Any) -> MethodResult {
    let _span = tracing::debug_span!("control request").entered();
    let method = session.methods.by_name.get(name).cloned();
    // A script may name a node in a model's prefab, which is an entity only when it has to be.
    let names = ["entity", "is_a", "target"].into_iter().filter_map(|key| params[key].as_str());
    names.into_iter().try_for_each(|name| session.active_mut().unfold_for(name))?;
    session.finish_short_saves();
    session.reselect();
    let mut outcome = method.and_then(|method| method(host, session, params));
    if std::mem::take(&mut session.methods.awaits_save) {
        outcome = Some(await_save(session, host));
    }
    session.reselect();
    outcome.unwrap_or_else(|| {
        Err(MethodError::new(MethodError::NO_SUCH_METHOD, format_args!("there is no method '{name}'")))
    })
}

fn await_save(session: &mut Session, host: &mut dyn Any) -> MethodResult {
    session.finish_short_saves();
    let step = session.methods.host_step.clone();
    while session.is_saving() && step.as_ref().is_some_and(|step| step(host, session)) {}
    session.finish_saving();
    session.saves.failure.take().map_or(Ok(Value::Null), |failure| Err(failure.into()))
}

fn reply(id: &Value, outcome: MethodResult) -> Value {
    match outcome {
        Ok(result) => json!({"jsonrpc": "2.0", "id": id, "result": result}),
        Err(MethodError { code, message }) => {
            json!({"jsonrpc": "2.0", "id": id, "error": {"code": code, "message": message}})
        }
    }
}

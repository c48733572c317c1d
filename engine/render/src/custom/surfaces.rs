//! The surface shaders of plugins. They are no programs of their own: when a scene first needs one, all of them are
//! compiled into the renderer's shaders, in the place of `shaders/custom/outside.glsl`.

use std::collections::{BTreeMap, BTreeSet};
use std::fmt::Write;
use std::io;
use std::path::PathBuf;
use std::sync::Arc;

use longshot_gpu::{Error, Result, Shader};
use parking_lot::Mutex;

use super::ShaderSource;
use super::library::{Code, among, compile};
use crate::shaders::SOURCES;

/// The kind of the first. Those before it are built in.
pub(crate) const FIRST_OUTSIDE: u32 = 16;
const LIST: &str = "custom/outside.glsl";

/// A field of the parameters: its name, and its type in GLSL.
pub type Member = (&'static str, &'static str);

#[derive(Clone)]
struct Listed {
    source: ShaderSource,
    members: Vec<Member>,
}

/// The plugins' files and the list that includes them, by the names that the compiler asks for.
type Texts = BTreeMap<String, Vec<u8>>;

#[derive(Clone, Default)]
pub(crate) struct SurfaceShaders(Arc<Mutex<State>>);

#[derive(Default)]
struct State {
    listed: Vec<Listed>,
    texts: Option<Arc<Texts>>,
    read_from: BTreeSet<PathBuf>,
    /// By the renderer's file. An error is kept too, so that it is not met afresh for each pipeline.
    compiled: BTreeMap<&'static str, Result<Code, String>>,
    revision: u32,
}

/// One of the renderer's shaders, with the plugins' in it if they were wanted and they compile.
pub(crate) struct Variant(Shader<'static>, Option<Code>);

impl Variant {
    pub(crate) fn shader(&self) -> Shader<'_> {
        self.1.as_ref().map_or(self.0, |spirv| Shader { file: self.0.file, reloads: false, spirv })
    }
}

impl SurfaceShaders {
    /// Returns its kind.
    pub(crate) fn add(&self, source: ShaderSource, members: Vec<Member>) -> u32 {
        let mut state = self.0.lock();
        state.listed.push(Listed { source, members });
        FIRST_OUTSIDE + state.listed.len() as u32 - 1
    }

    pub(crate) fn is_empty(&self) -> bool {
        self.0.lock().listed.is_empty()
    }

    /// Rises with each change of their code.
    pub(crate) fn revision(&self) -> u32 {
        self.0.lock().revision
    }

    pub(crate) fn files(&self) -> BTreeSet<PathBuf> {
        self.0.lock().read_from.clone()
    }

    /// Why they are left out, if they are.
    pub(crate) fn problem(&self) -> Option<String> {
        self.0.lock().compiled.values().find_map(|code| code.as_ref().err().cloned())
    }

    pub(crate) fn variant(&self, shader: Shader<'static>, is_wanted: bool) -> Variant {
        if !is_wanted {
            return Variant(shader, None);
        }
        let mut state = self.0.lock();
        if let Some(known) = state.compiled.get(shader.file) {
            return Variant(shader, known.clone().ok());
        }
        let (texts, revision) = (state.texts.clone().unwrap_or_else(|| state.read()), state.revision);
        state.texts = Some(texts.clone());
        // Frames take the lock.
        drop(state);
        let code = compile_with(&texts, shader.file);
        let mut state = self.0.lock();
        if state.revision == revision {
            state.compiled.insert(shader.file, code.clone());
        }
        Variant(shader, code.ok())
    }

    /// Reads their files again, and returns whether they changed. Code that fails does not replace code that works.
    pub(crate) fn reload(&self) -> Result<bool> {
        let mut state = self.0.lock();
        let Some(&file) = state.compiled.keys().next() else { return Ok(false) };
        let texts = state.read();
        if state.texts.as_ref() == Some(&texts) {
            return Ok(false);
        }
        let code = compile_with(&texts, file);
        if code.is_ok() || state.compiled.values().any(Result::is_err) {
            (state.texts, state.compiled) = (Some(texts), [(file, code.clone())].into());
            state.revision += 1;
        }
        code.map(|_| true).map_err(Error::Shader)
    }
}

impl State {
    fn read(&mut self) -> Arc<Texts> {
        let (mut texts, mut list) = (Texts::new(), String::new());
        let (mut surfaces, mut displacements) = (String::new(), String::new());
        for (kind, Listed { source, members }) in (FIRST_OUTSIDE..).zip(&self.listed) {
            let mut names = BTreeSet::from(["params".to_string(), "Params".into(), "surface".into()]);
            for name in source.names() {
                let text = source.read(name, &mut self.read_from).unwrap_or_default();
                names.extend(declared_names(&String::from_utf8_lossy(&text)).map(String::from));
                texts.insert(format!("{kind}/{name}"), text);
            }
            // Each has names of its own, so that none meets the renderer's or another's.
            names.iter().for_each(|name| _ = writeln!(list, "#define {name} own{kind}_{name}"));
            _ = writeln!(list, "{}#include <{kind}/{}>", parameters(kind, members), source.file());
            names.iter().for_each(|name| _ = writeln!(list, "#undef {name}"));
            let case = format!("if (IS_KIND(kind, {kind}u)) {{ load{kind}(); own{kind}");
            _ = writeln!(surfaces, "{case}_surface(at, paint); }}");
            if names.contains("displace") {
                _ = writeln!(displacements, "{case}_displace(vertex); }}");
            }
        }
        _ = writeln!(list, "void outside_surface(uint kind, Place at, inout Paint paint) {{\n{surfaces}}}");
        _ = writeln!(list, "void outside_displace(uint kind, inout Vertex vertex) {{\n{displacements}}}");
        texts.insert(LIST.into(), list.into_bytes());
        Arc::new(texts)
    }
}

/// Declares `params`, and a function that fills it from the thing's numbers, of which each member has a texel.
fn parameters(kind: u32, members: &[Member]) -> String {
    let (mut fields, mut loads) = (String::new(), String::new());
    for (index, (name, glsl)) in members.iter().enumerate() {
        let words = format!("WORDS({index}u)");
        let value = match *glsl {
            "bool" | "int" | "uint" => format!("{glsl}({words}.x)"),
            _ => format!("{glsl}(uintBitsToFloat({words}))"),
        };
        _ = write!(fields, "{glsl} {name}; ");
        _ = write!(loads, "params.{name} = {value}; ");
    }
    // GLSL has no empty structs.
    let declared = if members.is_empty() { fields } else { format!("struct Params {{ {fields}}} params;") };
    format!("{declared}\nvoid load{kind}() {{ {loads}first_number = {}u; }}\n", members.len())
}

/// The functions, constants, variables and structs that are declared at the start of a line, outside any braces.
fn declared_names(text: &str) -> impl Iterator<Item = &str> {
    let mut depth = 0;
    text.lines().filter_map(move |line| {
        let code = line.split("//").next()?.trim();
        let is_outside = depth == 0;
        depth += code.matches('{').count().cast_signed() - code.matches('}').count().cast_signed();
        let (head, _) = code.split_once(['(', '=', ';', '{', '[', ',']).filter(|_| is_outside)?;
        let is_word = |word: &str| word.chars().all(|c| c.is_ascii_alphanumeric() || c == '_');
        let mut words = head.split_whitespace();
        let (first, last) = (words.next()?, words.next_back()?);
        let is_parameter = ["in", "out", "inout"].contains(&first);
        (is_word(first) && is_word(last) && !is_parameter).then_some(last)
    })
}

fn compile_with(texts: &Texts, file: &str) -> Result<Code, String> {
    let read = |name: &str| {
        let name = without_parents(name).ok_or(io::ErrorKind::NotFound)?;
        texts.get(&name).cloned().map_or_else(|| among(SOURCES, &name), Ok)
    };
    compile(read, file).map(Code::from).map_err(|error| {
        // The kind before a plugin's file means nothing to its author.
        let own = error.split_once('/').filter(|(kind, _)| kind.parse::<u32>().is_ok());
        own.map_or(error.clone(), |(_, rest)| rest.into())
    })
}

fn without_parents(path: &str) -> Option<String> {
    let mut parts = Vec::new();
    for part in path.split('/') {
        match part {
            ".." => _ = parts.pop()?,
            _ => parts.push(part),
        }
    }
    Some(parts.join("/"))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_what_a_file_declares_at_its_top_is_renamed() {
        let text = "// float not(\nconst float GAP = 0.1;\nstruct Cell {\n  vec2 at;\n};\n#define TWICE(x) x\n\
                    float noise(vec2 p) {\nfloat inner = 1.0;\n}\nvoid surface(Place at,\n inout Paint paint) {}";
        assert_eq!(Vec::from_iter(declared_names(text)), ["GAP", "Cell", "noise", "surface"]);
    }
}

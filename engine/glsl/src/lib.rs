//! Compiles GLSL with includes to SPIR-V. Build scripts and shader reloading share this one set of options.

use std::{fs, io, path::Path};

use shaderc::{CompileOptions, Compiler, EnvVersion, IncludeType, OptimizationLevel, ResolvedInclude};
use shaderc::{ShaderKind, TargetEnv};

/// Why a shader did not compile, as `file:line: cause` where the compiler knows the line.
#[derive(Debug, thiserror::Error)]
#[error("{0}")]
pub struct Error(String);

/// What the SPIR-V is for.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Build {
    /// Optimised, without names.
    Optimized,
    /// Unoptimised, carrying its source for graphics debuggers.
    Debug,
}

/// Compiles `file` (`.vert`, `.frag` or `.comp`), a path under `root`, to SPIR-V bytes.
///
/// `#include "x"` looks beside the including file and then under `root`.
pub fn compile(root: &Path, file: &str, build: Build) -> Result<Vec<u8>, Error> {
    compile_from(|name| fs::read(root.join(name)), file, build)
}

/// As [`compile`], with each file given by `read`. A resource that names no binding gets a free one, and a
/// fragment shader has the macro `FRAGMENT_SHADER`.
pub fn compile_from(
    read: impl Fn(&str) -> io::Result<Vec<u8>>,
    file: &str,
    build: Build,
) -> Result<Vec<u8>, Error> {
    // shaderc takes C strings.
    let read = |name: &str| read(name).map(|bytes| longshot_files::text(&bytes).replace('\0', ""));
    let fail = |cause: &dyn std::fmt::Display| Error(format!("{file}: {cause}"));
    let kind = match file.rsplit('.').next() {
        Some("vert") => ShaderKind::Vertex,
        Some("frag") => ShaderKind::Fragment,
        Some("comp") => ShaderKind::Compute,
        _ => return Err(fail(&"a shader's name ends in .vert, .frag or .comp")),
    };
    let source = read(file).map_err(|error| fail(&error))?;
    let compiler = Compiler::new().map_err(|error| fail(&error))?;
    let mut options = CompileOptions::new().map_err(|error| fail(&error))?;
    options.set_target_env(TargetEnv::Vulkan, EnvVersion::Vulkan1_2 as u32);
    options.set_auto_bind_uniforms(true);
    options.set_include_callback(|name, kind, from, depth| include(read, name, kind, from, depth));
    match build {
        Build::Optimized => options.set_optimization_level(OptimizationLevel::Performance),
        Build::Debug => options.set_generate_debug_info(),
    }
    if kind == ShaderKind::Fragment {
        options.add_macro_definition("FRAGMENT_SHADER", Some("1"));
    }
    match compiler.compile_into_spirv(&source, kind, file, "main", Some(&options)) {
        Ok(artifact) => Ok(artifact.as_binary_u8().to_vec()),
        Err(shaderc::Error::CompilationError(_, log)) => Err(Error(log.trim_end().into())),
        Err(error) => Err(fail(&error)),
    }
}

fn include(
    read: impl Fn(&str) -> io::Result<String>,
    name: &str,
    kind: IncludeType,
    from: &str,
    depth: usize,
) -> Result<ResolvedInclude, String> {
    const MAX_DEPTH: usize = 64;
    if depth > MAX_DEPTH {
        return Err(format!("{name} includes itself"));
    }
    let resolve =
        |resolved_name: String| Ok(ResolvedInclude { content: read(&resolved_name)?, resolved_name });
    let beside = from.rsplit_once('/').filter(|_| kind == IncludeType::Relative);
    let beside = beside.and_then(|(folder, _)| resolve(format!("{folder}/{name}")).ok());
    beside.map_or_else(|| resolve(name.into()), Ok).map_err(|error: io::Error| format!("{name}: {error}"))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn compile_with_include(include: &str) -> Result<Vec<u8>, Error> {
        let root = tempfile::tempdir().unwrap();
        let main = "#version 450\n#include \"shared.glsl\"\nvoid main() { gl_Position = vec4(f()); }";
        fs::write(root.path().join("a.vert"), main).unwrap();
        fs::write(root.path().join("shared.glsl"), include).unwrap();
        compile(root.path(), "a.vert", Build::Optimized)
    }

    #[test]
    fn includes_are_resolved() {
        let spirv = compile_with_include("\u{feff}float f() { return 1.0; }\r\n").unwrap();
        assert_eq!(spirv[..4], 0x0723_0203_u32.to_le_bytes());
    }

    #[test]
    fn an_error_names_the_included_file_and_line() {
        let error = compile_with_include("\nfloat f() { return nothing; }\n").unwrap_err();
        assert!(error.to_string().starts_with("shared.glsl:2:"), "{error}");
    }

    #[test]
    fn an_include_cycle_is_an_error() {
        assert!(compile_with_include("#include \"shared.glsl\"\n").is_err());
    }
}

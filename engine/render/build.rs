//! Compiles every shader under `shaders/`, and writes a constant for each: `sky/backdrop.frag` becomes
//! `SKY_BACKDROP`. Their text goes in too, for the shaders of plugins to be compiled with.

use std::error::Error;
use std::fmt::Write;
use std::path::{Path, PathBuf};
use std::{env, fs};

use longshot_glsl::Build;

fn main() -> Result<(), Box<dyn Error>> {
    let root = Path::new("../../shaders");
    let out = PathBuf::from(env::var("OUT_DIR")?);
    println!("cargo::rerun-if-changed={}", root.display());

    let (mut constants, mut sources) = (String::new(), String::new());
    for file in files_under(root, "")? {
        writeln!(sources, "({file:?}, {:?}),", fs::read_to_string(root.join(&file))?)?;
        let Some((stem, "vert" | "frag" | "comp")) = file.rsplit_once('.') else { continue };
        let name = stem.replace('/', "_").to_uppercase();
        match longshot_glsl::compile(root, &file, Build::Optimized) {
            Ok(spirv) => fs::write(out.join(&name), spirv)?,
            Err(error) => error.to_string().lines().for_each(|line| println!("cargo::error={file}: {line}")),
        }
        let spirv = format!("include_bytes!(concat!(env!(\"OUT_DIR\"), \"/{name}\"))");
        writeln!(
            constants,
            "pub(crate) static {name}: Shader<'static> = Shader {{ file: {file:?}, reloads: true, spirv: {spirv} }};"
        )?;
    }
    writeln!(constants, "pub(crate) static SOURCES: &[(&str, &str)] = &[{sources}];")?;
    Ok(fs::write(out.join("shaders.rs"), constants)?)
}

/// Paths from `root`, with forward slashes, in order.
fn files_under(root: &Path, folder: &str) -> std::io::Result<Vec<String>> {
    let mut files = Vec::new();
    for entry in fs::read_dir(root.join(folder))? {
        let entry = entry?;
        let path = format!("{folder}{}", entry.file_name().to_string_lossy());
        if entry.file_type()?.is_dir() {
            files.extend(files_under(root, &format!("{path}/"))?);
        } else {
            files.push(path);
        }
    }
    files.sort();
    Ok(files)
}

//! An importer, for the polygons of Geomview's OFF: `cargo run --release -p longshot --example off -- cube.off`.
//!
//! The file is `OFF`, the counts of vertices, faces and edges, a line for each vertex, and a line for each face.

use longshot::prelude::*;

fn read(file: &[u8], source: &Source) -> Result<Model, Cause> {
    let (mut draft, mut left) = (GeometryDraft::default(), None::<(usize, usize)>);
    source.read_lines(file, |line| {
        let line = line.split('#').next().unwrap_or_default().trim().trim_start_matches("OFF");
        let words = &mut line.split_whitespace();
        match &mut left {
            _ if line.is_empty() => {}
            None => {
                let (vertices, faces) = (number(words)?, number(words)?);
                source.reserve(vertices, size_of::<DVec3>())?;
                draft.positions.reserve(vertices);
                left = Some((vertices, faces));
            }
            Some((vertices @ 1.., _)) => {
                draft.positions.push(DVec3::new(number(words)?, number(words)?, number(words)?));
                *vertices -= 1;
            }
            Some((_, faces @ 1..)) => {
                let corners: Result<Vec<u32>, _> =
                    (0..number::<u32>(words)?).map(|_| number(words)).collect();
                draft.add(&corners?, Smoothing::ByAngle)?;
                *faces -= 1;
                if words.next().is_some() {
                    source.warn("the colours of faces are not read");
                }
            }
            Some(_) => source.warn("lines after the last face are not read"),
        }
        Ok(())
    })?;
    if left != Some((0, 0)) {
        return Err(Cause::invalid("the file is truncated"));
    }
    let material = source.default_material(&draft);
    source.model([("", draft, material)])
}

fn number<T: std::str::FromStr>(words: &mut std::str::SplitWhitespace) -> Result<T, Cause> {
    let word = words.next().ok_or_else(|| Cause::invalid("a number is missing"))?;
    word.parse().map_err(|_| Cause::invalid(format_args!("`{word}` is not a number that can be here")))
}

fn main() -> std::process::ExitCode {
    App::new().plugin(|app| _ = app.add_importer(Importer::new("OFF", &["off"], read))).run()
}

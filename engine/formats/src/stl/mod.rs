//! STL, as text and binary, with several solids and both conventions for facet colours.
//! The stored normals are ignored: they are often wrong, and winding gives them anyway.

mod write;

use std::str::SplitWhitespace;

use glam::{DVec3, Vec3, Vec4};
use longshot_scene::asset::{Model, Topology};
use rustc_hash::FxHashMap;

use crate::error::{Cause, Parsed, ensure};
use crate::formats::Lights;
use crate::mesh::{self, GeometryDraft, Smoothing};
use crate::source::Source;
use crate::{Exporter, Formats, Importer, classic, text};

const HEADER: usize = 80;
const FACET: usize = 50;

pub(crate) fn register(formats: &mut Formats) {
    formats.add_importer(Importer::new("STL", &["stl"], read));
    formats.add_exporter(Exporter::new("STL", &["stl"], write::write).with(Lights::None));
}

fn read(file: &[u8], source: &Source) -> Parsed<Model> {
    let count =
        file.get(HEADER..).and_then(<[u8]>::first_chunk).map(|count| u32::from_le_bytes(*count) as usize);
    let binary_size = count.map(|count| HEADER + 4 + count * FACET);
    // Binary headers may begin with "solid" too, but no text has the size that its bytes would state.
    let start = text::decode(&file[..file.len().min(512)]);
    let has_keyword = |line: &str| {
        let line = line.trim_start().to_lowercase();
        line.starts_with("solid") || line.starts_with("facet ")
    };
    let is_text = start.lines().any(has_keyword) && !start.contains('\0');
    let mut solids = if is_text && binary_size != Some(file.len()) {
        read_text(&text::decode(file), source)?
    } else {
        let size = binary_size.ok_or_else(|| Cause::invalid("the file is too short to be STL"))?;
        let (count, found) = (count.unwrap_or_default(), file.len());
        ensure!(
            size <= found,
            "the file is truncated or not STL: {count} triangles need {size} bytes, not {found}"
        );
        // A program that writes as it goes may never come back to fill in the count.
        let is_uncounted = count == 0 && (found - size).is_multiple_of(FACET);
        if !is_uncounted && found - size >= FACET {
            source.warn(format!("{} bytes after the {count} stated triangles are not read", found - size));
        }
        vec![read_binary(
            &file[..HEADER],
            &file[HEADER + 4..if is_uncounted { found } else { size }],
            source,
        )?]
    };
    let materials = [false, true].map(classic::default_material);
    source.model(solids.iter_mut().map(|Solid { name, draft, known }| {
        *known = FxHashMap::default();
        let material = materials[usize::from(!draft.data.colors.is_empty())].clone();
        (name.as_str(), std::mem::take(draft), material)
    }))
}

/// Joins the facets' repeated corners into shared vertices.
struct Solid {
    name: String,
    draft: GeometryDraft,
    known: FxHashMap<([u64; 3], [u8; 3]), u32>,
}

impl Solid {
    fn new(name: &str) -> Self {
        Self {
            name: name.to_owned(),
            draft: GeometryDraft::new(Topology::Triangles),
            known: FxHashMap::default(),
        }
    }

    fn vertex(&mut self, position: DVec3, color: Option<[u8; 3]>) -> u32 {
        *self.known.entry((position.to_array().map(f64::to_bits), color.unwrap_or_default())).or_insert_with(
            || {
                let linear = |rgb: [u8; 3]| {
                    mesh::linear_color(Vec4::from((Vec3::from(rgb.map(f32::from)) / 255.0, 1.0)))
                };
                self.draft.data.colors.extend(color.map(linear));
                self.draft.positions.push(position);
                self.draft.positions.len() as u32 - 1
            },
        )
    }
}

fn read_binary(header: &[u8], body: &[u8], source: &Source) -> Parsed<Solid> {
    let facets = body.as_chunks::<FACET>().0;
    let attribute = |facet: &[u8; FACET]| u16::from_le_bytes([facet[48], facet[49]]);
    // Magics states the whole object's colour in the header. It then puts red in the low bits and clears the
    // top bit for a facet with its own colour; other programs do the opposite of both.
    let magics = header.windows(9).find_map(|words| <[u8; 3]>::try_from(words.strip_prefix(b"COLOR=")?).ok());
    let own_color = |facet: &[u8; FACET]| {
        let bits = attribute(facet);
        let shifts = if magics.is_some() { [0, 5, 10] } else { [10, 5, 0] };
        ((bits >> 15 == 0) == magics.is_some())
            .then(|| shifts.map(|shift| ((bits >> shift & 31) * 255 / 31) as u8))
    };
    // Programs that know nothing of colour leave zeros, which must not make everything black.
    let has_own = facets.iter().filter_map(own_color).any(|color| color != [0; 3]);
    let fallback = magics.or(has_own.then_some([204; 3]));

    let mut solid = Solid::new("");
    for (index, facet) in facets.iter().enumerate() {
        if index % 65_536 == 0 {
            source.progress.step(0.05..0.5, index, facets.len())?;
        }
        let color = own_color(facet).filter(|_| has_own).or(fallback);
        let numbers: [[f32; 3]; 3] = bytemuck::pod_read_unaligned(&facet[12..48]);
        let corners = numbers.map(|position| solid.vertex(Vec3::from(position).as_dvec3(), color));
        solid.draft.add(&corners, Smoothing::ByAngle)?;
    }
    Ok(solid)
}

fn read_text(file: &str, source: &Source) -> Parsed<Vec<Solid>> {
    let (mut solids, mut solid, mut corners) = (Vec::new(), Solid::new(""), Vec::new());
    let (mut is_open, mut after_end) = (false, false);
    for (number, line) in text::numbered_lines(file) {
        if number % 65_536 == 0 {
            source.progress.step(0.05..0.5, line.as_ptr().addr() - file.as_ptr().addr(), file.len())?;
        }
        let mut words = line.split_whitespace();
        while let Some(word) = words.next() {
            // `endsolid` is also written `end solid` and `end_solid`, and so are the others.
            let ended = without(word, "end").map(|rest| rest.trim_start_matches(['_', '-']));
            let is_end = std::mem::replace(&mut after_end, ended == Some("")) || ended.is_some();
            let word = ended.unwrap_or(word);
            let is = |keyword: &str| word.eq_ignore_ascii_case(keyword);
            if is("vertex") {
                let [x, y, z] = [(); 3].map(|()| text::number(words.next().unwrap_or_default()));
                let position = (|| Ok(DVec3::new(x?, y?, z?)))();
                let position =
                    position.map_err(|cause: Cause| cause.within(format_args!("line {number}")))?;
                corners.push(solid.vertex(position, None));
            } else if is_end && is("loop") || is("facet") && !corners.is_empty() {
                ensure!(corners.len() >= 3, "line {number}: a facet has only {} corners", corners.len());
                solid.draft.add(&corners, Smoothing::ByAngle)?;
                corners.clear();
            } else if let Some(start) = without(word, "solid") {
                ensure!(corners.is_empty(), "line {number}: a facet is not closed");
                is_open = !is_end;
                let name = take_name(start, &mut words);
                solids.push(std::mem::replace(&mut solid, Solid::new(&name)));
            } else if is("color") {
                source.warn("the colours of a text STL are not read");
            } else if word.starts_with(['#', ';']) || word.starts_with("//") {
                break;
            }
        }
    }
    ensure!(!is_open && corners.is_empty(), "the file is truncated: it ends before `endsolid`");
    solids.push(solid);
    Ok(solids)
}

/// What follows `start`, in any letter case, in `word`.
fn without<'a>(word: &'a str, start: &str) -> Option<&'a str> {
    word.split_at_checked(start.len())
        .filter(|(own, _)| own.eq_ignore_ascii_case(start))
        .map(|(_, rest)| rest)
}

/// A name runs to the end of its line, or to the first facet of a file that is all one line.
fn take_name<'a>(start: &'a str, words: &mut SplitWhitespace<'a>) -> String {
    let is_facet =
        |words: &SplitWhitespace| words.clone().take(2).map(str::to_ascii_lowercase).eq(["facet", "normal"]);
    let rest = std::iter::from_fn(|| if is_facet(words) { None } else { words.next() });
    [start].into_iter().chain(rest).collect::<Vec<_>>().join(" ").trim_start().to_owned()
}

//! The fonts that a title is set in: its own, then Inter and DejaVu Sans, then any installed one for what those lack.

use std::path::Path;

use fontdb::{Database, Style, Weight};
use rustc_hash::FxHashSet;
use rustybuzz::ttf_parser::{self, Tag};
use rustybuzz::{Face, Variation};

const MOST_MEBIBYTES: u64 = 256;
/// Inter's optical size for large type.
const DISPLAY: f32 = 32.0;

#[derive(Default)]
pub(super) struct Fonts {
    /// Listed only once a title needs one, since that reads every font's header.
    installed: Option<Database>,
    /// The installed files that were needed, with the number of the face in each.
    borrowed: Vec<(Vec<u8>, u32)>,
    lacking: FxHashSet<char>,
}

pub(super) fn read(path: &Path) -> Result<Vec<u8>, String> {
    let named = |cause: &dyn std::fmt::Display| format!("{}: {cause}", path.display());
    let about = path.metadata().map_err(|error| named(&error))?;
    if !about.is_file() || about.len() > MOST_MEBIBYTES << 20 {
        return Err(named(&format_args!("a font is a file of at most {MOST_MEBIBYTES} MiB")));
    }
    let file = std::fs::read(path).map_err(|error| named(&error))?;
    ttf_parser::Face::parse(&file, 0)
        .map_err(|error| named(&format_args!("not a TrueType or OpenType font ({error})")))?;
    Ok(file)
}

/// Whether `face` has an outline for `letter`, or it needs none.
pub(super) fn has(face: &ttf_parser::Face<'_>, letter: char) -> bool {
    face.glyph_index(letter)
        .is_some_and(|glyph| letter.is_whitespace() || face.glyph_bounding_box(glyph).is_some())
}

/// Marks and joiners belong to the letter before, whichever font that has.
pub(super) fn is_attached(letter: char) -> bool {
    use unicode_bidi::BidiClass::{BN, NSM};
    matches!(unicode_bidi::bidi_class(letter), BN | NSM) || letter.is_control()
}

impl Fonts {
    /// In the order in which to try them. `own` is the file of the title's font.
    pub(super) fn faces<'a>(&'a mut self, own: Option<&'a [u8]>, text: &str, weight: f32) -> Vec<Face<'a>> {
        let given = own.into_iter().chain([damascene_fonts_inter::INTER_VARIABLE, dejavu::sans::regular()]);
        let mut faces: Vec<_> = given.filter_map(|file| Face::from_slice(file, 0)).collect();
        let mut lacking: Vec<_> = text.chars().filter(|&letter| !is_attached(letter)).collect();
        lacking.retain(|&letter| !faces.iter().any(|face| has(face, letter)));
        lacking.into_iter().for_each(|letter| self.borrow_for(letter));
        faces.extend(self.borrowed.iter().filter_map(|(file, number)| Face::from_slice(file, *number)));
        let axes = [(b"wght", weight), (b"opsz", DISPLAY)]
            .map(|(tag, value)| Variation { tag: Tag::from_bytes(tag), value });
        faces.iter_mut().for_each(|face| face.set_variations(&axes));
        faces
    }

    fn borrow_for(&mut self, letter: char) {
        let is_in =
            |file: &[u8], number| ttf_parser::Face::parse(file, number).is_ok_and(|face| has(&face, letter));
        if self.lacking.contains(&letter) || self.borrowed.iter().any(|(file, number)| is_in(file, *number)) {
            return;
        }
        let installed = self.installed.get_or_insert_with(|| {
            let mut installed = Database::new();
            installed.load_system_fonts();
            installed
        });
        let mut all: Vec<_> = installed.faces().collect();
        all.sort_by_key(|face| {
            (face.style != Style::Normal, face.weight != Weight::NORMAL, &face.post_script_name)
        });
        let found = all.into_iter().find_map(|face| {
            installed.with_face_data(face.id, |file, number| {
                is_in(file, number).then(|| (file.to_vec(), number))
            })?
        });
        if found.is_none() {
            tracing::warn!("No font has the {letter} of a title; give the title a font that does");
            self.lacking.insert(letter);
        }
        self.borrowed.extend(found);
    }
}

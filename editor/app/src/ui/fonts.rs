//! The fonts: Inter, then DejaVu Sans and the system's own for what it lacks, and the icons.
//!
//! ImGui bakes glyphs into one atlas, and baking every script would slow each start. So the atlas begins with
//! the European alphabets, and is baked again when a text that needs more is first shown.

use std::cell::RefCell;
use std::collections::BTreeSet;

use fontdb::{Database, Family, Query};
use image::imageops::FilterType;
use imgui::{Context, FontConfig, FontGlyphRanges, FontSource, FontStackToken, Ui};

use super::icon::{self, Icon};
use super::native;
use super::theme::{TEXT_SIZE, TITLE_SIZE};

/// First and last code points: Latin, Greek, Cyrillic, punctuation, powers, arrows, and a few signs.
const ALWAYS: &[u32] = &[
    0x20, 0x17F, 0x391, 0x3C9, 0x400, 0x45F, 0x2010, 0x203A, 0x2070, 0x2079, 0x2190, 0x2193, 0x2212, 0x2212,
    0x221E, 0x221E, 0xFFFD, 0xFFFD, 0,
];
const IN_TITLES: &[u32] = &[0x20, 0x7E, 0x2026, 0x2026, 0];
/// Keeps the atlas within the image size that every GPU allows.
const MOST_EXTRA_GLYPHS: usize = 3000;
/// Chinese, Japanese and Korean fonts are too large to embed, so the system's are used.
const SYSTEM_FAMILIES: &[&str] = &[
    "Noto Sans CJK JP",
    "Droid Sans Fallback",
    "WenQuanYi Micro Hei",
    "Microsoft YaHei",
    "Yu Gothic",
    "Malgun Gothic",
    "Nirmala UI",
    "Segoe UI Symbol",
];

thread_local! {
    static EXTRA: RefCell<BTreeSet<char>> = const { RefCell::new(BTreeSet::new()) };
}

/// Makes sure that the glyphs of `text` are there from the next frame on.
pub(crate) fn require(text: &str) {
    let always =
        |c: char| c < ' ' || ALWAYS.chunks_exact(2).any(|ends| (ends[0]..=ends[1]).contains(&c.into()));
    if !text.is_ascii() {
        EXTRA.with_borrow_mut(|extra| {
            let room = MOST_EXTRA_GLYPHS - extra.len();
            extra.extend(text.chars().filter(|c| !always(*c) && !Icon::is_glyph(*c)).take(room));
        });
    }
}

/// Switches to the large font, which has ASCII and the icons.
pub(crate) fn title(ui: &Ui) -> Option<FontStackToken<'_>> {
    ui.fonts().fonts().get(1).map(|font| ui.push_font(*font))
}

/// What the atlas holds.
#[derive(Default)]
pub(crate) struct Fonts {
    scale: f32,
    extra_glyphs: usize,
    icons: usize,
    installed: Option<Database>,
}

impl Fonts {
    pub(crate) fn lack_glyphs(&self) -> bool {
        EXTRA.with_borrow(BTreeSet::len) != self.extra_glyphs || icon::count() != self.icons
    }

    /// Bakes the atlas if it is out of date, and says whether it did.
    pub(crate) fn update(&mut self, imgui: &mut Context, scale: f32) -> bool {
        if self.scale == scale && !self.lack_glyphs() {
            return false;
        }
        let extra = EXTRA.with_borrow(|extra| extra.iter().map(|c| u32::from(*c)).collect::<Vec<_>>());
        (self.scale, self.extra_glyphs, self.icons) = (scale, extra.len(), icon::count());
        imgui.io_mut().font_global_scale = 1.0 / scale;
        let atlas = imgui.fonts();
        atlas.clear();

        let inter = damascene_fonts_inter::INTER_VARIABLE;
        let sizes = [TEXT_SIZE, TITLE_SIZE].map(|size| (size * scale).round());
        let system =
            if extra.is_empty() { Vec::new() } else { system_fonts(&mut self.installed, SYSTEM_FAMILIES) };
        // Lives until the atlas is baked, below.
        let extra: Vec<_> = extra.iter().flat_map(|code| [*code; 2]).chain([0]).collect();
        let mut faces = vec![face(inter, sizes[0], FontGlyphRanges::from_slice(ALWAYS))];
        if self.extra_glyphs > 0 {
            let files = [inter, dejavu::sans::regular()].into_iter().chain(system.iter().map(Vec::as_slice));
            faces.extend(files.map(|file| face(file, sizes[0], native::glyph_ranges(&extra))));
        }
        atlas.add_font(&faces);
        atlas.add_font(&[face(inter, sizes[1], FontGlyphRanges::from_slice(IN_TITLES))]);

        let pictures = icon::pictures().into_iter().filter_map(|(code, png)| {
            let picture = image::load_from_memory(png);
            Some((code, picture.inspect_err(|error| tracing::warn!("An icon cannot be read: {error}")).ok()?))
        });
        let glyphs = pictures.flat_map(|(code, picture)| {
            [0, 1].map(|font| {
                let side = sizes[font] as u32;
                let pixels = picture.resize_exact(side, side, FilterType::CatmullRom).into_rgba8();
                let coverage = pixels.chunks_exact(4).map(|pixel| pixel[3]).collect();
                native::Glyph { font, code, side: side as usize, coverage }
            })
        });
        native::bake(atlas, &glyphs.collect::<Vec<_>>());
        true
    }
}

fn face(data: &[u8], size_pixels: f32, glyph_ranges: FontGlyphRanges) -> FontSource<'_> {
    // Light text on a dark ground looks thin without the boost.
    let config =
        FontConfig { glyph_ranges, oversample_h: 2, rasterizer_multiply: 1.15, ..FontConfig::default() };
    FontSource::TtfData { data, size_pixels, config: Some(config) }
}

/// The files of those of `families` that are installed. Finding out what is installed reads every font's header, so
/// it waits until a text needs it.
fn system_fonts(installed: &mut Option<Database>, families: &[&str]) -> Vec<Vec<u8>> {
    let installed = installed.get_or_insert_with(|| {
        let mut installed = Database::new();
        installed.load_system_fonts();
        installed
    });
    let regular = |family: &&str| loop {
        let face = installed.query(&Query { families: &[Family::Name(family)], ..Query::default() })?;
        // Not every kind of outline can be drawn, and the family may be there in another too.
        match installed
            .with_face_data(face, |file, _| native::can_bake(file).then(|| file.to_vec()))
            .flatten()
        {
            Some(file) => return Some(file),
            None => installed.remove_face(face),
        }
    };
    families.iter().filter_map(regular).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn installed_fonts_are_found_by_family_unless_they_cannot_be_drawn() {
        let whole = dejavu::sans::regular();
        let mut without_outlines = whole.to_vec();
        let tag = whole.windows(4).position(|tag| tag == b"glyf").unwrap();
        without_outlines[tag..tag + 4].copy_from_slice(b"CFF2");
        let mut installed = Database::new();
        installed.load_font_data(without_outlines);
        installed.load_font_data(whole.to_vec());
        assert_eq!(installed.len(), 2);
        assert!(system_fonts(&mut Some(installed), &["Absent", "DejaVu Sans"]) == [whole]);
    }
}

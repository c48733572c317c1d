//! The fonts: Inter, then DejaVu Sans and the system's own for what it lacks, and the icons.
//!
//! ImGui bakes glyphs into one atlas, and baking every script would slow each start. So the atlas begins with
//! the European alphabets, and is baked again when a text that needs more is first shown.

use std::cell::RefCell;
use std::collections::BTreeSet;
use std::path::PathBuf;

use image::imageops::FilterType;
use imgui::{Context, FontConfig, FontGlyphRanges, FontSource, FontStackToken, Ui};

use super::icon::{Icon, PICTURES};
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
const SYSTEM_FONTS: &[&str] = &[
    "/usr/share/fonts/opentype/noto/NotoSansCJK-Regular.ttc",
    "/usr/share/fonts/noto-cjk/NotoSansCJK-Regular.ttc",
    "/usr/share/fonts/google-noto-sans-cjk-fonts/NotoSansCJK-Regular.ttc",
    "/usr/share/fonts/truetype/droid/DroidSansFallbackFull.ttf",
    "/usr/share/fonts/truetype/wqy/wqy-microhei.ttc",
];
const WINDOWS_FONTS: &[&str] = &["msyh.ttc", "YuGothR.ttc", "malgun.ttf", "Nirmala.ttf", "seguisym.ttf"];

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
pub(super) struct Fonts {
    scale: f32,
    extra_glyphs: usize,
}

impl Fonts {
    pub(super) fn lack_glyphs(&self) -> bool {
        EXTRA.with_borrow(BTreeSet::len) != self.extra_glyphs
    }

    /// Bakes the atlas if it is out of date, and says whether it did.
    pub(super) fn update(&mut self, imgui: &mut Context, scale: f32) -> bool {
        if self.scale == scale && !self.lack_glyphs() {
            return false;
        }
        let extra = EXTRA.with_borrow(|extra| extra.iter().map(|c| u32::from(*c)).collect::<Vec<_>>());
        *self = Self { scale, extra_glyphs: extra.len() };
        imgui.io_mut().font_global_scale = 1.0 / scale;
        let atlas = imgui.fonts();
        atlas.clear();

        let inter = damascene_fonts_inter::INTER_VARIABLE;
        let sizes = [TEXT_SIZE, TITLE_SIZE].map(|size| (size * scale).round());
        let system = if extra.is_empty() { Vec::new() } else { system_fonts() };
        // Lives until the atlas is baked, below.
        let extra: Vec<_> = extra.iter().flat_map(|code| [*code; 2]).chain([0]).collect();
        let mut faces = vec![face(inter, sizes[0], FontGlyphRanges::from_slice(ALWAYS))];
        if self.extra_glyphs > 0 {
            let files = [inter, dejavu::sans::regular()].into_iter().chain(system.iter().map(Vec::as_slice));
            faces.extend(files.map(|file| face(file, sizes[0], native::glyph_ranges(&extra))));
        }
        atlas.add_font(&faces);
        atlas.add_font(&[face(inter, sizes[1], FontGlyphRanges::from_slice(IN_TITLES))]);

        let pictures =
            PICTURES.iter().filter_map(|(icon, png)| Some((icon, image::load_from_memory(png).ok()?)));
        let glyphs = pictures.flat_map(|(icon, picture)| {
            [0, 1].map(|font| {
                let side = sizes[font] as u32;
                let pixels = picture.resize_exact(side, side, FilterType::CatmullRom).into_rgba8();
                let coverage = pixels.chunks_exact(4).map(|pixel| pixel[3]).collect();
                native::Glyph { font, code: icon.glyph(), side: side as usize, coverage }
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

fn system_fonts() -> Vec<Vec<u8>> {
    let windows = std::env::var_os("WINDIR").map(|folder| PathBuf::from(folder).join("Fonts"));
    let on_windows = windows.iter().flat_map(|folder| WINDOWS_FONTS.iter().map(|name| folder.join(name)));
    let files =
        SYSTEM_FONTS.iter().map(PathBuf::from).chain(on_windows).filter_map(|path| std::fs::read(path).ok());
    files
        .filter(|file| [&b"ttcf"[..], b"OTTO", b"\0\x01\0\0"].iter().any(|magic| file.starts_with(magic)))
        .collect()
}

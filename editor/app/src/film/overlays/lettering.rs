//! Sets a title's words: wrapped, ordered and shaped for their script, then filled over a soft shadow.

use ab_glyph_rasterizer::{Rasterizer, point};
use glam::{UVec2, Vec2, Vec3};
use longshot_scene::timeline::{Align, Title};
use rustybuzz::ttf_parser::{GlyphId, OutlineBuilder};
use rustybuzz::{Direction, Face, UnicodeBuffer};
use unicode_bidi::ParagraphBidiInfo;

use super::fonts::{self, Fonts};
use super::{Made, checked_size};
use crate::film::pixels::straight;
use crate::graphics::Bitmap;

const MOST_LETTERS: usize = 10_000;
/// Of the picture's width.
const LONGEST_LINE: f32 = 0.9;
/// In sizes of the type.
const LINE_HEIGHT: f32 = 1.25;
const BASELINE: f32 = 0.99;
const SUBTITLE: f32 = 0.45;
const SHADOW_RADIUS: f32 = 0.05;

/// Whether they give the same bitmap.
pub(super) fn look_alike(a: &Title, b: &Title) -> bool {
    (&a.text, &a.subtitle, &a.font) == (&b.text, &b.subtitle, &b.font)
        && (a.align, a.size, a.weight, a.color, a.shadow) == (b.align, b.size, b.weight, b.color, b.shadow)
}

pub(super) fn draw(title: &Title, picture: UVec2, fonts: &mut Fonts) -> Made {
    let all = [title.text.as_str(), &title.subtitle].concat();
    if all.chars().count() > MOST_LETTERS {
        return Err(format!("it has over {MOST_LETTERS} letters"));
    }
    let own = title
        .font
        .as_ref()
        .filter(|file| !file.is_empty())
        .map(|file| fonts::read(file.path()))
        .transpose()?;
    let faces = fonts.faces(own.as_deref(), &all, title.weight);
    let (size, mut outline, mut height) = (title.size * picture.y as f32, Outline::default(), 0.0);
    let share_left = match title.align {
        Align::Left => 0.0,
        Align::Centre => 0.5,
        Align::Right => 1.0,
    };
    for (text, size) in [(&title.text, size), (&title.subtitle, size * SUBTITLE)] {
        let room = LONGEST_LINE * picture.x as f32 / size;
        for line in text
            .lines()
            .flat_map(|paragraph| wrapped(&paragraph.replace(char::is_control, " "), room, &faces))
        {
            let (glyphs, width) = shaped(line.trim_end(), &faces);
            for Glyph { face, id, place } in glyphs {
                outline.origin = (place + Vec2::new(-width * share_left, BASELINE)) * size + Vec2::Y * height;
                outline.scale = size / faces[face].units_per_em() as f32;
                faces[face].outline_glyph(id, &mut outline);
            }
            height += LINE_HEIGHT * size;
        }
    }

    let radius = (size * SHADOW_RADIUS).ceil().max(1.0) as usize;
    let (margin, points) = (3.0 * radius as f32 + 2.0, outline.curves.as_flattened().iter().copied());
    let corner = (points.clone().reduce(Vec2::min).unwrap_or_default() - margin).floor();
    let size = checked_size((points.reduce(Vec2::max).unwrap_or_default() + margin - corner).ceil())?;
    let coverage = outline.fill(corner, size);
    let shadow = shadow_of(&coverage, size.x as usize, radius);
    let color = Vec3::from(title.color.clamp(Vec3::ZERO, Vec3::ONE).to_array().map(to_srgb));
    let pixels = coverage
        .iter()
        .zip(shadow)
        .map(|(&ink, shade)| straight((color * ink).extend(ink + (1.0 - ink) * shade * title.shadow)));
    Ok((
        Bitmap { size, pixels: pixels.collect() }.into(),
        (Vec2::Y * height / 2.0 - corner).round().as_ivec2(),
    ))
}

fn to_srgb(value: f32) -> f32 {
    if value <= 0.003_130_8 { value * 12.92 } else { 1.055 * value.powf(1.0 / 2.4) - 0.055 }
}

/// Lines of at most `room` sizes of the type. They break after a space, or anywhere in a word that is longer.
fn wrapped(paragraph: &str, room: f32, faces: &[Face<'_>]) -> Vec<String> {
    let (mut lines, mut line, mut used) = (Vec::new(), String::new(), 0.0);
    let width = |text: &str| shaped(text, faces).1;
    for word in paragraph.split_inclusive(' ') {
        let is_long = width(word.trim_end()) > room;
        for piece in word.split_inclusive(|_| is_long) {
            if used > 0.0 && used + width(piece.trim_end()) > room && !piece.starts_with(fonts::is_attached) {
                lines.push(std::mem::take(&mut line));
                used = 0.0;
            }
            line.push_str(piece);
            used += width(piece);
        }
    }
    lines.push(line);
    lines
}

struct Glyph {
    face: usize,
    id: GlyphId,
    /// Right and down from the start of the baseline, in sizes of the type.
    place: Vec2,
}

/// A line's glyphs from left to right, and its width.
fn shaped(line: &str, faces: &[Face<'_>]) -> (Vec<Glyph>, f32) {
    let (mut glyphs, mut width) = (Vec::new(), 0.0);
    if line.is_empty() {
        return (glyphs, width);
    }
    let (levels, runs) = ParagraphBidiInfo::new(line, None).visual_runs(0..line.len());
    for run in runs {
        let is_backward = levels[run.start].is_rtl();
        let mut pieces = by_face(&line[run], faces);
        if is_backward {
            pieces.reverse();
        }
        for (face, text) in pieces {
            let mut buffer = UnicodeBuffer::new();
            buffer.push_str(&text);
            buffer.set_direction(if is_backward { Direction::RightToLeft } else { Direction::LeftToRight });
            let (set, units) =
                (rustybuzz::shape(&faces[face], &[], buffer), faces[face].units_per_em() as f32);
            for (glyph, at) in set.glyph_infos().iter().zip(set.glyph_positions()) {
                let place = Vec2::new(at.x_offset as f32, -at.y_offset as f32) / units + Vec2::X * width;
                glyphs.push(Glyph { face, id: GlyphId(glyph.glyph_id as u16), place });
                width += at.x_advance as f32 / units;
            }
        }
    }
    (glyphs, width)
}

/// The stretches of `text` that each have one face.
fn by_face(text: &str, faces: &[Face<'_>]) -> Vec<(usize, String)> {
    let mut pieces = Vec::<(usize, String)>::new();
    for letter in text.chars() {
        let face = faces.iter().position(|face| fonts::has(face, letter)).unwrap_or(0);
        match pieces.last_mut() {
            Some((last, piece)) if *last == face || fonts::is_attached(letter) => piece.push(letter),
            _ => pieces.push((face, letter.into())),
        }
    }
    pieces
}

/// Cubic curves, in pixels.
#[derive(Default)]
struct Outline {
    curves: Vec<[Vec2; 4]>,
    /// Of the glyph that is being added.
    origin: Vec2,
    scale: f32,
    start: Vec2,
    pen: Vec2,
}

impl Outline {
    fn point(&self, x: f32, y: f32) -> Vec2 {
        self.origin + Vec2::new(x, -y) * self.scale
    }

    fn add(&mut self, first: Vec2, second: Vec2, end: Vec2) {
        self.curves.push([std::mem::replace(&mut self.pen, end), first, second, end]);
    }

    /// How much it covers of each pixel of a picture whose top left is at `corner`.
    fn fill(&self, corner: Vec2, size: UVec2) -> Vec<f32> {
        let mut rasterizer = Rasterizer::new(size.x as usize, size.y as usize);
        for curve in &self.curves {
            let [a, b, c, d] = curve.map(|own| point(own.x - corner.x, own.y - corner.y));
            rasterizer.draw_cubic(a, b, c, d);
        }
        let mut coverage = Vec::with_capacity(size.element_product() as usize);
        rasterizer.for_each_pixel(|_, covered| coverage.push(covered.min(1.0)));
        coverage
    }
}

impl OutlineBuilder for Outline {
    fn move_to(&mut self, x: f32, y: f32) {
        self.start = self.point(x, y);
        self.pen = self.start;
    }

    fn line_to(&mut self, x: f32, y: f32) {
        self.add(self.pen, self.point(x, y), self.point(x, y));
    }

    fn quad_to(&mut self, x1: f32, y1: f32, x: f32, y: f32) {
        let (control, end) = (self.point(x1, y1), self.point(x, y));
        self.add(self.pen.lerp(control, 2.0 / 3.0), end.lerp(control, 2.0 / 3.0), end);
    }

    fn curve_to(&mut self, x1: f32, y1: f32, x2: f32, y2: f32, x: f32, y: f32) {
        self.add(self.point(x1, y1), self.point(x2, y2), self.point(x, y));
    }

    fn close(&mut self) {
        self.add(self.pen, self.start, self.start);
    }
}

/// Two box blurs each way, moved down a little. The margin round the letters keeps the rows apart.
fn shadow_of(coverage: &[f32], width: usize, radius: usize) -> Vec<f32> {
    let mut shadow = [&vec![0.0; radius / 2 * width], coverage].concat();
    for stride in [1, width, 1, width] {
        let (mut sums, reach) = (shadow.clone(), radius * stride);
        let at = |index: Option<usize>| index.and_then(|index| shadow.get(index)).copied().unwrap_or(0.0);
        for index in 0..sums.len() {
            let before = index.checked_sub(stride).map_or(0.0, |before| sums[before]);
            sums[index] = before
                + (at(Some(index + reach)) - at(index.checked_sub(reach + stride))) / (2 * radius + 1) as f32;
        }
        shadow = sums;
    }
    shadow
}

#[cfg(test)]
mod tests {
    use super::*;

    /// From the title's position to the corners of its ink.
    fn ink(title: Title) -> [glam::IVec2; 2] {
        let (bitmap, anchor) =
            draw(&Title { shadow: 0.0, ..title }, UVec2::new(400, 200), &mut Fonts::default()).unwrap();
        let inked = (0..).zip(&bitmap.pixels).filter(|(_, pixel)| pixel[3] > 127);
        let places =
            inked.map(|(at, _)| UVec2::new(at % bitmap.size.x, at / bitmap.size.x).as_ivec2() - anchor);
        [places.clone().reduce(glam::IVec2::min).unwrap(), places.reduce(glam::IVec2::max).unwrap()]
    }

    #[test]
    fn a_title_stands_at_its_position_and_wraps_within_the_picture() {
        let of = |text: &str, align| ink(Title { text: text.into(), align, ..Title::default() });
        let [first, last] = of("HOH", Align::Centre);
        assert!(
            (first + last).abs().max_element() <= 2 && (13..=15).contains(&(last - first).y),
            "{first} {last}"
        );
        assert!(
            (0..3).contains(&of("HOH", Align::Left)[0].x) && (-3..0).contains(&of("HOH", Align::Right)[1].x)
        );
        for long in ["HOH ".repeat(20), "H".repeat(60)] {
            let [first, last] = of(&long, Align::Centre);
            assert!((last - first).x <= 360 && (last - first).y > 50, "{first} {last}");
        }
    }

    #[test]
    fn letters_are_kerned_joined_and_ordered_by_their_script() {
        let mut fonts = Fonts::default();
        let faces = fonts.faces(None, "", 400.0);
        let ids =
            |text| Vec::from_iter(shaped(text, &faces).0.into_iter().map(|glyph| (glyph.face, glyph.id.0)));
        assert!(shaped("AV", &faces).1 < shaped("A", &faces).1 + shaped("V", &faces).1 - 0.02);
        assert_eq!(ids("a אב"), [ids("a "), ids("ב"), ids("א")].concat());
        assert!(ids("ببب").iter().all(|glyph| glyph.1 != 0 && *glyph != ids("ب")[0]));
    }

    #[test]
    fn a_title_of_nothing_is_clear_and_one_past_the_limit_is_refused() {
        let made =
            |text: String| draw(&Title { text, ..Title::default() }, UVec2::splat(64), &mut Fonts::default());
        assert!(made(" \n".into()).unwrap().0.pixels.iter().all(|pixel| pixel[3] == 0));
        assert!(made("a".repeat(MOST_LETTERS + 1)).err().unwrap().contains("letters"));
    }
}

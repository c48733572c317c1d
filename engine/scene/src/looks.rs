//! The `.cube` files that [`Grade`]s name: Adobe's format, and Resolve's, which can hold curves and a cube.

use glam::Vec3;
use longshot_ecs::AssetRef;

use crate::Scene;
use crate::asset::{ColorTable, Lattice};
use crate::components::Grade;
use crate::extraction::NamesTextFile;

const UNIT: [Vec3; 2] = [Vec3::ZERO, Vec3::ONE];
/// Where video's black is, and how far above that its white.
const VIDEO_BLACK: f32 = 64.0 / 1023.0;
const VIDEO_SPAN: f32 = 876.0 / 1023.0;

impl NamesTextFile for Grade {
    type Contents = ColorTable;

    const KIND: &str = "a .cube look";
    const MOST_MEBIBYTES: u64 = 640;

    fn file(&self) -> Option<&AssetRef> {
        self.look.as_ref()
    }

    fn parse(text: &str) -> Result<ColorTable, String> {
        let mut file = CubeFile::default();
        for (line, number) in text.lines().flat_map(|line| line.split('\r')).zip(1_u64..) {
            let line = line.split('#').next().unwrap_or_default().trim();
            file.read(line).map_err(|cause| format!("line {number}: {cause}"))?;
        }
        file.finish()
    }
}

impl Scene {
    /// The file of the scene's look and why it cannot be read, if that is so.
    pub fn look_problem(&self) -> Option<&str> {
        self.stage.reading_of::<Grade>(self.holder_of::<Grade>()?)?.as_ref().err().map(String::as_str)
    }
}

/// The pairs are of the curves and of the cube.
#[derive(Default)]
struct CubeFile {
    sides: [Option<u32>; 2],
    ranges: [Option<[Vec3; 2]>; 2],
    /// Its least and greatest input.
    domain: [Option<Vec3>; 2],
    takes_video: bool,
    gives_video: bool,
    colors: Vec<Vec3>,
}

impl CubeFile {
    fn read(&mut self, line: &str) -> Result<(), String> {
        let (keyword, rest) = line.split_once(char::is_whitespace).unwrap_or((line, ""));
        let side = |most: u32| {
            let side = rest.trim().parse().ok().filter(|side| (2..=most).contains(side));
            side.map(Some).ok_or_else(|| format!("{keyword} must be a whole number from 2 to {most}"))
        };
        match keyword {
            "" => {}
            "LUT_1D_SIZE" => self.sides[0] = side(65_536)?,
            "LUT_3D_SIZE" => self.sides[1] = side(256)?,
            "LUT_1D_INPUT_RANGE" => self.ranges[0] = Some(numbers(rest)?.map(Vec3::splat)),
            "LUT_3D_INPUT_RANGE" => self.ranges[1] = Some(numbers(rest)?.map(Vec3::splat)),
            "DOMAIN_MIN" => self.domain[0] = Some(numbers(rest)?.into()),
            "DOMAIN_MAX" => self.domain[1] = Some(numbers(rest)?.into()),
            "LUT_IN_VIDEO_RANGE" => self.takes_video = true,
            "LUT_OUT_VIDEO_RANGE" => self.gives_video = true,
            _ if keyword.starts_with("LUT_") => return Err(format!("{keyword} is not known")),
            // Such as TITLE, or a maker's own.
            _ if self.colors.is_empty() && keyword.starts_with(char::is_alphabetic) => {}
            _ if self.sides == [None; 2] => return Err(Self::NO_SIZE.into()),
            _ => self.colors.push(numbers(line)?.into()),
        }
        Ok(())
    }

    const NO_SIZE: &str = "a .cube look begins with LUT_3D_SIZE or LUT_1D_SIZE";

    fn finish(mut self) -> Result<ColorTable, String> {
        let first = self.sides.iter().position(Option::is_some).ok_or(Self::NO_SIZE)?;
        let [curves, cube] = self.sides.map(|side| side.unwrap_or(0) as usize);
        let (found, expected) = (self.colors.len(), curves + cube.pow(3));
        if found != expected {
            return Err(format!("it has {found} colours, and its size calls for {expected}"));
        }
        let mut domains = self.ranges.map(|range| range.unwrap_or(UNIT));
        for (end, given) in domains[first].iter_mut().zip(self.domain) {
            *end = given.unwrap_or(*end);
            if self.takes_video {
                *end = (*end - VIDEO_BLACK) / VIDEO_SPAN;
            }
        }
        if !domains.iter().all(|[least, most]| (most - least).min_element() > 1e-20) {
            return Err("its greatest input must be above its least".into());
        }
        if self.gives_video {
            let last = &mut self.colors[if cube > 0 { curves } else { 0 }..];
            last.iter_mut().for_each(|color| *color = (*color - VIDEO_BLACK) / VIDEO_SPAN);
        }
        let cube = self.colors.split_off(curves);
        let lattice = |index: usize, colors| {
            self.sides[index].map(|side| Lattice { side, domain: domains[index], colors })
        };
        Ok(ColorTable { curves: lattice(0, self.colors), cube: lattice(1, cube) })
    }
}

fn numbers<const N: usize>(text: &str) -> Result<[f32; N], String> {
    let (mut words, mut found) = (text.split_whitespace(), [f32::NAN; N]);
    found.iter_mut().zip(&mut words).for_each(|(number, word)| *number = word.parse().unwrap_or(f32::NAN));
    let is_sound = found.iter().all(|number| number.is_finite()) && words.next().is_none();
    is_sound
        .then_some(found)
        .ok_or_else(|| format!("expected {N} numbers, and found \"{:.60}\"", text.trim()))
}

#[cfg(test)]
mod tests {
    use super::*;

    const CORNERS: &str = "0 0 0\n1 0 0\n0 1 0\n1 1 0\n0 0 1\n1 0 1\n0 1 1\n1 1 1\n";

    #[test]
    fn adobes_files_read_alike_with_any_line_ends() {
        let text = format!(
            "#Created by: Adobe Photoshop Export Color Lookup Plugin\nTITLE \"Look #2\"\n\n#LUT size\nLUT_3D_SIZE\t2\n\n\
             DOMAIN_MIN 0.0 -.5 0.0\nDOMAIN_MAX 1.0 2e0 1.0 # wide\n\n{CORNERS}\n"
        );
        let table = Grade::parse(&text).unwrap();
        let cube = table.cube.as_ref().unwrap();
        assert_eq!(cube.domain, [Vec3::NEG_Y * 0.5, Vec3::new(1.0, 2.0, 1.0)]);
        assert_eq!((&table.curves, cube.side, cube.colors[3]), (&None, 2, Vec3::new(1.0, 1.0, 0.0)));
        assert!(
            ["\r\n", "\r"].iter().all(|end| Grade::parse(&text.replace('\n', end)).as_ref() == Ok(&table))
        );
    }

    #[test]
    fn resolves_files_have_a_shaper_ranges_and_video_levels() {
        let header = "LUT_1D_SIZE 2\nLUT_1D_INPUT_RANGE 0 4\nLUT_3D_SIZE 2\nLUT_3D_INPUT_RANGE 0.25 1\n";
        let read = |flags: &str| {
            let table = Grade::parse(&format!("{header}{flags}\n0 0 0\n.5 .5 .5\n{CORNERS}")).unwrap();
            table.curves.zip(table.cube).unwrap()
        };
        let (curves, cube) = read("");
        assert_eq!((curves.domain[1].x, curves.colors[1].x, cube.domain[0].x), (4.0, 0.5, 0.25));
        assert_eq!(cube.colors.len(), 8);
        let (curves, cube) = read("LUT_IN_VIDEO_RANGE\nLUT_OUT_VIDEO_RANGE");
        assert!((curves.domain[0].x + 64.0 / 876.0).abs() < 1e-6 && curves.colors[1].x == 0.5);
        assert!((cube.colors[7].x - 959.0 / 876.0).abs() < 1e-6 && cube.domain[0].x == 0.25);
    }

    #[test]
    fn a_bad_file_gets_its_cause() {
        for (text, cause) in [
            ("", "begins with LUT_3D_SIZE"),
            ("TITLE a\n0 0 0", "line 2: a .cube look begins"),
            ("LUT_3D_SIZE 999", "from 2 to 256"),
            ("LUT_3D_SIZE 256\n0 0 0", "it has 1 colours, and its size calls for 16777216"),
            ("LUT_1D_SIZE 2\n0 0 0\n0,5 0,5 0,5", "line 3: expected 3 numbers, and found \"0,5 0,5 0,5\""),
            ("LUT_1D_SIZE 2\n0 0 0\nnan 1 1", "line 3: expected 3 numbers"),
            ("LUT_1D_SIZE 2\n0 0 0 0", "line 2: expected 3 numbers"),
            ("LUT_1D_SIZE 2\nDOMAIN_MAX 1 0 1\n0 0 0\n1 1 1", "greatest input"),
            ("LUT_2D_SIZE 2", "LUT_2D_SIZE is not known"),
        ] {
            let error = Grade::parse(text).unwrap_err();
            assert!(error.contains(cause), "{error}");
        }
    }
}

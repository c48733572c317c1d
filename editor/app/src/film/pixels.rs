//! Mixing finished pictures, and handing them to a file's writer.

use glam::{UVec2, Vec3, Vec4};
use longshot_files::Output;
use longshot_formats::{Frame, Pixels};
use longshot_render::{Pass, Still};

use super::Settings;

pub(super) fn count(still: &Still) -> usize {
    match still {
        Still::Color(rgba) => rgba.len() / 4,
        Still::Radiance(pixels) => pixels.len(),
        Still::Depth(pixels) => pixels.len(),
        Still::Id(pixels) => pixels.len(),
        Still::Floats(pixels) => pixels.len(),
    }
}

/// From bytes with straight alpha, to values from 0 to 1.
pub(super) fn premultiplied(pixel: [u8; 4]) -> Vec4 {
    let pixel = Vec4::from(pixel.map(f32::from)) / 255.0;
    (pixel.truncate() * pixel.w).extend(pixel.w)
}

pub(super) fn straight(pixel: Vec4) -> [u8; 4] {
    let bytes =
        (pixel.truncate() / pixel.w).extend(pixel.w).to_array().map(|value| (value * 255.0 + 0.5) as u8);
    if bytes[3] == 0 { [0; 4] } else { bytes }
}

/// Gives `other` its `share` of `band`, which begins at the pixel `first` of the picture.
pub(super) fn dissolve(band: &mut Still, other: &Still, first: usize, share: f32) {
    fn mix<T: Copy>(band: &mut [T], other: &[T], mix: impl Fn(T, T) -> T) {
        band.iter_mut().zip(other).for_each(|(own, other)| *own = mix(*own, *other));
    }
    match (band, other) {
        (Still::Color(band), Still::Color(other)) => {
            mix(band.as_chunks_mut().0, &other.as_chunks().0[first..], |own, other| {
                straight(premultiplied(own).lerp(premultiplied(other), share))
            })
        }
        (Still::Radiance(band), Still::Radiance(other)) => {
            mix(band, &other[first..], |own, other| Vec3::from(own).lerp(other.into(), share).into());
        }
        (Still::Floats(band), Still::Floats(other)) => {
            mix(band, &other[first..], |own, other| Vec4::from(own).lerp(other.into(), share).into());
        }
        _ => {}
    }
}

/// Toward black, or toward nothing in a picture that `is_transparent`.
pub(super) fn fade(band: &mut Still, brightness: f32, is_transparent: bool) {
    if brightness >= 1.0 {
        return;
    }
    let scale = if is_transparent { Vec4::splat(brightness) } else { Vec3::splat(brightness).extend(1.0) };
    match band {
        Still::Color(rgba) => {
            rgba.as_chunks_mut()
                .0
                .iter_mut()
                .for_each(|pixel| *pixel = straight(premultiplied(*pixel) * scale));
        }
        Still::Radiance(rgb) => rgb.as_flattened_mut().iter_mut().for_each(|value| *value *= brightness),
        Still::Floats(rgba) => rgba.as_flattened_mut().iter_mut().for_each(|value| *value *= brightness),
        Still::Depth(_) | Still::Id(_) => {}
    }
}

/// Writes a colour picture in the format that the extension of `to` calls for.
pub(crate) fn save(still: &Still, size: UVec2, to: Output<'_>) -> anyhow::Result<()> {
    Ok(with_frame(still, (size, &[]), "", |frame| frame.save(to))?)
}

/// Those of a pass that is written as floats.
pub(super) fn channels(settings: &Settings) -> &'static [&'static str] {
    match settings.pass {
        Pass::Color | Pass::Id => &[],
        Pass::Depth => &["Z"],
        Pass::Radiance if settings.transparent => &["R", "G", "B", "A"],
        Pass::Radiance | Pass::Normal | Pass::Albedo | Pass::Motion => &["R", "G", "B"],
    }
}

pub(super) fn with_frame<T>(
    still: &Still,
    (size, channels): (UVec2, &[&str]),
    note: &str,
    body: impl FnOnce(&Frame<'_>) -> T,
) -> T {
    let of = |pixels: Pixels<'_>| body(&Frame { width: size.x, height: size.y, pixels, note });
    match still {
        Still::Color(rgba) => of(Pixels::Rgba(rgba)),
        Still::Radiance(rgb) => of(Pixels::Floats(channels, rgb.as_flattened())),
        Still::Depth(metres) => of(Pixels::Floats(channels, metres)),
        Still::Floats(pixels) => {
            let samples = pixels.iter().flat_map(|pixel| &pixel[..channels.len()]);
            of(Pixels::Floats(channels, &samples.copied().collect::<Vec<_>>()))
        }
        Still::Id(ids) => {
            let colors = ids.iter().map(|id| id.map_or([0; 3], longshot_render::id_color));
            of(Pixels::Rgba(&colors.flat_map(|[r, g, b]| [r, g, b, 255]).collect::<Vec<_>>()))
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_dissolve_takes_no_colour_from_where_nothing_is() {
        let mut band = Still::Color(vec![200, 0, 0, 255, 200, 0, 0, 255]);
        let other = Still::Color(vec![9, 9, 9, 9, 0, 0, 100, 255, 0, 0, 0, 0]);
        dissolve(&mut band, &other, 1, 0.25);
        assert_eq!(band, Still::Color(vec![150, 0, 25, 255, 200, 0, 0, 191]));
    }

    #[test]
    fn a_fade_goes_to_black_or_to_nothing() {
        let faded = |is_transparent| {
            let mut band = Still::Color(vec![200, 100, 0, 255]);
            fade(&mut band, 0.2, is_transparent);
            band
        };
        assert_eq!(
            [faded(false), faded(true)],
            [[40, 20, 0, 255], [200, 100, 0, 51]].map(|own| Still::Color(own.into()))
        );
    }
}

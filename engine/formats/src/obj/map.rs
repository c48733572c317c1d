//! An MTL's reference to a texture, with its options.

use glam::{Vec2, Vec3};
use longshot_scene::asset::{Handle, Image, Texture, UvTransform, Wrap};

use super::statements::first_word;
use crate::picture::adjust_image;
use crate::text;

/// What `-mm` is without the option: nothing added, and a gain of 1.
const FULL_RANGE: [f32; 2] = [0.0, 1.0];

pub(super) struct Reference {
    pub(super) file: String,
    pub(super) strength: Option<f32>,
    /// Options that would change the picture, and are not applied.
    pub(super) ignored: Vec<String>,
    transform: UvTransform,
    clamp: bool,
    range: [f32; 2],
    /// How much each of red, green, blue and alpha counts, if the map is one channel of its image.
    channel: Option<[f32; 4]>,
}

impl Reference {
    /// Options come first; all that follows them is the file's name, spaces included.
    pub(super) fn parse(mut rest: &str) -> Option<Self> {
        let (mut offset, mut scale, mut range) = (Vec3::ZERO, Vec3::ONE, FULL_RANGE);
        let (mut strength, mut ignored, mut clamp, mut channel) = (None, Vec::new(), false, None);
        loop {
            let (option, after) = first_word(rest);
            let (value, after_value) = first_word(after);
            let (option, value) = (option.to_ascii_lowercase(), value.to_ascii_lowercase());
            let is_kept = match option.as_str() {
                "-blendu" | "-blendv" | "-cc" | "-type" | "-colorspace" | "-boost" | "-texres" => {
                    rest = after_value;
                    true
                }
                "-clamp" => {
                    (clamp, rest) = (matches!(value.as_str(), "on" | "1" | "true"), after_value);
                    true
                }
                "-imfchan" => {
                    (channel, rest) = (channel_named(&value), after_value);
                    channel.is_some()
                }
                "-t" => take_numbers(after, [0.0; 3], &mut rest) == [0.0; 3],
                _ => {
                    match option.as_str() {
                        "-bm" => strength = Some(take_numbers(after, [1.0], &mut rest)[0]),
                        "-mm" => range = take_numbers(after, FULL_RANGE, &mut rest),
                        "-o" => offset = take_numbers(after, [0.0; 3], &mut rest).into(),
                        "-s" => scale = take_numbers(after, [1.0; 3], &mut rest).into(),
                        _ => break,
                    }
                    true
                }
            };
            ignored.extend((!is_kept).then_some(option));
        }
        // The options count v upwards.
        let offset = Vec2::new(offset.x, 1.0 - scale.y - offset.y);
        let transform = UvTransform { offset, rotation: 0.0, scale: scale.truncate() };
        let file = rest.to_owned();
        (!matches!(rest, "" | ".")).then_some(Self {
            file,
            strength,
            ignored,
            transform,
            clamp,
            range,
            channel,
        })
    }

    /// `image` with the options applied. `-imfchan` is only for a map of one number.
    pub(super) fn texture(&self, image: &Handle<Image>, is_scalar: bool) -> Texture {
        let ([base, gain], channel) = (self.range, self.channel.filter(|_| is_scalar));
        let change = move |texel: [f32; 4]| {
            let [r, g, b, alpha] = channel.map_or(texel, |weights| {
                let level = texel.iter().zip(weights).map(|(value, weight)| value * weight).sum();
                [level, level, level, 1.0]
            });
            [base + gain * r, base + gain * g, base + gain * b, alpha]
        };
        let is_plain = channel.is_none() && self.range == FULL_RANGE;
        let recipe = (channel.map(|weights| weights.map(f32::to_bits)), self.range.map(f32::to_bits));
        let adjusted = || adjust_image(image.name.clone(), image, recipe, change);
        let mut texture = Texture::new(if is_plain { image.clone() } else { adjusted() });
        texture.transform = self.transform;
        texture.sampler.wrap = [if self.clamp { Wrap::Clamp } else { Wrap::Repeat }; 2];
        texture
    }
}

fn channel_named(name: &str) -> Option<[f32; 4]> {
    Some(match name {
        "r" => [1.0, 0.0, 0.0, 0.0],
        "g" => [0.0, 1.0, 0.0, 0.0],
        "b" => [0.0, 0.0, 1.0, 0.0],
        "m" => [0.0, 0.0, 0.0, 1.0],
        "l" => [0.2126, 0.7152, 0.0722, 0.0],
        _ => return None,
    })
}

/// Reads as many of `values` as `text` starts with, and leaves the remainder in `rest`.
fn take_numbers<'a, const N: usize>(text: &'a str, mut values: [f32; N], rest: &mut &'a str) -> [f32; N] {
    *rest = text;
    for value in &mut values {
        let (word, after) = first_word(rest);
        let number = text::number(word).ok().map(|number| number as f32);
        let Some(number) = number.filter(|number| number.is_finite()) else { break };
        (*value, *rest) = (number, after);
    }
    values
}

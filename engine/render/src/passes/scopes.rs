//! Aids for judging the exposure: a histogram of the finished picture, and false colour in its place.

use longshot_gpu::{Image, ImageDesc, Relay, Result, vk};

use super::Context;
use super::context::Filter;
use crate::shaders::POST_FALSE_COLOR;
use crate::{DebugView, Target};

const HISTOGRAM_PIXELS: [u32; 2] = [192, 108];
const MIDDLE_GREY: f32 = 0.18;

/// From the darkest: the stops from middle grey at which each band begins, and its sRGB colour. The last is
/// brighter than white.
pub const FALSE_COLORS: [(f32, [u8; 3]); 8] = [
    (f32::NEG_INFINITY, [96, 32, 144]),
    (-5.0, [32, 72, 208]),
    (-3.0, [24, 144, 168]),
    (-1.5, [96, 96, 96]),
    (-0.5, [64, 184, 72]),
    (0.5, [176, 176, 176]),
    (1.5, [240, 208, 48]),
    (2.5, [232, 48, 40]),
];

/// For red, green and blue: the part of the picture that has each range of sRGB values, from black to white.
pub type Histogram = [[f32; 64]; 3];

#[derive(Default)]
pub(crate) struct Scopes {
    pub pixels: Relay<()>,
    pub histogram: Option<Histogram>,
}

impl Scopes {
    pub(crate) fn receive(&mut self) {
        self.pixels.receive(|pixels: &[[u8; 4]], ()| {
            let (histogram, share) = (self.histogram.insert([[0.0; _]; _]), (pixels.len() as f32).recip());
            for (channel, bins) in histogram.iter_mut().enumerate() {
                pixels.iter().for_each(|pixel| bins[usize::from(pixel[channel] / 4)] += share);
            }
        });
    }
}

pub(super) fn draw(cx: &mut Context<'_>, target: &mut Target, light: &Image, picture: &Image) -> Result<()> {
    let options = &cx.plan.options;
    if options.histogram && !cx.holds() {
        let desc = ImageDesc::texture(picture.format(), HISTOGRAM_PIXELS);
        let small = target.images.get(cx.gpu, "Histogram's pixels", &desc)?;
        cx.frame.blit(picture, &small, vk::Filter::NEAREST)?;
        target.scopes.pixels.send(cx.frame, &small, ())?;
    }
    if !options.false_color || options.debug != DebugView::None {
        return Ok(());
    }
    let bands = FALSE_COLORS.map(|(stops, color)| {
        let [red, green, blue] = color.map(|byte| f32::from(byte) / 255.0);
        [red, green, blue, MIDDLE_GREY * stops.exp2()]
    });
    cx.filter(&Filter::new("False colour", &POST_FALSE_COLOR, &[light]), picture, &bands)
}

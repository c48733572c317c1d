//! One finished picture, read back from the GPU.

use longshot_gpu::{Error, Gpu, Result};
use longshot_scene::View;
use longshot_scene::components::Exposure;
use longshot_scene::frame::InstanceId;

use crate::passes::Plan;
use crate::target::Images;
use crate::{Pacing, Pass, RenderOptions, Renderer, Stats, Target};

/// The pixels of a [`Pass`], top row first.
#[derive(Clone, Debug, PartialEq)]
pub enum Still {
    /// sRGB, four bytes a pixel.
    Color(Vec<u8>),
    /// Nits.
    Radiance(Vec<[f32; 3]>),
    /// Metres along the view axis; infinite where nothing is.
    Depth(Vec<f32>),
    Id(Vec<Option<InstanceId>>),
}

/// A colour for an instance. None is black, and the first 16,777,215 ids all differ.
pub fn id_color(id: InstanceId) -> [u8; 3] {
    const COLORS: u32 = (1 << 24) - 1;
    // Multiplying by an odd number permutes the 24-bit values, and keeps only zero at zero.
    let [r, g, b, _] = (id.0 % COLORS + 1).wrapping_mul(0x9e_37_79).to_le_bytes();
    [r, g, b]
}

impl Renderer {
    /// Draws the whole picture, whatever the pacing, and waits for its pixels. No frame may be open on `gpu`.
    pub fn render_still(
        &mut self,
        gpu: &Gpu,
        target: &mut Target,
        view: &View,
        options: &RenderOptions,
    ) -> Result<Still> {
        self.render_moving(gpu, target, options, |_, _| *view)
    }

    /// As [`render_still`](Self::render_still), with motion blur. Before each sample, `pose` brings the scene to
    /// a fraction of the exposure and gives the view then. Light is averaged before bloom and tone mapping.
    pub fn render_moving(
        &mut self,
        gpu: &Gpu,
        target: &mut Target,
        options: &RenderOptions,
        mut pose: impl FnMut(&mut Self, f64) -> View,
    ) -> Result<Still> {
        let options = &RenderOptions { pacing: Pacing::Complete, skips_unbuilt_pipelines: false, ..*options };
        target.progress = None;
        let mut view = View::default();
        let count = Plan::sample_count(options);
        // A frame for each sample, since a system resets a GPU that is busy with one for seconds.
        for sample in 0..count {
            view = pose(self, (f64::from(sample) + 0.5) / f64::from(count));
            let mut frame = gpu.begin_frame()?;
            self.upload(&mut frame, target, &view, options)?;
            self.draw(
                &mut frame,
                target,
                &view,
                options,
                (sample, sample + 1 == count),
                &mut Stats::default(),
            )?;
            frame.submit()?;
        }

        let name = match options.pass {
            Pass::Color => Images::PICTURE,
            Pass::Radiance => Images::ACCUMULATED,
            Pass::Depth => Images::DEPTH,
            Pass::Id => Images::IDS,
        };
        let image = target
            .images
            .existing(name)
            .ok_or_else(|| Error::Invalid(format!("no {:?} pass was drawn", options.pass)))?;
        let mut frame = gpu.begin_frame()?;
        let pixels = frame.read_image(image)?;
        frame.submit()?;
        Ok(match options.pass {
            Pass::Color => Still::Color(pixels.wait()?),
            Pass::Radiance => {
                let scene = self.scene.look.exposure;
                let white = Exposure { ev100: options.lens.ev100.unwrap_or(scene.ev100), ..scene }.white();
                let exposed = pixels.wait_as::<[f32; 4]>()?.into_iter();
                Still::Radiance(exposed.map(|[r, g, b, _]| [r * white, g * white, b * white]).collect())
            }
            Pass::Depth => {
                let stored = pixels.wait_as::<f32>()?.into_iter();
                Still::Depth(stored.map(|depth| view.linear_depth(depth.into()) as f32).collect())
            }
            Pass::Id => {
                let ids = pixels.wait_as::<u32>()?.into_iter();
                Still::Id(ids.map(|slot| self.scene.slots.id_in(InstanceId(slot.checked_sub(1)?))).collect())
            }
        })
    }
}

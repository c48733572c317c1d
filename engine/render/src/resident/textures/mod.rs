//! Images and samplers on the GPU, shared by content among the materials that use them.
//!
//! A texture is decoded, given its levels and compressed in the background, or else read from the cache, and only
//! the device keeps the result. One texel stands in for it until then.

mod blocks;
mod budget;
mod levels;
mod reading;

use std::collections::{BTreeMap, VecDeque};
use std::sync::Arc;

use longshot_files::Cache;
use longshot_gpu::{Error, Frame, Gpu, Image, ImageDesc, Region, Result, Sampler, SamplerDesc, Tier, vk};
use longshot_scene::asset::{self, Filter, Handle, Wrap};
use parking_lot::Mutex;
use rustc_hash::FxHashMap;

use crate::Pacing;
use crate::background::{Lane, Task};
pub(crate) use budget::Surveyed;
use reading::Layout;
pub(crate) use reading::{Reading, Role};

const ANISOTROPY: u32 = 8;
const CACHE_BYTES: u64 = 4 << 30;
/// Each texel that is being worked on takes about ten bytes.
const MOST_TEXELS_AT_ONCE: u64 = 12 << 20;
/// The bytes after which an interactive frame leaves the rest to the next.
const UPLOAD_BUDGET: u64 = 24 << 20;
/// The part of the device's memory that textures may take.
const MEMORY_SHARE: f64 = 0.6;

/// An image's digest, and how it is read.
type Key = (u128, Reading);

/// What the device has of a texture. It changes as levels come and go.
#[derive(Clone)]
pub(crate) struct Streamed(Arc<Mutex<Image>>);

impl Streamed {
    pub(crate) fn image(&self) -> Image {
        self.0.lock().clone()
    }
}

impl From<Image> for Streamed {
    fn from(image: Image) -> Self {
        Self(Arc::new(Mutex::new(image)))
    }
}

struct Entry {
    source: Handle<asset::Image>,
    layout: Layout,
    shown: Streamed,
    /// The finest level that the device should have, and that it has.
    wanted: u32,
    held: Option<u32>,
    /// Used by something other than a mesh, and so taken to be always in view.
    is_pinned: bool,
}

pub(crate) struct Textures {
    entries: BTreeMap<Key, Entry>,
    /// Those that may hold other levels than are wanted.
    queue: VecDeque<Key>,
    /// Each gives the levels from the one numbered.
    tasks: VecDeque<(Key, u32, Task<Vec<u8>>)>,
    cache: Option<Arc<Cache>>,
    budget: u64,
    /// The bytes that the entries would take whole, and whether any has been cut down.
    whole_bytes: u64,
    is_reduced: bool,
    /// Rises when the entries or the budget change.
    generation: u64,
    is_sweep_due: bool,
    samplers: FxHashMap<asset::Sampler, Sampler>,
    stand_ins: BTreeMap<[u8; 4], Image>,
    /// One texel, for bindings that nothing reads.
    pub white: Image,
}

/// How much of a pixel's longer side a shuffled texture is filtered over; see `narrowed` in `shuffle.glsl`.
pub(crate) fn slant(gpu: &Gpu) -> f32 {
    if gpu.tier() == Tier::Hardware { 1.0 } else { 0.5 }
}

impl Textures {
    pub(super) fn new(frame: &mut Frame) -> Result<Self> {
        let white = one_texel(frame, "White", [255; 4])?;
        let gpu = frame.gpu();
        Ok(Self {
            entries: BTreeMap::new(),
            queue: VecDeque::new(),
            tasks: VecDeque::new(),
            cache: gpu
                .cache_folder()
                .map(|folder| Arc::new(Cache::new(folder.join("textures"), CACHE_BYTES))),
            budget: (gpu.info().memory as f64 * MEMORY_SHARE) as u64,
            whole_bytes: 0,
            is_reduced: false,
            generation: 0,
            is_sweep_due: false,
            samplers: FxHashMap::default(),
            stand_ins: BTreeMap::new(),
            white,
        })
    }

    /// Has `image` prepared for a mesh, unless it has been. It stays for as long as the result is kept.
    pub(super) fn request(
        &mut self,
        frame: &mut Frame,
        image: &Handle<asset::Image>,
        reading: Reading,
    ) -> Result<Streamed> {
        let key = (image.digest(), reading);
        if let Some(entry) = self.entries.get(&key) {
            return Ok(entry.shown.clone());
        }
        let texel = reading.stand_in();
        let stand_in = match self.stand_ins.get(&texel) {
            Some(image) => image.clone(),
            None => one_texel(frame, "Stand-in texture", texel)?,
        };
        self.stand_ins.insert(texel, stand_in.clone());
        let shown = Streamed::from(stand_in);
        let layout = Layout::new(frame.gpu(), image, reading);
        if layout.finest > 0 {
            let [width, height] = layout.size_of(layout.finest);
            tracing::warn!("{}: this device draws it at {width}x{height} at most", image.name);
        }
        self.whole_bytes += layout.bytes_from(layout.finest);
        self.generation += 1;
        self.queue.push_back(key);
        let (source, wanted) = (image.clone(), layout.finest);
        let entry = Entry { source, layout, shown: shown.clone(), wanted, held: None, is_pinned: false };
        self.entries.insert(key, entry);
        Ok(shown)
    }

    /// Has `image` prepared for a drawable. It stays for as long as the result is kept.
    pub(crate) fn pin(
        &mut self,
        frame: &mut Frame,
        image: &Handle<asset::Image>,
        role: Role,
    ) -> Result<Streamed> {
        let reading = Reading { role, is_exact: false };
        let shown = self.request(frame, image, reading)?;
        self.entries.entry((image.digest(), reading)).and_modify(|entry| entry.is_pinned = true);
        Ok(shown)
    }

    /// Whether any texture is on its way.
    pub(crate) fn is_preparing(&self) -> bool {
        !self.tasks.is_empty() || !self.queue.is_empty()
    }

    /// Whether the next [`upload`](Self::upload) has something to do.
    pub(crate) fn has_news(&self) -> bool {
        self.tasks.iter().any(|(.., task)| task.is_done()) || self.tasks.is_empty() && !self.queue.is_empty()
    }

    /// Uploads what is ready, or for a complete picture everything, and adds its bytes to `sent`. Returns whether
    /// any texture changed. If memory runs out, it lowers the budget and leaves the rest.
    fn upload(&mut self, frame: &mut Frame, pacing: Pacing, sent: &mut u64) -> Result<bool> {
        let before = *sent;
        loop {
            self.start_tasks();
            let done = self.tasks.iter().position(|(.., task)| task.is_done());
            let next = match pacing {
                Pacing::Complete => done.or(Some(0)),
                Pacing::Interactive => done.filter(|_| *sent - before < UPLOAD_BUDGET),
            };
            let Some((key, first, task)) = next.and_then(|index| self.tasks.remove(index)) else { break };
            // What is wanted may have changed meanwhile.
            self.queue.push_back(key);
            let (levels, Some(entry)) = (task.wait(), self.entries.get_mut(&key)) else { continue };
            match entry.upload(frame, first, &levels) {
                Ok(()) => *sent += levels.len() as u64,
                Err(Error::OutOfMemory) if first < entry.layout.coarsest() => {
                    let held = self.entries.values().filter_map(|it| Some(it.layout.bytes_from(it.held?)));
                    self.set_budget(self.budget.min(held.sum::<u64>() + levels.len() as u64) / 4 * 3);
                    tracing::warn!("The device is short of memory, so textures lose some detail");
                    break;
                }
                Err(error) => return Err(error),
            }
        }
        Ok(*sent > before)
    }

    fn start_tasks(&mut self) {
        let texels = |entry: &Entry| u64::from(entry.source.width) * u64::from(entry.source.height);
        let mut busy: u64 = self.tasks.iter().filter_map(|task| self.entries.get(&task.0)).map(texels).sum();
        while let Some(&key) = self.queue.front() {
            let is_started = self.tasks.iter().any(|task| task.0 == key);
            if let Some(entry) = self.entries.get(&key).filter(|it| !is_started && it.held != Some(it.wanted))
            {
                // Tiny ones count for more than they take, so that the list stays short.
                busy += texels(entry).max(1 << 16);
                if busy > MOST_TEXELS_AT_ONCE && !self.tasks.is_empty() {
                    return;
                }
                let (source, layout, first, cache) =
                    (entry.source.clone(), entry.layout, entry.wanted, self.cache.clone());
                let work = move || blocks::prepare(&source, &layout, first, cache.as_deref());
                self.tasks.push_back((key, first, Task::start(Lane::Textures, work)));
            }
            self.queue.pop_front();
        }
    }

    pub(crate) fn set_budget(&mut self, bytes: u64) {
        self.budget = bytes;
        self.generation += 1;
    }

    pub(crate) fn sampler(&mut self, gpu: &Gpu, sampler: asset::Sampler) -> Result<Sampler> {
        if let Some(found) = self.samplers.get(&sampler) {
            return Ok(found.clone());
        }
        let filter = |filter| if filter == Filter::Linear { vk::Filter::LINEAR } else { vk::Filter::NEAREST };
        let smooth = [sampler.magnify, sampler.minify] == [Filter::Linear; 2] && !sampler.without_mips;
        let desc = SamplerDesc {
            mag: filter(sampler.magnify),
            min: filter(sampler.minify),
            mip: (!sampler.without_mips).then_some(match sampler.between_mips {
                Filter::Linear => vk::SamplerMipmapMode::LINEAR,
                Filter::Nearest => vk::SamplerMipmapMode::NEAREST,
            }),
            wrap: sampler.wrap.map(|wrap| match wrap {
                Wrap::Repeat => vk::SamplerAddressMode::REPEAT,
                Wrap::Mirror => vk::SamplerAddressMode::MIRRORED_REPEAT,
                Wrap::Clamp => vk::SamplerAddressMode::CLAMP_TO_EDGE,
            }),
            // In software it multiplies the cost of every textured pixel.
            anisotropy: if smooth && gpu.tier() == Tier::Hardware { ANISOTROPY } else { 1 },
            compare: None,
        };
        let made = gpu.sampler("Material sampler", &desc)?;
        self.samplers.insert(sampler, made.clone());
        Ok(made)
    }

    /// Frees what nothing uses, once the materials that replace others have asked for theirs.
    pub(super) fn sweep(&mut self) {
        self.is_sweep_due = true;
    }

    fn free_unused(&mut self) {
        for (key, entry) in self.entries.extract_if(.., |_, entry| Arc::strong_count(&entry.shown.0) == 1) {
            self.whole_bytes -= entry.layout.bytes_from(entry.layout.finest);
            self.generation += 1;
            self.tasks.retain(|task| task.0 != key);
        }
    }
}

impl Entry {
    fn upload(&mut self, frame: &mut Frame, first: u32, mut levels: &[u8]) -> Result<()> {
        let (layout, name) =
            (&self.layout, if self.source.name.is_empty() { "Texture" } else { &self.source.name });
        let mips = layout.coarsest() + 1 - first;
        let desc = ImageDesc { mips, ..ImageDesc::texture(layout.format(), layout.size_of(first)) };
        let image = frame.gpu().image(name, &desc)?;
        for mip in 0..mips {
            let level = levels.split_off(..layout.bytes_of(first + mip) as usize).unwrap_or_default();
            frame.write_image(&image, Region::level(mip, 0), level)?;
        }
        *self.shown.0.lock() = image;
        self.held = Some(first);
        Ok(())
    }
}

fn one_texel(frame: &mut Frame, name: &str, texel: [u8; 4]) -> Result<Image> {
    let image = frame.gpu().image(name, &ImageDesc::texture(vk::Format::R8G8B8A8_UNORM, [1, 1]))?;
    frame.clear_image(&image, texel.map(|value| f32::from(value) / 255.0));
    Ok(image)
}

//! Descriptor sets. Binding `n` of a set is entry `n` of the list that describes it.

use std::sync::Arc;

use ash::vk::{self, DescriptorType as Type};
use smallvec::SmallVec;

use crate::device::{Device, Garbage, Owned};
use crate::{Buffer, BufferSlice, Error, Gpu, Image, Result, Sampler};

/// The bindings of a set.
#[derive(Clone)]
pub struct SetLayout(Arc<(Owned<vk::DescriptorSetLayout>, Vec<Option<Type>>, u32)>);

impl SetLayout {
    pub(crate) fn raw(&self) -> vk::DescriptorSetLayout {
        *self.0.0
    }

    pub(crate) fn types(&self) -> &[Option<Type>] {
        &self.0.1
    }

    /// How many descriptors each binding holds.
    pub fn array_length(&self) -> u32 {
        self.0.2
    }
}

/// What one binding refers to.
#[derive(Clone, Copy)]
#[non_exhaustive]
pub enum Bind<'a> {
    /// For `UNIFORM_BUFFER` and `STORAGE_BUFFER`.
    Buffer(BufferSlice<'a>),
    /// For `UNIFORM_TEXEL_BUFFER`: a whole buffer of that usage, as `uvec4` texels.
    Texels(&'a Buffer),
    /// For `COMBINED_IMAGE_SAMPLER`.
    Texture(&'a Image, &'a Sampler),
    /// For a [`texture_array_layout`](Gpu::texture_array_layout): all its elements.
    Textures(&'a [(Image, Sampler)]),
    /// For `SAMPLED_IMAGE` and `STORAGE_IMAGE`.
    Image(&'a Image),
    /// For `SAMPLER`.
    Sampler(&'a Sampler),
    /// For a gap in the layout.
    Unused,
}

/// A descriptor set that lasts, such as a material's. It keeps what it binds alive.
///
/// For bindings that change, or buffers that grow, use [`Frame::set`](crate::Frame::set).
#[derive(Clone)]
pub struct DescriptorSet(Arc<LastingSet>);

struct LastingSet {
    device: Arc<Device>,
    raw: vk::DescriptorSet,
    pool: usize,
    _layout: SetLayout,
    _bound: (Vec<Buffer>, Vec<Image>, Vec<Sampler>),
}

impl DescriptorSet {
    pub(crate) fn raw(&self) -> vk::DescriptorSet {
        self.0.raw
    }
}

impl Drop for LastingSet {
    fn drop(&mut self) {
        self.device.discard(Garbage::Set(self.pool, self.raw));
    }
}

impl Gpu {
    /// Describes a set whose bindings every shader stage can see.
    pub fn set_layout(&self, name: &str, bindings: &[Type]) -> Result<SetLayout> {
        self.set_layout_for(name, bindings.iter().copied().map(Some).collect(), crate::pipeline::ALL_STAGES)
    }

    /// As [`set_layout`](Self::set_layout), where some numbers have no binding. Those take [`Bind::Unused`].
    pub fn set_layout_with_gaps(&self, name: &str, bindings: &[Option<Type>]) -> Result<SetLayout> {
        self.set_layout_for(name, bindings.into(), crate::pipeline::ALL_STAGES)
    }

    /// Describes a set whose bindings each name the stages that see them. A device's limits are for each stage.
    pub fn set_layout_by_stage(
        &self,
        name: &str,
        bindings: &[(Type, vk::ShaderStageFlags)],
    ) -> Result<SetLayout> {
        let types = bindings.iter().map(|&(kind, _)| Some(kind)).collect();
        self.array_layout(name, types, |binding| bindings[binding as usize].1, 1)
    }

    /// Describes a set whose one binding is an array of textures for fragment and compute shaders. Its index must
    /// be a constant, unless [`Features::indexed_textures`](crate::Features) allows more.
    pub fn texture_array_layout(&self, name: &str, length: u32) -> Result<SetLayout> {
        let types = vec![Some(Type::COMBINED_IMAGE_SAMPLER)];
        self.array_layout(
            name,
            types,
            |_| vk::ShaderStageFlags::FRAGMENT | vk::ShaderStageFlags::COMPUTE,
            length.max(1),
        )
    }

    pub(crate) fn set_layout_for(
        &self,
        name: &str,
        types: Vec<Option<Type>>,
        stages: vk::ShaderStageFlags,
    ) -> Result<SetLayout> {
        self.array_layout(name, types, |_| stages, 1)
    }

    fn array_layout(
        &self,
        name: &str,
        types: Vec<Option<Type>>,
        stages: impl Fn(u32) -> vk::ShaderStageFlags,
        length: u32,
    ) -> Result<SetLayout> {
        if let Some(other) = types.iter().flatten().find(|kind| !POOLED.contains(kind)) {
            return Err(Error::Unsupported(format!("set layout \"{name}\" has a {other:?}")));
        }
        let binding = |(index, kind)| {
            vk::DescriptorSetLayoutBinding::default()
                .binding(index)
                .descriptor_type(kind)
                .descriptor_count(length)
                .stage_flags(stages(index))
        };
        let bindings: Vec<_> =
            (0..).zip(&types).filter_map(|(index, &kind)| Some(binding((index, kind?)))).collect();
        let info = vk::DescriptorSetLayoutCreateInfo::default().bindings(&bindings);
        // SAFETY: `info` points at `bindings`, whose numbers are distinct.
        let raw = unsafe { self.device.raw.create_descriptor_set_layout(&info, None) }?;
        Ok(SetLayout(Arc::new((self.device.own(name, raw), types, length))))
    }

    /// Creates a lasting set, with one [`Bind`] for each binding of `layout`.
    pub fn descriptor_set(
        &self,
        name: &str,
        layout: &SetLayout,
        binds: &[Bind<'_>],
    ) -> Result<DescriptorSet> {
        let (mut buffers, mut images, mut samplers) = (Vec::new(), Vec::new(), Vec::new());
        for bind in binds {
            match *bind {
                Bind::Buffer(slice) => buffers.extend(slice.owner().cloned()),
                Bind::Texels(buffer) => buffers.push(buffer.clone()),
                Bind::Texture(image, sampler) => {
                    images.push(image.clone());
                    samplers.push(sampler.clone());
                }
                Bind::Textures(all) => {
                    images.extend(all.iter().map(|(image, _)| image.clone()));
                    samplers.extend(all.iter().map(|(_, sampler)| sampler.clone()));
                }
                Bind::Image(image) => images.push(image.clone()),
                Bind::Sampler(sampler) => samplers.push(sampler.clone()),
                Bind::Unused => {}
            }
        }
        let device = &self.device;
        let (pool, raw) = device.lasting_sets.lock().allocate(device, layout)?;
        device.counters.created();
        device.name(raw, name);
        let _bound = (buffers, images, samplers);
        let set = LastingSet { device: device.clone(), raw, pool, _layout: layout.clone(), _bound };
        device.write_set(raw, layout, binds, None)?;
        Ok(DescriptorSet(Arc::new(set)))
    }
}

impl Device {
    /// Fills a set that no command refers to yet. `frame` is the one frame that it is for, if any.
    pub(crate) fn write_set(
        &self,
        set: vk::DescriptorSet,
        layout: &SetLayout,
        binds: &[Bind<'_>],
        frame: Option<u64>,
    ) -> Result<()> {
        if binds.len() != layout.types().len() {
            return Err(Error::Invalid(format!(
                "{} bindings for a set of {:?}",
                binds.len(),
                layout.types()
            )));
        }
        let length = layout.array_length() as usize;
        let mut infos = SmallVec::<[_; 32]>::new();
        for (index, (bind, &kind)) in (0..).zip(binds.iter().zip(layout.types())) {
            let Some(kind) = kind else { continue };
            let (mut buffer, mut image) =
                (vk::DescriptorBufferInfo::default(), vk::DescriptorImageInfo::default());
            let mut texels = vk::BufferView::null();
            let sampled =
                |view: &Image| image.image_view(view.raw_view()).image_layout(view.sampled_layout());
            let mut elements = SmallVec::<[_; 1]>::new();
            match (*bind, kind) {
                (Bind::Textures(all), Type::COMBINED_IMAGE_SAMPLER) if all.len() == length => {
                    elements.extend(all.iter().map(|(view, sampler)| sampled(view).sampler(**sampler.0)));
                }
                _ if length > 1 => {
                    return Err(Error::Invalid(format!("binding {index} needs {length} textures")));
                }
                (Bind::Buffer(slice), Type::UNIFORM_BUFFER | Type::STORAGE_BUFFER) => {
                    self.check_binding(&slice, kind)?;
                    buffer = buffer.buffer(slice.handle(frame)).offset(slice.offset).range(slice.size);
                }
                (Bind::Texels(whole), Type::UNIFORM_TEXEL_BUFFER) if let Some(view) = &whole.0.texels => {
                    texels = **view;
                }
                (Bind::Texture(view, sampler), Type::COMBINED_IMAGE_SAMPLER) => {
                    image = sampled(view).sampler(**sampler.0);
                }
                (Bind::Image(view), Type::SAMPLED_IMAGE) => image = sampled(view),
                (Bind::Image(view), Type::STORAGE_IMAGE) => {
                    image = sampled(view).image_layout(vk::ImageLayout::GENERAL);
                }
                (Bind::Sampler(sampler), Type::SAMPLER) => image.sampler = **sampler.0,
                _ => return Err(Error::Invalid(format!("binding {index} needs a {kind:?}"))),
            }
            if elements.is_empty() {
                elements.push(image);
            }
            infos.push((index, kind, [buffer], elements, [texels]));
        }
        let mut writes = SmallVec::<[_; 32]>::new();
        for (index, kind, buffer, image, texels) in &infos {
            let write =
                vk::WriteDescriptorSet::default().dst_set(set).dst_binding(*index).descriptor_type(*kind);
            writes.push(match *kind {
                Type::UNIFORM_BUFFER | Type::STORAGE_BUFFER => write.buffer_info(buffer),
                Type::UNIFORM_TEXEL_BUFFER => write.texel_buffer_view(texels),
                _ => write.image_info(image),
            });
        }
        // SAFETY: the set is not in use, and each write matches its binding's type and names a live object.
        unsafe { self.raw.update_descriptor_sets(&writes, &[]) };
        Ok(())
    }

    /// Holds offsets to the strictest alignment of any driver, so that a lenient one hides no mistake.
    fn check_binding(&self, slice: &BufferSlice<'_>, kind: Type) -> Result<()> {
        let limits = &self.adapter.properties.limits;
        let uniform = kind == Type::UNIFORM_BUFFER;
        let most = if uniform { limits.max_uniform_buffer_range } else { limits.max_storage_buffer_range };
        let name = slice.owner().map_or("transient data", |buffer| &buffer.0.name);
        if slice.size == 0 || !slice.offset.is_multiple_of(crate::frame::BINDING_ALIGNMENT) {
            return Err(Error::Invalid(format!(
                "{name}: a bound range starts at a multiple of 256 and is not empty"
            )));
        }
        if slice.size > u64::from(most) {
            return Err(Error::Unsupported(format!(
                "{name}: this device binds {most} bytes, not {}",
                slice.size
            )));
        }
        Ok(())
    }
}

const POOLED: [Type; 7] = [
    Type::UNIFORM_TEXEL_BUFFER,
    Type::UNIFORM_BUFFER,
    Type::STORAGE_BUFFER,
    Type::COMBINED_IMAGE_SAMPLER,
    Type::SAMPLED_IMAGE,
    Type::STORAGE_IMAGE,
    Type::SAMPLER,
];
const SETS_PER_POOL: u32 = 128;
const DESCRIPTORS_PER_TYPE: u32 = 1024;

/// As many descriptor pools as it takes. Their owner calls [`destroy`](Self::destroy).
pub(crate) struct DescriptorPools {
    flags: vk::DescriptorPoolCreateFlags,
    pools: Vec<Pool>,
}

/// Room is counted here because drivers differ in whether they report a full pool.
struct Pool {
    raw: vk::DescriptorPool,
    sets: u32,
    descriptors: u32,
    /// For descriptors of any one type.
    room: u32,
}

impl DescriptorPools {
    pub(crate) fn new(flags: vk::DescriptorPoolCreateFlags) -> Self {
        Self { flags, pools: Vec::new() }
    }

    /// A new set, and the index of its pool.
    pub(crate) fn allocate(
        &mut self,
        device: &Device,
        layout: &SetLayout,
    ) -> Result<(usize, vk::DescriptorSet)> {
        let needed = layout.types().len() as u32 * layout.array_length();
        let has_room = |pool: &Pool| pool.sets < SETS_PER_POOL && pool.descriptors + needed <= pool.room;
        let index = match self.pools.iter().position(has_room) {
            Some(index) => index,
            None => self.grow(device, needed.max(DESCRIPTORS_PER_TYPE))?,
        };
        let pool = &mut self.pools[index];
        let layouts = [layout.raw()];
        let info = vk::DescriptorSetAllocateInfo::default().descriptor_pool(pool.raw).set_layouts(&layouts);
        let mut set = vk::DescriptorSet::null();
        // SAFETY: the pool is borrowed exclusively, and `set` has room for the one set asked for. The raw
        // call avoids the `Vec` of ash's wrapper.
        unsafe { (device.raw.fp_v1_0().allocate_descriptor_sets)(device.raw.handle(), &info, &mut set) }
            .result()?;
        pool.sets += 1;
        pool.descriptors += needed;
        Ok((index, set))
    }

    fn grow(&mut self, device: &Device, room: u32) -> Result<usize> {
        let sizes = POOLED.map(|ty| vk::DescriptorPoolSize { ty, descriptor_count: room });
        let info = vk::DescriptorPoolCreateInfo::default()
            .flags(self.flags)
            .max_sets(SETS_PER_POOL)
            .pool_sizes(&sizes);
        // SAFETY: `info` points at `sizes`.
        let raw = unsafe { device.raw.create_descriptor_pool(&info, None) }?;
        device.name(raw, "Descriptor pool");
        self.pools.push(Pool { raw, sets: 0, descriptors: 0, room });
        Ok(self.pools.len() - 1)
    }

    /// Gives a set back. Its room returns once its pool is empty, which rules out fragmentation.
    ///
    /// # Safety
    /// The set came from pool `index`, and no unfinished command uses it.
    pub(crate) unsafe fn free(&mut self, device: &ash::Device, index: usize, set: vk::DescriptorSet) {
        let pool = &mut self.pools[index];
        pool.sets -= 1;
        // SAFETY: the caller's promise; neither call can fail.
        unsafe {
            _ = device.free_descriptor_sets(pool.raw, &[set]);
            if pool.sets == 0 {
                _ = device.reset_descriptor_pool(pool.raw, vk::DescriptorPoolResetFlags::empty());
                pool.descriptors = 0;
            }
        }
    }

    /// # Safety
    /// No unfinished command uses any of the sets.
    pub(crate) unsafe fn reset(&mut self, device: &ash::Device) {
        for pool in self.pools.iter_mut().filter(|pool| pool.sets > 0) {
            // SAFETY: the caller's promise; the call cannot fail.
            _ = unsafe { device.reset_descriptor_pool(pool.raw, vk::DescriptorPoolResetFlags::empty()) };
            (pool.sets, pool.descriptors) = (0, 0);
        }
    }

    /// # Safety
    /// No unfinished command uses any of the sets.
    pub(crate) unsafe fn destroy(&mut self, device: &ash::Device) {
        for pool in self.pools.drain(..) {
            // SAFETY: the caller's promise.
            unsafe { device.destroy_descriptor_pool(pool.raw, None) };
        }
    }
}

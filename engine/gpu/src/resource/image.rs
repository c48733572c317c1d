//! Images. One type serves for a whole image and for a view of some of its levels and layers.

use std::sync::Arc;

use ash::vk::{self, ImageUsageFlags as Usage};
use gpu_allocator::MemoryLocation;
use parking_lot::Mutex;

use super::format::{is_depth, mip_count};
use crate::device::{Device, Memory, Owned};
use crate::frame::ImageState;
use crate::{Error, Gpu, MemoryKind, Result};

/// How a shader sees an image's layers.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Default)]
pub enum ImageShape {
    /// One layer.
    #[default]
    Flat,
    /// This many layers.
    Array(u32),
    /// Six layers: +X, −X, +Y, −Y, +Z, −Z.
    Cube,
    /// This many cubes.
    CubeArray(u32),
    /// One layer of three dimensions, this many texels deep. Its levels halve in depth too.
    Volume(u32),
}

impl ImageShape {
    fn layers(self) -> u32 {
        match self {
            Self::Flat | Self::Volume(_) => 1,
            Self::Array(layers) => layers,
            Self::Cube => 6,
            Self::CubeArray(cubes) => 6 * cubes,
        }
    }

    pub(crate) fn depth(self) -> u32 {
        if let Self::Volume(depth) = self { depth } else { 1 }
    }

    fn image_type(self) -> vk::ImageType {
        if matches!(self, Self::Volume(_)) { vk::ImageType::TYPE_3D } else { vk::ImageType::TYPE_2D }
    }

    fn view_type(self) -> vk::ImageViewType {
        match self {
            Self::Flat => vk::ImageViewType::TYPE_2D,
            Self::Array(_) => vk::ImageViewType::TYPE_2D_ARRAY,
            Self::Cube => vk::ImageViewType::CUBE,
            Self::CubeArray(_) => vk::ImageViewType::CUBE_ARRAY,
            Self::Volume(_) => vk::ImageViewType::TYPE_3D,
        }
    }
}

/// What [`Gpu::image`] creates. Start from [`texture`](Self::texture) or [`target`](Self::target).
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct ImageDesc {
    /// A colour format, or a depth format without stencil.
    pub format: vk::Format,
    /// Width and height of the first level.
    pub size: [u32; 2],
    /// The layers.
    pub shape: ImageShape,
    /// The number of levels; see [`mip_count`].
    pub mips: u32,
    /// Samples a pixel; see [`Gpu::samples_up_to`].
    pub samples: u32,
    /// Everything that will be done with it.
    pub usage: Usage,
    /// A second format that views may have, such as the UNORM twin of an sRGB format.
    pub view_format: Option<vk::Format>,
}

impl ImageDesc {
    /// An image to upload and sample, with one level.
    pub fn texture(format: vk::Format, size: [u32; 2]) -> Self {
        let usage = Usage::SAMPLED | Usage::TRANSFER_DST | Usage::TRANSFER_SRC;
        Self { format, size, shape: ImageShape::Flat, mips: 1, samples: 1, usage, view_format: None }
    }

    /// A colour or depth attachment that can also be sampled, copied and read back.
    pub fn target(format: vk::Format, size: [u32; 2]) -> Self {
        let texture = Self::texture(format, size);
        let usage = if is_depth(format) { Usage::DEPTH_STENCIL_ATTACHMENT } else { Usage::COLOR_ATTACHMENT };
        Self { usage: texture.usage | usage, ..texture }
    }
}

/// What [`Image::view`] shows. Levels and layers count from the start of the whole image.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Default)]
pub struct ViewDesc {
    /// The image's [`view_format`](ImageDesc::view_format), or `None` for its own.
    pub format: Option<vk::Format>,
    /// The first level.
    pub mip: u32,
    /// The number of levels, or `None` for all that follow.
    pub mips: Option<u32>,
    /// The first layer.
    pub layer: u32,
    /// The layers from there.
    pub shape: ImageShape,
}

impl ViewDesc {
    /// One level of one layer, as an attachment needs.
    pub fn single(mip: u32, layer: u32) -> Self {
        Self { mip, mips: Some(1), layer, ..Self::default() }
    }
}

/// An image, or a view of part of one. A view keeps its image alive and shares its barriers.
#[derive(Clone)]
pub struct Image(Arc<View>);

struct View {
    raw: Owned<vk::ImageView>,
    storage: Arc<Storage>,
    format: vk::Format,
    range: vk::ImageSubresourceRange,
}

pub(crate) struct Storage {
    pub(crate) raw: vk::Image,
    /// `None` for a swapchain's image.
    _owned: Option<(Owned<vk::Image>, Memory)>,
    pub(crate) name: String,
    desc: ImageDesc,
    /// One for each level of each layer, a layer's levels together.
    pub(crate) states: Mutex<Vec<ImageState>>,
}

impl Gpu {
    /// Creates an image with undefined contents, or says which of the device's limits it exceeds.
    pub fn image(&self, name: &str, desc: &ImageDesc) -> Result<Image> {
        let device = &self.device;
        let mut flags = vk::ImageCreateFlags::empty();
        if matches!(desc.shape, ImageShape::Cube | ImageShape::CubeArray(_)) {
            flags |= vk::ImageCreateFlags::CUBE_COMPATIBLE;
        }
        // Listing both formats lets drivers keep the image compressed.
        let formats = [desc.format, desc.view_format.unwrap_or(desc.format)];
        let mut format_list = vk::ImageFormatListCreateInfo::default().view_formats(&formats);
        let mut info = vk::ImageCreateInfo::default()
            .image_type(desc.shape.image_type())
            .format(desc.format)
            .extent(vk::Extent3D { width: desc.size[0], height: desc.size[1], depth: desc.shape.depth() })
            .mip_levels(desc.mips)
            .array_layers(desc.shape.layers())
            .samples(vk::SampleCountFlags::from_raw(desc.samples))
            .usage(desc.usage);
        if desc.view_format.is_some() {
            flags |= vk::ImageCreateFlags::MUTABLE_FORMAT;
            info = info.push_next(&mut format_list);
        }
        check_support(device, name, desc, flags)?;
        // SAFETY: `check_support` has held the description against the device's limits.
        let raw = device.own(name, unsafe { device.raw.create_image(&info.flags(flags), None) }?);
        // SAFETY: the image was just created on this device.
        let needs = unsafe { device.raw.get_image_memory_requirements(*raw) };
        let drawn_to = Usage::COLOR_ATTACHMENT | Usage::DEPTH_STENCIL_ATTACHMENT | Usage::STORAGE;
        let kind = if desc.usage.intersects(drawn_to) { MemoryKind::Targets } else { MemoryKind::Textures };
        let memory = Memory::new(device, name, needs, MemoryLocation::GpuOnly, kind)?;
        // SAFETY: the memory meets the image's requirements and nothing else is bound to that range.
        unsafe { device.raw.bind_image_memory(*raw, memory.raw(), memory.offset()) }?;
        Image::wrap(device, name, *raw, Some((raw, memory)), desc)
    }
}

fn check_support(device: &Device, name: &str, desc: &ImageDesc, flags: vk::ImageCreateFlags) -> Result<()> {
    let refuse = |why: String| Err(Error::Unsupported(format!("image \"{name}\": {why}")));
    let ImageDesc { format, size: [width, height], usage, mips, samples, .. } = *desc;
    // SAFETY: a query with valid enumerants on a live physical device.
    let limits = unsafe {
        device.instance.raw.get_physical_device_image_format_properties(
            device.adapter.raw,
            format,
            desc.shape.image_type(),
            vk::ImageTiling::OPTIMAL,
            usage,
            flags,
        )
    };
    let Ok(limits) = limits else {
        return refuse(format!("this device cannot use {format:?} for {usage:?}"));
    };
    let vk::Extent3D { width: max_width, height: max_height, .. } = limits.max_extent;
    if !(1..=max_width).contains(&width) || !(1..=max_height).contains(&height) {
        return refuse(format!("{width}x{height} is outside this device's 1x1 to {max_width}x{max_height}"));
    }
    if !(1..=limits.max_extent.depth).contains(&desc.shape.depth()) {
        return refuse(format!("this device allows a depth of 1 to {}", limits.max_extent.depth));
    }
    if !(1..=limits.max_array_layers).contains(&desc.shape.layers()) {
        return refuse(format!("this device allows 1 to {} layers", limits.max_array_layers));
    }
    if !(1..=mip_count(desc.size).min(limits.max_mip_levels)).contains(&mips) {
        return refuse(format!("{width}x{height} cannot have {mips} levels"));
    }
    if !samples.is_power_of_two() || limits.sample_counts.as_raw() & samples == 0 {
        return refuse(format!("this device has no {format:?} with {samples} samples"));
    }
    let texels = super::image_bytes(format, desc.size).unwrap_or(0)
        * u64::from(samples * desc.shape.layers() * desc.shape.depth());
    if texels > limits.max_resource_size.min(device.adapter.max_allocation) {
        return Err(Error::OutOfMemory);
    }
    Ok(())
}

impl Image {
    pub(crate) fn wrap(
        device: &Arc<Device>,
        name: &str,
        raw: vk::Image,
        owned: Option<(Owned<vk::Image>, Memory)>,
        desc: &ImageDesc,
    ) -> Result<Self> {
        let states = Mutex::new(vec![ImageState::default(); (desc.mips * desc.shape.layers()) as usize]);
        let storage = Arc::new(Storage { raw, _owned: owned, name: name.into(), desc: *desc, states });
        Self::new_view(device, storage, &ViewDesc { shape: desc.shape, ..ViewDesc::default() })
    }

    /// Another view of the same image. It is a Vulkan object: keep it, rather than make one each frame.
    pub fn view(&self, view: &ViewDesc) -> Result<Self> {
        Self::new_view(self.0.raw.device(), self.0.storage.clone(), view)
    }

    fn new_view(device: &Arc<Device>, storage: Arc<Storage>, view: &ViewDesc) -> Result<Self> {
        let desc = &storage.desc;
        let format = view.format.unwrap_or(desc.format);
        let range = vk::ImageSubresourceRange {
            aspect_mask: if is_depth(format) {
                vk::ImageAspectFlags::DEPTH
            } else {
                vk::ImageAspectFlags::COLOR
            },
            base_mip_level: view.mip,
            level_count: view.mips.unwrap_or(desc.mips.saturating_sub(view.mip)),
            base_array_layer: view.layer,
            layer_count: view.shape.layers(),
        };
        if range.level_count == 0
            || view.mip + range.level_count > desc.mips
            || view.layer + range.layer_count > desc.shape.layers()
            || view.shape.image_type() != desc.shape.image_type()
            || (format != desc.format && Some(format) != desc.view_format)
        {
            return Err(Error::Invalid(format!("image \"{}\" has no {view:?}", storage.name)));
        }
        // An sRGB view of a storage image must not claim to be one.
        let storable = device.format_features(format).contains(vk::FormatFeatureFlags::STORAGE_IMAGE);
        let mut usage = vk::ImageViewUsageCreateInfo::default().usage(desc.usage & !Usage::STORAGE);
        let mut info = vk::ImageViewCreateInfo::default()
            .image(storage.raw)
            .view_type(view.shape.view_type())
            .format(format)
            .subresource_range(range);
        if desc.usage.contains(Usage::STORAGE) && !storable {
            info = info.push_next(&mut usage);
        }
        // SAFETY: the image is alive, and the range and format were checked against it above.
        let raw = device.own(&storage.name, unsafe { device.raw.create_image_view(&info, None) }?);
        Ok(Self(Arc::new(View { raw, storage, format, range })))
    }

    /// Width and height of this view's first level.
    pub fn size(&self) -> [u32; 2] {
        self.mip_size(0)
    }

    /// Width and height of a level, counted from this view's first.
    pub(crate) fn mip_size(&self, mip: u32) -> [u32; 2] {
        let level = self.0.range.base_mip_level + mip;
        self.desc().size.map(|side| side.checked_shr(level).unwrap_or(0).max(1))
    }

    /// The depth of a level, which is 1 but for a volume.
    pub(crate) fn mip_depth(&self, mip: u32) -> u32 {
        self.desc().shape.depth().checked_shr(self.0.range.base_mip_level + mip).unwrap_or(0).max(1)
    }

    /// This view's format.
    pub fn format(&self) -> vk::Format {
        self.0.format
    }

    /// The number of levels in this view.
    pub fn mips(&self) -> u32 {
        self.0.range.level_count
    }

    /// The number of layers in this view.
    pub(crate) fn layers(&self) -> u32 {
        self.0.range.layer_count
    }

    /// How the whole image was created.
    pub fn desc(&self) -> &ImageDesc {
        &self.0.storage.desc
    }

    pub(crate) fn raw_view(&self) -> vk::ImageView {
        *self.0.raw
    }

    pub(crate) fn storage(&self) -> &Storage {
        &self.0.storage
    }

    pub(crate) fn range(&self) -> vk::ImageSubresourceRange {
        self.0.range
    }

    pub(crate) fn is_depth(&self) -> bool {
        is_depth(self.0.format)
    }

    /// A depth image is sampled in the layout in which it can also be tested against.
    pub(crate) fn sampled_layout(&self) -> vk::ImageLayout {
        match self.is_depth() {
            true => vk::ImageLayout::DEPTH_STENCIL_READ_ONLY_OPTIMAL,
            false => vk::ImageLayout::SHADER_READ_ONLY_OPTIMAL,
        }
    }
}

/// Clones of one view are equal.
impl PartialEq for Image {
    fn eq(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.0, &other.0)
    }
}

impl Eq for Image {}

impl std::hash::Hash for Image {
    fn hash<H: std::hash::Hasher>(&self, state: &mut H) {
        Arc::as_ptr(&self.0).hash(state);
    }
}

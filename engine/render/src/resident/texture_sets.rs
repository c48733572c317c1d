//! How materials' textures are bound.
//!
//! On the hardware tier they share one array, where the device can index it, so that materials need no calls of
//! their own. Elsewhere, and once that array is full, each material has a set.

use std::ops::Range;

use longshot_gpu::{Bind, DescriptorSet, Gpu, Image, Result, Sampler, SetLayout};
use range_alloc::RangeAllocator;

use super::textures::{Streamed, Textures};
use crate::pipelines::Layouts;

/// The textures of one material, in the order of their slots.
pub(crate) struct Bound {
    name: String,
    textures: Vec<(Streamed, Sampler)>,
    /// The images that are bound.
    images: Vec<Image>,
    place: Place,
}

enum Place {
    /// It has no textures, or they are not bound yet.
    Nowhere,
    Own(DescriptorSet),
    Shared(Range<u32>),
}

impl Bound {
    pub(crate) fn images(&self) -> &[Image] {
        &self.images
    }

    /// Where its textures start in the shared array, if they are there.
    pub(crate) fn first_shared(&self) -> Option<u32> {
        if let Place::Shared(range) = &self.place { Some(range.start) } else { None }
    }
}

struct Shared {
    layout: SetLayout,
    room: RangeAllocator<u32>,
    elements: Vec<(Image, Sampler)>,
    /// `None` while it lags behind `elements`.
    set: Option<DescriptorSet>,
}

pub(crate) struct TextureSets {
    layout: SetLayout,
    /// For elements that nothing reads.
    blank: (Image, Sampler),
    untextured: DescriptorSet,
    shared: Option<Shared>,
}

impl TextureSets {
    pub(super) fn new(gpu: &Gpu, layouts: &Layouts, textures: &mut Textures) -> Result<Self> {
        let blank = (textures.white.clone(), textures.sampler(gpu, Default::default())?);
        let blanks = |layout: &SetLayout| vec![blank.clone(); layout.array_length() as usize];
        let shared = layouts.shared_textures.clone().map(|layout| Shared {
            room: RangeAllocator::new(0..layout.array_length()),
            elements: blanks(&layout),
            set: None,
            layout,
        });
        let untextured = gpu.descriptor_set(
            "No textures",
            &layouts.material,
            &[Bind::Textures(&blanks(&layouts.material))],
        )?;
        Ok(Self { layout: layouts.material.clone(), blank, untextured, shared })
    }

    pub(crate) fn bind(
        &mut self,
        gpu: &Gpu,
        name: &str,
        textures: Vec<(Streamed, Sampler)>,
    ) -> Result<Bound> {
        let shared = self.shared.as_mut().filter(|_| !textures.is_empty());
        let range = shared.and_then(|shared| shared.room.allocate_range(textures.len() as u32).ok());
        let mut bound = Bound {
            name: name.into(),
            textures,
            images: Vec::new(),
            place: range.map_or(Place::Nowhere, Place::Shared),
        };
        self.follow(gpu, &mut bound)?;
        Ok(bound)
    }

    /// Follows textures that have arrived, or gained or lost levels.
    pub(super) fn follow(&mut self, gpu: &Gpu, bound: &mut Bound) -> Result<()> {
        let images: Vec<_> = bound.textures.iter().map(|(texture, _)| texture.image()).collect();
        if images == bound.images {
            return Ok(());
        }
        let elements = images.iter().cloned().zip(bound.textures.iter().map(|(_, sampler)| sampler.clone()));
        match (&bound.place, &mut self.shared) {
            (Place::Shared(range), Some(shared)) => {
                shared.elements.splice(range.start as usize..range.end as usize, elements);
                shared.set = None;
            }
            _ => {
                let padded = elements.chain(std::iter::repeat(self.blank.clone()));
                let elements: Vec<_> = padded.take(self.layout.array_length() as usize).collect();
                bound.place = Place::Own(gpu.descriptor_set(
                    &bound.name,
                    &self.layout,
                    &[Bind::Textures(&elements)],
                )?);
            }
        }
        bound.images = images;
        Ok(())
    }

    pub(crate) fn release(&mut self, bound: Bound) {
        if let (Place::Shared(range), Some(shared)) = (bound.place, &mut self.shared) {
            shared.elements[range.start as usize..range.end as usize].fill(self.blank.clone());
            shared.room.free_range(range);
            shared.set = None;
        }
    }

    /// Brings the shared set up to date.
    pub(crate) fn flush(&mut self, gpu: &Gpu) -> Result<()> {
        if let Some(shared) =
            self.shared.as_mut().filter(|shared| shared.set.is_none() && !shared.room.is_empty())
        {
            shared.set = Some(gpu.descriptor_set(
                "Shared textures",
                &shared.layout,
                &[Bind::Textures(&shared.elements)],
            )?);
        }
        Ok(())
    }

    /// Whether materials share an array, for as long as it has room.
    pub(crate) fn are_shared(&self) -> bool {
        self.shared.is_some()
    }

    pub(crate) fn shared(&self) -> Option<&DescriptorSet> {
        self.shared.as_ref()?.set.as_ref()
    }

    /// The set of a material that does not share, or of none.
    pub(super) fn own<'a>(&'a self, bound: Option<&'a Bound>) -> &'a DescriptorSet {
        if let Some(Bound { place: Place::Own(set), .. }) = bound { set } else { &self.untextured }
    }
}

//! The pictures that materials name: each is read once, and packed as glTF has its channels.

use std::path::Path;

use longshot_ecs::AssetRef;
use rustc_hash::FxHashMap;

use crate::asset::{Handle, Image, TexelKind, Texels, WeakHandle};
use crate::stage::WeakCache;

/// Reads a picture, as colours or as plain numbers. Attach one to `Surface` in the registry; scenes without one draw
/// no pictures. An error names the file and the cause.
#[derive(Clone, Copy)]
pub struct ImageReader(pub fn(file: &Path, is_color: bool) -> Result<Image, String>);

pub(super) type Reading = Result<Handle<Image>, String>;

/// Where one channel of a packed picture comes from.
#[derive(Clone, Copy, Hash)]
pub(super) enum Channel {
    White,
    /// Which source, and which of its channels.
    Of(usize, usize),
    Inverted(usize, usize),
}

#[derive(Clone, Default)]
pub(super) struct Images {
    pub(super) reader: Option<ImageReader>,
    files: FxHashMap<(AssetRef, bool), WeakHandle<Reading>>,
    packed: WeakCache<u128, Image>,
}

impl Images {
    /// It is kept, and a failure reported, for as long as the handle lives.
    pub(super) fn read(&mut self, file: &AssetRef, is_color: bool) -> Option<Handle<Reading>> {
        let ImageReader(read) = self.reader.filter(|_| !file.is_empty())?;
        let key = (file.clone(), is_color);
        self.files.get(&key).and_then(WeakHandle::upgrade).or_else(|| {
            let reading = read(file.path(), is_color)
                .map(Handle::new)
                .map_err(|error| format!("missing texture {error}"));
            let reading = Handle::new(reading.inspect_err(|error| tracing::warn!("{error}")));
            self.files.insert(key, reading.downgrade());
            Some(reading)
        })
    }

    pub(super) fn forget(&mut self, file: &AssetRef) {
        self.files.retain(|(own, _), reading| own != file && reading.is_alive());
    }

    /// Each file that is wanted and cannot be read, with the cause.
    pub(super) fn failures(&self) -> impl Iterator<Item = (&AssetRef, String)> {
        self.files
            .iter()
            .filter_map(|((file, _), reading)| Some((file, (*reading.upgrade()?).clone().err()?)))
    }

    /// A picture in eight bits, as large as the largest source. A source that is absent is white.
    pub(super) fn pack<const N: usize>(
        &mut self,
        sources: [Option<Handle<Image>>; N],
        channels: [Channel; 4],
    ) -> Option<Handle<Image>> {
        let name = sources.iter().flatten().next()?.name.clone();
        let size = [0, 1].map(|axis| sources.iter().flatten().map(|own| own.size()[axis]).fold(1, u32::max));
        let origin = (sources.each_ref().map(|own| own.as_ref().map(|own| own.digest())), channels);
        let image =
            Image::deferred(name, size, TexelKind::Bytes, origin, move || packed(&sources, channels, size));
        Some(self.packed.get_or_make(image.digest(), || image))
    }
}

fn packed(
    sources: &[Option<Handle<Image>>],
    channels: [Channel; 4],
    size: [u32; 2],
) -> Result<Texels, String> {
    let [width, height] = size.map(|side| side as usize);
    let mut texels = vec![[u8::MAX; 4]; width * height];
    for (index, source) in sources.iter().enumerate() {
        let Some(source) = source else { continue };
        let (own, [own_width, own_height]) = (source.rgba()?, source.size().map(|side| side as usize));
        for (to, channel) in channels.into_iter().enumerate() {
            let (from, flip) = match channel {
                Channel::Of(which, from) if which == index => (from, 0),
                Channel::Inverted(which, from) if which == index => (from, u8::MAX),
                _ => continue,
            };
            for (y, row) in texels.chunks_mut(width).enumerate() {
                let own = &own[y * own_height / height * own_width..];
                for (x, texel) in row.iter_mut().enumerate() {
                    texel[to] = own[x * own_width / width][from] ^ flip;
                }
            }
        }
    }
    Ok(Texels::Bytes(texels))
}

//! Pictures. One that a material uses is only a recipe for its texels, which whoever needs them decodes and drops.

use std::hash::Hash;
use std::sync::OnceLock;

use xxhash_rust::xxh3::Xxh3;

use super::Handle;

type Recipe<T> = Box<dyn Fn() -> Result<T, String> + Send + Sync>;

/// A picture for a material, top row first.
pub struct Image {
    pub name: String,
    pub width: u32,
    pub height: u32,
    kind: TexelKind,
    digest: u128,
    texels: Recipe<Texels>,
    file: Option<Recipe<Vec<u8>>>,
    /// Kept once a ray has met the picture.
    alpha: OnceLock<Vec<u8>>,
    /// If it stands for a set of UDIM tiles, each with its number. A model that has been loaded uses only the tiles.
    pub tiles: Vec<(u16, Handle<Image>)>,
}

/// What an image's numbers are.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum TexelKind {
    /// Whether they are sRGB follows from the slot that they are used in.
    Bytes,
    /// Floats of linear colour, which become sRGB in eight bits.
    Colors,
    /// Floats that have no gamma in eight bits either.
    Data,
}

/// Red, green, blue and alpha for each pixel.
#[derive(Clone, Debug, PartialEq)]
pub enum Texels {
    Bytes(Vec<[u8; 4]>),
    Floats(Vec<[f32; 4]>),
}

impl Texels {
    /// From values of which 1 is white.
    pub fn of_kind(kind: TexelKind, values: impl Iterator<Item = [f32; 4]>) -> Self {
        match kind {
            TexelKind::Bytes => Self::Bytes(values.map(|texel| texel.map(byte)).collect()),
            _ => Self::Floats(values.map(|texel| texel.map(|value| value.clamp(0.0, f32::MAX))).collect()),
        }
    }

    /// One texel's values, of which 1 is white.
    pub fn get(&self, index: usize) -> [f32; 4] {
        match self {
            Self::Bytes(texels) => texels[index].map(|value| f32::from(value) / 255.0),
            Self::Floats(texels) => texels[index],
        }
    }

    /// Each in turn, as [`get`](Self::get) gives it.
    pub fn values(&self) -> impl ExactSizeIterator<Item = [f32; 4]> {
        let count = match self {
            Self::Bytes(texels) => texels.len(),
            Self::Floats(texels) => texels.len(),
        };
        (0..count).map(|index| self.get(index))
    }
}

impl Image {
    /// A picture that stays in memory.
    pub fn new(name: impl Into<String>, size: [u32; 2], rgba: Vec<[u8; 4]>) -> Self {
        let digest = xxhash_rust::xxh3::xxh3_128(rgba.as_flattened());
        Self::deferred(name, size, TexelKind::Bytes, digest, move || Ok(Texels::Bytes(rgba.clone())))
    }

    /// A magenta chequer, to show that a colour texture could not be read.
    pub fn missing() -> Self {
        const SIDE: u32 = 64;
        let is_light = |texel: u32| (texel % SIDE / 8 + texel / SIDE / 8).is_multiple_of(2);
        let colour = |texel| if is_light(texel) { [255, 0, 255, 255] } else { [110, 0, 110, 255] };
        Self::new("missing", [SIDE; 2], (0..SIDE * SIDE).map(colour).collect())
    }

    /// A picture that `decode` makes whenever it is needed. `origin` is all that its texels depend on.
    pub fn deferred(
        name: impl Into<String>,
        [width, height]: [u32; 2],
        kind: TexelKind,
        origin: impl Hash,
        decode: impl Fn() -> Result<Texels, String> + Send + Sync + 'static,
    ) -> Self {
        let mut hash = Xxh3::new();
        (width, height, kind, origin).hash(&mut hash);
        let (name, digest, texels) = (name.into(), hash.digest128(), Box::new(decode));
        Self {
            name,
            width,
            height,
            kind,
            digest,
            texels,
            file: None,
            alpha: OnceLock::new(),
            tiles: Vec::new(),
        }
    }

    /// With a way to the PNG or JPEG file that it came from, so that an export loses nothing.
    pub fn with_file(self, read: impl Fn() -> Result<Vec<u8>, String> + Send + Sync + 'static) -> Self {
        Self { file: Some(Box::new(read)), ..self }
    }

    pub fn size(&self) -> [u32; 2] {
        [self.width, self.height]
    }

    pub fn kind(&self) -> TexelKind {
        self.kind
    }

    /// The same for pictures of the same content, on every run.
    pub fn digest(&self) -> u128 {
        self.digest
    }

    /// See [`with_file`](Self::with_file).
    pub fn file(&self) -> Option<Result<Vec<u8>, String>> {
        self.file.as_ref().map(|read| read())
    }

    /// Makes the texels afresh, which takes as long as reading the file would. The error names the picture.
    pub fn decode(&self) -> Result<Texels, String> {
        let texels = (self.texels)()?;
        let count = self.width as usize * self.height as usize;
        let is_float = matches!(texels, Texels::Floats(_));
        if count == 0 || texels.values().len() != count || is_float == (self.kind == TexelKind::Bytes) {
            return Err(format!(
                "{}: it does not hold the {}x{} pixels stated",
                self.name, self.width, self.height
            ));
        }
        Ok(texels)
    }

    /// As [`decode`](Self::decode), in eight bits a channel.
    pub fn rgba(&self) -> Result<Vec<[u8; 4]>, String> {
        let to_srgb = |value: f32| {
            if value <= 0.003_130_8 { value * 12.92 } else { 1.055 * value.powf(1.0 / 2.4) - 0.055 }
        };
        let narrow = |[r, g, b, alpha]: [f32; 4]| match self.kind {
            TexelKind::Colors => [to_srgb(r), to_srgb(g), to_srgb(b), alpha].map(byte),
            _ => [r, g, b, alpha].map(byte),
        };
        Ok(match self.decode()? {
            Texels::Bytes(texels) => texels,
            Texels::Floats(texels) => texels.into_iter().map(narrow).collect(),
        })
    }

    /// One texel's alpha. A picture that cannot be decoded is solid.
    pub(crate) fn alpha(&self, texel: usize) -> f32 {
        let read = || self.rgba().unwrap_or_default().iter().map(|texel| texel[3]).collect();
        self.alpha.get_or_init(read).get(texel).map_or(1.0, |&alpha| f32::from(alpha) / 255.0)
    }
}

impl std::fmt::Debug for Image {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(formatter, "Image({:?}, {}x{})", self.name, self.width, self.height)
    }
}

fn byte(unit: f32) -> u8 {
    (unit * 255.0 + 0.5) as u8
}

/// A linear floating-point picture, top row first.
#[derive(Clone, Debug, Default)]
pub struct HdrImage {
    pub width: u32,
    pub height: u32,
    pub rgb: Vec<[f32; 3]>,
}

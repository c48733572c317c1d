//! Universal Scene Description, as `.usda`, `.usdc`, `.usd` and `.usdz`.
//!
//! A file is a [`layer`]. Layers that refer to each other compose a [`stage`], which [`read`] makes a model of.
//! The `openusd` crate is not used because it allocates whatever a damaged file claims, which ends the process.

mod layer;
mod notices;
mod path;
mod read;
mod stage;
mod value;
mod word;
mod write;

use crate::error::{Cause, Parsed};
use crate::formats::Lights;
use crate::{Exporter, Formats, Importer, limits};

const BINARY_SIGNATURE: &[u8] = b"PXR-USDC";

pub(crate) fn register(formats: &mut Formats) {
    let importer = Importer::new("USD", &["usd", "usda", "usdc", "usdz"], read::read);
    formats.add_importer(importer.libraries(&["usd", "usda", "usdc", "mtlx"]));
    formats.add_exporter(
        Exporter::new("USD", &["usdz", "usda", "usdc", "usd"], write::write).with(Lights::AreasToo),
    );
}

/// Prims are read and written by recursion.
fn check_depth(depth: usize) -> Parsed<()> {
    if depth > limits::USD_DEPTH {
        return Err(Cause::TooLarge(format!("prims are nested more than {} deep", limits::USD_DEPTH)));
    }
    Ok(())
}

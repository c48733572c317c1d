//! The list of the formats that every program has. File dialogs go by this order.

use crate::Formats;

pub(crate) const FORMATS: &[fn(&mut Formats)] = &[
    crate::gltf::register,
    crate::fbx::register,
    crate::usd::register,
    crate::collada::register,
    crate::three_mf::register,
    crate::obj::register,
    crate::stl::register,
    crate::ply::register,
    crate::captures::register,
    crate::zipped::register,
];

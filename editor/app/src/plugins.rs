//! The list of what Longshot is made of, besides its core. Menus and tabs go by this order.

use crate::App;

pub(crate) const PLUGINS: &[fn(&mut App)] = &[crate::terrain::plugin];

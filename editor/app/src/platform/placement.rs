//! The window's size, remembered from one run to the next.

use std::path::PathBuf;

use longshot_session::{Folders, load_user_file, store_user_file};
use sdl2::video::WindowPos;
use serde::{Deserialize, Serialize};

use super::Window;

#[derive(Serialize, Deserialize)]
struct Placement {
    /// `None` for a maximised window.
    size: Option<[u32; 2]>,
}

fn file(folders: &Folders) -> PathBuf {
    folders.state.join("window.json")
}

impl Window {
    /// Takes the size that it had last time, if the screen still has room for that.
    pub(crate) fn recall_placement(&mut self, folders: &Folders) {
        let placement = load_user_file(&file(folders)).inspect_err(|error| tracing::warn!("{error}"));
        let room = self.raw.subsystem().display_usable_bounds(0).map_or((0, 0), |room| room.size());
        match placement {
            Ok(Some(Placement { size: None })) => self.raw.maximize(),
            Ok(Some(Placement { size: Some([width, height]) })) if width <= room.0 && height <= room.1 => {
                _ = self.raw.set_size(width, height);
                self.raw.set_position(WindowPos::Centered, WindowPos::Centered);
            }
            _ => {}
        }
    }

    pub(crate) fn remember_placement(&self, folders: &Folders) {
        let size = (!self.raw.is_maximized()).then(|| self.size());
        store_user_file(&file(folders), &Placement { size });
    }
}

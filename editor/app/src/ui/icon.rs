//! The editor's icons. Each is a glyph of the fonts, so it can go wherever text can.

use std::fmt::{self, Write};

/// Icons take code points from here on, in a private-use area that the fonts leave empty.
const FIRST_CODE: u32 = 0xF100;

macro_rules! icons {
    ($($folder:literal: $($icon:ident $file:literal)*;)*) => {
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        pub(crate) enum Icon { $($($icon,)*)* }

        /// Every icon, with its PNG.
        pub(super) const PICTURES: &[(Icon, &[u8])] = &[$($(
            (Icon::$icon, include_bytes!(concat!("../../../../assets/editor/ui/", $folder, "/", $file, ".png"))),
        )*)*];
    };
}

icons! {
    "navigation":
        Select "select" Move "move" Rotate "rotate" Scale "scale" Block "block" Level "level" Land "land"
        Character "character" Focus "focus" Play "play" Pause "pause" Stop "stop" Step "step";
    "panels":
        Entity "entity" Group "group" Mesh "mesh" Model "model" Prefab "prefab" Light "light" Spot "spot"
        Sun "sun" Camera "camera" Globe "globe" Fog "fog" Material "material" Component "component" Eye "eye"
        EyeClosed "eye_closed" Lock "lock" Unlock "unlock" Search "search" Add "add" Close "close"
        Check "check" More "more" Down "down" Right "right" Up "up" Undo "undo" Redo "redo" Trash "trash"
        Copy "copy" Folder "folder" File "file" Image "image" Home "home" Import "import" Link "link"
        Info "info" Warning "warning" Error "error" Key "key" Bone "bone" Brush "brush" Magnet "magnet"
        Grid "grid" Loop "loop" Logo "logo";
}

impl Icon {
    pub(super) fn glyph(self) -> char {
        char::from_u32(FIRST_CODE + self as u32).unwrap_or_default()
    }

    pub(super) fn is_glyph(glyph: char) -> bool {
        (FIRST_CODE..FIRST_CODE + PICTURES.len() as u32).contains(&glyph.into())
    }
}

impl fmt::Display for Icon {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_char(self.glyph())
    }
}

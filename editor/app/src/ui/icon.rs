//! The editor's icons. Each is a glyph of the fonts, so it can go wherever text can.

use std::cell::RefCell;
use std::fmt::{self, Write};

/// Icons take code points from here on, in a private-use area that the fonts leave empty.
const FIRST_CODE: u32 = 0xF100;

const PRIVATE_USE_END: u32 = 0xF900;

thread_local! {
    /// The pictures of plugins' own icons. Their glyphs follow the built-in ones.
    static OWN: RefCell<Vec<&'static [u8]>> = const { RefCell::new(Vec::new()) };
}

macro_rules! icons {
    ($($folder:literal: $($icon:ident $file:literal)*;)*) => {
        /// A small picture in the colour of the text round it. It can be formatted into any label.
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        #[non_exhaustive]
        pub enum Icon {
            $($($icon,)*)*
            /// One of your own: a square PNG, of which only the alpha counts.
            Png(&'static [u8]),
        }

        const BUILT_IN: &[&[u8]] = &[$($(
            include_bytes!(concat!("../../../../assets/editor/ui/", $folder, "/", $file, ".png")),
        )*)*];

        impl Icon {
            /// Its place among the [`pictures`].
            fn index(self) -> usize {
                enum Order { $($($icon,)*)* }
                match self {
                    $($(Self::$icon => Order::$icon as usize,)*)*
                    Self::Png(png) => BUILT_IN.len() + own_index(png),
                }
            }
        }
    };
}

icons! {
    "navigation":
        Select "select" Move "move" Rotate "rotate" Scale "scale" Block "block" Level "level"
        Character "character" Focus "focus" Play "play" Pause "pause" Stop "stop" Step "step";
    "panels":
        Entity "entity" Group "group" Mesh "mesh" Model "model" Prefab "prefab" Light "light" Spot "spot"
        Sun "sun" Camera "camera" Globe "globe" Fog "fog" Material "material" Component "component" Eye "eye"
        EyeClosed "eye_closed" Lock "lock" Unlock "unlock" Search "search" Add "add" Close "close"
        Check "check" More "more" Down "down" Right "right" Up "up" Undo "undo" Redo "redo" Trash "trash"
        Copy "copy" Folder "folder" File "file" Image "image" Home "home" Import "import" Link "link"
        Path "path" Title "title" Sound "sound"
        Info "info" Warning "warning" Error "error" Key "key" Bone "bone" Brush "brush" Magnet "magnet"
        Area "area" Grid "grid" Loop "loop" Logo "logo";
}

fn own_index(png: &'static [u8]) -> usize {
    OWN.with_borrow_mut(|own| {
        own.iter().position(|known| *known == png).unwrap_or_else(|| {
            own.push(png);
            own.len() - 1
        })
    })
}

fn glyph_at(index: usize) -> Option<char> {
    (FIRST_CODE..PRIVATE_USE_END).nth(index).and_then(char::from_u32)
}

/// How many icons there are so far.
pub(super) fn count() -> usize {
    BUILT_IN.len() + OWN.with_borrow(Vec::len)
}

/// Each one's glyph and PNG.
pub(super) fn pictures() -> Vec<(char, &'static [u8])> {
    OWN.with_borrow(|own| (0..).map_while(glyph_at).zip(BUILT_IN.iter().chain(own).copied()).collect())
}

impl Icon {
    pub(super) fn glyph(self) -> char {
        glyph_at(self.index()).unwrap_or(char::REPLACEMENT_CHARACTER)
    }

    pub(super) fn is_glyph(glyph: char) -> bool {
        (FIRST_CODE..FIRST_CODE + count() as u32).contains(&glyph.into())
    }

    /// Has it baked with the fonts at the start, which saves baking them again when it is first shown.
    pub(crate) fn reserve(self) {
        self.index();
    }
}

impl fmt::Display for Icon {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_char(self.glyph())
    }
}

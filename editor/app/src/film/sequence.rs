//! The names of numbered frames, such as `shot/%04d.png`.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

/// A path with a place for the frame's number.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Pattern {
    before: String,
    digits: usize,
    after: String,
}

impl Pattern {
    /// `None` unless the path has `%d` or such as `%04d`. The last one counts; any other `%` is only itself,
    /// and so is one that runs into a word, as in `100%done`.
    pub(crate) fn parse(path: &Path) -> Option<Self> {
        let text = path.to_str()?;
        text.rmatch_indices('%').find_map(|(start, _)| {
            let (width, after) = text[start + 1..].split_once('d')?;
            // `%20d` is more likely an escaped space than a wish for twenty digits.
            let digits = match width.as_bytes() {
                [] => 0,
                [digit @ b'1'..=b'9'] | [b'0', digit @ b'0'..=b'9'] => usize::from(digit - b'0'),
                _ => return None,
            };
            let is_word = !width.starts_with('0') && after.starts_with(char::is_alphanumeric);
            (!is_word).then(|| Self { before: text[..start].into(), digits, after: after.into() })
        })
    }

    pub(crate) fn path(&self, frame: u32) -> PathBuf {
        let Self { before, digits, after } = self;
        format!("{before}{frame:0digits$}{after}").into()
    }

    /// The frames whose files exist. It costs what the folder holds, however long the film is.
    pub(super) fn existing(&self) -> BTreeSet<u32> {
        let (folder, start) =
            self.before.split_at(self.before.rfind(std::path::is_separator).map_or(0, |at| at + 1));
        let entries = longshot_files::real_path(&Path::new(".").join(folder))
            .read_dir()
            .into_iter()
            .flatten()
            .flatten();
        // Whether the rest of a name fits is left to the disk, which may or may not mind letter case.
        let numbers = entries.flat_map(|entry| {
            let name: String =
                entry.file_name().to_string_lossy().chars().skip(start.chars().count()).collect();
            (1..=name.len()).map_while(move |digits| name.get(..digits)?.parse().ok())
        });
        let numbers: BTreeSet<u32> = numbers.collect();
        numbers.into_iter().filter(|frame| longshot_files::real_path(&self.path(*frame)).exists()).collect()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_number_goes_where_the_pattern_says() {
        let name = |pattern: &str| Pattern::parse(Path::new(pattern)).map(|pattern| pattern.path(12));
        assert_eq!(name("shot/%04d.png"), Some("shot/0012.png".into()));
        assert_eq!(name("100%/f%d at 50%.exr"), Some("100%/f12 at 50%.exr".into()));
        assert_eq!(name("100%done/%03dleft.png"), Some("100%done/012left.png".into()));
        assert_eq!(name("take %d/at 5%dim.png"), Some("take 12/at 5%dim.png".into()));
        for still in ["my%20dog.png", "still.png", "100%done/still.png", "100%done.png", "a%2dbc/%d0%bf.png"]
        {
            assert_eq!(name(still), None, "{still}");
        }
    }

    #[test]
    fn the_frames_that_exist_are_found() {
        let folder = tempfile::tempdir().unwrap();
        for name in ["f007.png", "f1234.png", "f08.png", "g009.png", "f005.jpg", "f3/a.png", "f41.png"] {
            longshot_files::write(&folder.path().join(name), b"").unwrap();
        }
        let existing = |name| Vec::from_iter(Pattern::parse(&folder.path().join(name)).unwrap().existing());
        assert_eq!(existing("f%03d.png"), [7, 1234]);
        assert_eq!(existing("none/../f%d/a.png"), [3]);
        assert_eq!(existing("f%01d1.png"), [4]);
    }
}

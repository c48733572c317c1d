//! The names of numbered frames, such as `shot/%04d.png`.

use std::path::{Path, PathBuf};

/// A path with a place for the frame's number.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Pattern {
    before: String,
    digits: usize,
    after: String,
}

impl Pattern {
    /// `None` unless the path has `%d` or such as `%04d`. The last one counts; any other `%` is only itself.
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
            Some(Self { before: text[..start].into(), digits, after: after.into() })
        })
    }

    pub(crate) fn path(&self, frame: u32) -> PathBuf {
        let Self { before, digits, after } = self;
        format!("{before}{frame:0digits$}{after}").into()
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
        assert_eq!([name("my%20dog.png"), name("still.png")], [None, None]);
    }
}

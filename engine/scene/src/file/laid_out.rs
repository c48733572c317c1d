//! Cuts text that is indented as Longshot writes it into entities and components, without parsing it. No JSON
//! string holds a line break, so none is cut. Whatever does not fit, or then does not parse, is read the general way.

use std::io::Read;
use std::ops::Range;
use std::sync::LazyLock;

use memchr::memmem;
use smallvec::SmallVec;

/// How much is read at a time. A large file is never in memory whole.
const BLOCK: u64 = 1 << 20;
const OPENING: &[u8] = b"\n\t\"entities\": [";
const ENTITY: &[u8] = b"\n\t\t{";
const CLOSING: &[u8] = b"\n\t]";

/// Some whole entities.
pub(super) struct Block {
    /// How many come before them.
    pub(super) position: usize,
    pub(super) bytes: Vec<u8>,
    pub(super) entities: Vec<Range<usize>>,
}

/// A file, a block of entities at a time. It ends early where the file does not fit.
pub(super) struct Blocks<R> {
    input: R,
    head: Vec<u8>,
    /// What has been read and not given out. It starts with an entity, until the list has ended.
    rest: Vec<u8>,
    count: usize,
    has_ended: bool,
}

impl<R: Read> Blocks<R> {
    pub(super) fn new(input: R) -> Option<Self> {
        let mut this = Self { input, head: Vec::new(), rest: Vec::new(), count: 0, has_ended: false };
        this.read_more()?;
        let list = memmem::find(&this.rest, OPENING)? + OPENING.len();
        this.head = this.rest.drain(..list).collect();
        this.rest.starts_with(ENTITY).then_some(this)
    }

    /// What comes before the entities, and what comes after.
    pub(super) fn finish(mut self) -> Option<(String, String)> {
        self.has_ended.then(|| self.input.read_to_end(&mut self.rest))?.ok()?;
        String::from_utf8(self.head).ok().zip(String::from_utf8(self.rest).ok())
    }

    fn read_more(&mut self) -> Option<()> {
        // Reading as much again keeps the search for the end of one huge entity linear.
        let more = BLOCK.max(self.rest.len() as u64);
        self.rest.reserve_exact(more as usize + 32);
        self.input.by_ref().take(more).read_to_end(&mut self.rest).ok().filter(|&read| read > 0).map(drop)
    }
}

impl<R: Read> Iterator for Blocks<R> {
    type Item = Block;

    fn next(&mut self) -> Option<Block> {
        while !self.has_ended {
            let closing = memmem::find(&self.rest, CLOSING);
            let list = &self.rest[..closing.unwrap_or(self.rest.len())];
            let (mut start, mut entities) = (0, Vec::new());
            for next in memmem::find_iter(list, ENTITY).skip(1) {
                entities.push((list[next - 1] == b',').then_some(start..next - 1)?);
                start = next;
            }
            if let Some(end) = closing {
                entities.push(std::mem::replace(&mut start, end)..end);
                self.has_ended = true;
            }
            if !entities.is_empty() {
                let rest = self.rest.split_off(start);
                let position = self.count;
                self.count += entities.len();
                return Some(Block { position, bytes: std::mem::replace(&mut self.rest, rest), entities });
            }
            self.read_more()?;
        }
        None
    }
}

/// The name and the text of each component.
pub(super) type Components<'a> = SmallVec<[(&'a str, &'a str); 4]>;

/// An entity up to its components, which lacks a closing brace, and those.
pub(super) fn split_entity(text: &str) -> Option<(&str, Components<'_>)> {
    static FINDERS: LazyLock<[memmem::Finder<'static>; 2]> =
        LazyLock::new(|| [",\n\t\t\t\"components\": {", ",\n\t\t\t\t\""].map(memmem::Finder::new));
    let [opening, next] = &*FINDERS;
    let (head, rest) = text.split_at(opening.find(text.as_bytes())?);
    let rest = rest[opening.needle().len()..].strip_suffix("\n\t\t\t}\n\t\t}")?;
    let (mut rest, mut components) = (rest.strip_prefix("\n\t\t\t\t\"")?, Components::new());
    loop {
        let end = next.find(rest.as_bytes());
        let (name, value) = rest[..end.unwrap_or(rest.len())].split_once('"')?;
        components.push((name, value.strip_prefix(':')?));
        let Some(end) = end else { return Some((head, components)) };
        rest = &rest[end + next.needle().len()..];
    }
}

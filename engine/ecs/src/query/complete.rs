//! Suggests how to go on with a query that is being typed.

use std::ops::Range;

use super::parse::TRAVERSALS;
use super::terms::{THIS, Word, is_name_letter};
use super::{Expression, member::Member};
use crate::{Entity, PropertyPath, Schema, World};

/// What could replace the word before the cursor.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Completion {
    /// The bytes of the word.
    pub range: Range<usize>,
    /// Best first.
    pub suggestions: Vec<Suggestion>,
}

/// One way to complete a word.
#[derive(Debug, Clone, PartialEq, Eq)]
#[non_exhaustive]
pub struct Suggestion {
    pub text: String,
    /// `component`, `relation`, `member`, `entity`, `variable`, `value` or `keyword`.
    pub kind: &'static str,
}

/// What the grammar expects at the cursor.
enum Place<'a> {
    Term,
    Relation,
    Source,
    Entity,
    /// After a comparison with this on its left.
    Value(&'a str),
    /// A component or its member, and nothing else.
    Member,
}

impl Expression {
    /// Up to `limit` ways to complete the word that ends at the byte `cursor`. Names match in any letter case.
    pub fn complete(world: &World, text: &str, cursor: usize, limit: usize) -> Completion {
        let Some((start, place)) = text.get(..cursor).and_then(place) else { return Completion::default() };
        let mut all = Suggester { world, word: &text[start..cursor], limit, found: Vec::new() };
        match place {
            _ if all.word.starts_with('$') => all.variables(text, start),
            Place::Term | Place::Member if all.word.contains('.') => all.members(),
            Place::Member => all.components(),
            Place::Term => {
                all.components();
                all.relations();
                all.offer("keyword", ["order_by"]);
            }
            Place::Relation if all.word.contains('.') => all.members(),
            Place::Relation => all.relations(),
            Place::Source | Place::Entity => {
                all.variables(text, start);
                all.offer(
                    "keyword",
                    TRAVERSALS.into_iter().take(3).filter(|_| matches!(place, Place::Source)),
                );
                all.entities();
            }
            Place::Value(left) => {
                match Member::find(world.registry(), &Word::new(left, 1)).map(|left| left.schema) {
                    Ok(Schema::Bool) => all.offer("value", ["true", "false"]),
                    Ok(Schema::Enum(choice)) => {
                        all.offer("value", choice.variants.iter().map(|variant| variant.name))
                    }
                    Ok(Schema::Entity) | Err(_) => {
                        all.variables(text, start);
                        all.entities();
                    }
                    Ok(_) => {}
                }
            }
        }
        let (word, mut suggestions) = (all.word, all.found);
        suggestions.sort_by_key(|suggestion| !starts_with(&suggestion.text, word));
        suggestions.truncate(limit);
        Completion { range: start..cursor, suggestions }
    }
}

/// Where the last word of `text` starts, and what it is. `None` within quotes.
fn place(text: &str) -> Option<(usize, Place<'_>)> {
    // For each open bracket, whether a name came right before it and whether a comma has followed.
    let mut brackets: Vec<(bool, bool)> = Vec::new();
    let (mut start, mut term, mut is_quoted, mut left) = (0, 0, false, None);
    let mut after_pair = false;
    for (index, letter) in text.char_indices() {
        is_quoted ^= letter == '"';
        match letter {
            _ if is_quoted => continue,
            '(' => brackets.push((
                text[..index].trim_end().ends_with(|last| is_name_letter(last) || last == ')' || last == ']'),
                false,
            )),
            ')' => _ = brackets.pop(),
            ',' if !brackets.is_empty() => brackets.iter_mut().rev().take(1).for_each(|open| open.1 = true),
            '|' if !brackets.is_empty() => {}
            ',' | '|' | '{' | '?' => (term, left) = (index + 1, None),
            '!' if text[term..index].trim().is_empty() => term = index + 1,
            '=' | '<' | '>' | '!' | '~' => left = left.or(Some(text[term..index].trim())),
            '.' if text[..index].ends_with(')') => term = index + 1,
            _ => continue,
        }
        (start, after_pair) = (index + 1, letter == '.');
        if letter == ')' && text[index + 1..].trim().is_empty() {
            return None;
        }
    }
    start = text.len() - text[start..].trim_start().len();
    let word = &text[start..];
    let relation = ["up ", "cascade "].into_iter().find(|keyword| word.starts_with(keyword));
    let place = match (brackets.last(), left, relation) {
        _ if is_quoted => return None,
        (Some(_), ..) if text[term..].trim_start().starts_with("order_by") => Place::Member,
        (Some((_, true)), ..) => Place::Entity,
        (Some((true, _)), _, Some(keyword)) => return Some((start + keyword.len(), Place::Relation)),
        (Some((true, _)), ..) => Place::Source,
        (Some((false, _)), ..) => Place::Relation,
        (None, Some(left), _) => Place::Value(left.split('(').next().unwrap_or(left)),
        (None, None, _) if after_pair => Place::Member,
        (None, None, _) => Place::Term,
    };
    Some((start, place))
}

struct Suggester<'a> {
    world: &'a World,
    word: &'a str,
    limit: usize,
    found: Vec<Suggestion>,
}

impl Suggester<'_> {
    fn offer(&mut self, kind: &'static str, names: impl IntoIterator<Item: Into<String>>) {
        let word = self.word.to_lowercase();
        for text in names.into_iter().map(Into::into) {
            if text.to_lowercase().contains(&word) && !self.found.iter().any(|known| known.text == text) {
                self.found.push(Suggestion { text, kind });
            }
        }
    }

    fn components(&mut self) {
        self.offer("component", self.world.registry().iter().map(|info| info.name));
    }

    fn relations(&mut self) {
        self.offer("relation", self.world.relations().map(|(_, name)| name));
    }

    fn members(&mut self) {
        let Some((owner, _)) = self.word.rsplit_once('.') else { return };
        let Ok(path) = PropertyPath::parse(owner) else { return };
        let Some(info) = self.world.registry().get(path.component) else { return };
        let inner = path
            .schema(&info.schema)
            .map(|schema| if let Schema::Option(inner) = schema { inner } else { schema });
        let names: Vec<_> = match inner {
            None if path.steps.is_empty() => info.schema.fields.iter().map(|field| field.name).collect(),
            Some(Schema::Struct(schema)) => schema.fields.iter().map(|field| field.name).collect(),
            Some(Schema::Vector(length)) => ["x", "y", "z", "w"].into_iter().take(*length).collect(),
            Some(Schema::Rotation) => vec!["x", "y", "z", "w"],
            _ => Vec::new(),
        };
        self.offer("member", names.into_iter().map(|name| format!("{owner}.{name}")));
    }

    /// Those that the text has, other than the one being typed.
    fn variables(&mut self, text: &str, start: usize) {
        let others = text.match_indices('$').filter(|&(index, _)| index != start);
        let names =
            others.filter_map(|(index, _)| text[index + 1..].split(|letter| !is_name_letter(letter)).next());
        self.offer(
            "variable",
            names.chain([THIS]).filter(|name| !name.is_empty()).map(|name| format!("${name}")),
        );
    }

    /// After a `/` the children of what comes before it; otherwise any entity, by its name.
    fn entities(&mut self) {
        let world = self.world;
        let parent = self.word.rsplit_once('/').and_then(|(path, name)| Some((world.find(path)?, name)));
        let candidates: Box<dyn Iterator<Item = Entity>> = match parent {
            Some((parent, _)) => Box::new(world.children(parent).iter().copied()),
            None => Box::new(
                world.roots().iter().copied().chain(world.iter().filter(|&entity| world.depth(entity) > 0)),
            ),
        };
        let name = parent.map_or(self.word, |(_, name)| name);
        let fits = |&entity: &Entity| starts_with(world.name(entity), name) && !world.is_generated(entity);
        let suggestion = |entity| Suggestion { text: written(&world.path(entity)), kind: "entity" };
        self.found.extend(candidates.filter(fits).take(self.limit).map(suggestion));
    }
}

fn starts_with(name: &str, start: &str) -> bool {
    let mut letters = name.chars();
    start.chars().all(|own| {
        letters.next().is_some_and(|other| own == other || own.to_lowercase().eq(other.to_lowercase()))
    })
}

/// A path as a query must have it: in quotes if it could be taken for anything else.
fn written(path: &str) -> String {
    let is_plain = path.chars().all(|letter| is_name_letter(letter) || " /\\.-".contains(letter))
        && path.trim() == path
        && path != "_"
        && !TRAVERSALS.contains(&path.split(' ').next().unwrap_or_default());
    if is_plain { path.to_owned() } else { format!("\"{}\"", path.replace('"', "\\\"")) }
}

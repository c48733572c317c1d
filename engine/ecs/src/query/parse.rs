//! Turns the text of a query into terms.

use super::terms::{
    Atom, Comparison, MemberTest, Operand, Order, OrderKey, Quantity, Source, Term, Word, is_name_letter,
};
use super::{Expression, QueryError, Result};
use crate::CHILD_OF;

/// Later stages recurse over terms and scopes, and plan in more than linear time.
const MAX_TERMS: usize = 128;
const MAX_SCOPES: usize = 8;

/// Longer signs come before those that they start with.
const COMPARISONS: [(&str, Comparison); 7] = [
    ("==", Comparison::Equal),
    ("!=", Comparison::Unequal),
    ("<=", Comparison::AtMost),
    (">=", Comparison::AtLeast),
    ("~=", Comparison::Contains),
    ("<", Comparison::Less),
    (">", Comparison::Greater),
];

pub(super) const TRAVERSALS: [&str; 4] = ["self", "up", "cascade", "desc"];

impl Expression {
    /// Reads a query. Its names are looked up when it is evaluated.
    pub fn parse(text: &str) -> Result<Self> {
        let mut parser = Parser::new(text, 0);
        let terms = parser.terms()?;
        match parser.peek() {
            None => Ok(Self { terms, order: parser.order }),
            Some(_) => Err(parser.expected("',' or '||'")),
        }
    }
}

/// Reads the right side of a comparison as `Component.member` or `Component.member(source)`.
pub(super) fn member(word: &Word) -> Option<(Word, Operand)> {
    let mut parser = Parser::new(&word.text, word.column - 1);
    let path = parser.path().ok().filter(|path| path.text.contains('.'))?;
    let mut source = Operand::this();
    if parser.eat("(") {
        source = Operand::of(parser.phrase("an entity", |_| false).ok()?);
        parser.expect(")").ok()?;
    }
    parser.peek().is_none().then_some((path, source))
}

struct Parser {
    letters: Vec<char>,
    position: usize,
    /// How many columns come before the text.
    offset: usize,
    terms: usize,
    scopes: usize,
    order: Option<Order>,
}

impl Parser {
    fn new(text: &str, offset: usize) -> Self {
        Self { letters: text.chars().collect(), position: 0, offset, terms: 0, scopes: 0, order: None }
    }

    fn terms(&mut self) -> Result<Vec<Term>> {
        let mut terms = Vec::new();
        loop {
            if self.scopes == 0 && self.eat_word("order_by") {
                self.order_by()?;
            } else {
                let mut alternatives = vec![self.term()?];
                while self.eat("||") {
                    alternatives.push(self.term()?);
                }
                terms.push(if alternatives.len() > 1 {
                    Term::Any(alternatives)
                } else {
                    alternatives.remove(0)
                });
            }
            if !self.eat(",") {
                return Ok(terms);
            }
        }
    }

    fn order_by(&mut self) -> Result<()> {
        self.expect("(")?;
        let key = OrderKey::Member(self.path()?);
        let is_descending = self.eat_word("desc");
        self.set_order(Order { key, is_descending })?;
        self.expect(")")
    }

    fn set_order(&mut self, order: Order) -> Result<()> {
        match self.order.replace(order) {
            None => Ok(()),
            Some(_) => Err(self.error("a query has only one order")),
        }
    }

    fn term(&mut self) -> Result<Term> {
        self.terms += 1;
        if self.terms > MAX_TERMS {
            return Err(self.error(format_args!("a query has at most {MAX_TERMS} terms")));
        }
        if self.eat("?") {
            return Ok(Term::Optional(Box::new(self.condition()?)));
        }
        if !self.eat("!") {
            return self.condition();
        }
        if !self.eat("{") {
            return Ok(self.condition()?.negated());
        }
        self.scopes += 1;
        if self.scopes > MAX_SCOPES {
            return Err(self.error(format_args!("scopes are at most {MAX_SCOPES} deep")));
        }
        let terms = self.terms()?;
        self.scopes -= 1;
        self.expect("}").map(|()| Term::Never(terms))
    }

    fn condition(&mut self) -> Result<Term> {
        if self.eat("(") {
            return self.bracketed_pair().map(Term::Atom);
        }
        let first = self.head("a component or a pair")?;
        for (word, quantity) in [("and", Quantity::All), ("or", Quantity::Any), ("not", Quantity::None)] {
            if first.text == word && self.eat_bar() {
                return Ok(Term::Atom(Atom::Like { entity: self.value("an entity")?, quantity }));
            }
        }
        if first.text.starts_with('$')
            && let Some(comparison) = self.comparison()
        {
            return self.equality(first, comparison);
        }
        // Components inherit from nothing, so flecs's `Spin|self` is `Spin`.
        if self.eat_bar() && !self.eat_word("self") {
            return Err(self.expected("'||'"));
        }
        let (mut source, mut target) = (Source::this(), None);
        if self.eat("(") {
            source = self.source()?;
            target = self.eat(",").then(|| self.target()).transpose()?;
            self.expect(")")?;
        }
        match target {
            Some(target) => self.pair(first, source, target),
            None if is_member(&first) => Ok(Atom::Member { source, test: self.member_test(first)? }),
            None => Ok(Atom::Has { component: Operand::of(first), source }),
        }
        .map(Term::Atom)
    }

    /// `Likes, Bob)`, and perhaps a source in brackets.
    fn bracketed_pair(&mut self) -> Result<Atom> {
        let relation = self.head("a relation or '*'")?;
        self.expect(",")?;
        let target = self.target()?;
        self.expect(")")?;
        let mut source = Source::this();
        if self.eat("(") {
            source = self.source()?;
            self.expect(")")?;
        }
        self.pair(relation, source, target)
    }

    fn pair(&mut self, first: Word, source: Source, (target, is_direct): (Word, bool)) -> Result<Atom> {
        if is_member(&first) {
            let test = MemberTest { path: first, comparison: Some((Comparison::Equal, target)) };
            return Ok(Atom::Member { source, test });
        }
        let data = self.eat(".").then(|| self.path().and_then(|path| self.member_test(path))).transpose()?;
        Ok(Atom::Pair { relation: Operand::of(first), source, target: Operand::of(target), is_direct, data })
    }

    fn member_test(&mut self, path: Word) -> Result<MemberTest> {
        let comparison = self.comparison().map(|sign| self.value("a value").map(|value| (sign, value)));
        Ok(MemberTest { path, comparison: comparison.transpose()? })
    }

    fn equality(&mut self, left: Word, comparison: Comparison) -> Result<Term> {
        let (subject, right) = (Operand::of(left.clone()), self.value("an entity, a variable or a name")?);
        let named = |text: &str, is_whole| {
            Term::Atom(Atom::Named { subject: subject.clone(), text: text.to_owned(), is_whole })
        };
        let same = match comparison {
            Comparison::Contains => {
                let lacks = right.text.strip_prefix('!').map(|text| named(text, false).negated());
                return Ok(lacks.unwrap_or_else(|| named(&right.text, false)));
            }
            Comparison::Equal | Comparison::Unequal if right.is_quoted => named(&right.text, true),
            Comparison::Equal | Comparison::Unequal => Term::Atom(Atom::Equal(subject, Operand::of(right))),
            _ => return Err(left.error("a variable is compared with '==', '!=' or '~='")),
        };
        Ok(if comparison == Comparison::Unequal { same.negated() } else { same })
    }

    fn comparison(&mut self) -> Option<Comparison> {
        COMPARISONS.into_iter().find(|(sign, _)| self.eat(sign)).map(|(_, comparison)| comparison)
    }

    /// `$x`, `Shed`, `up`, `self|up DockedTo` or `$x|up`.
    fn source(&mut self) -> Result<Source> {
        let mut source = Source::this();
        if !TRAVERSALS.iter().any(|word| self.is_at_word(word)) {
            source.start = Operand::of(self.phrase("an entity, a variable or 'up'", |rest| rest[0] == '|')?);
            if !self.eat("|") {
                return Ok(source);
            }
        }
        let mut words = Vec::new();
        while words.is_empty() || self.eat("|") {
            let word = TRAVERSALS.into_iter().find(|word| self.eat_word(word));
            words.push(word.ok_or_else(|| self.expected("'self', 'up' or 'cascade'"))?);
        }
        let [includes_self, is_up, cascades, is_descending] = TRAVERSALS.map(|word| words.contains(&word));
        if is_descending && !cascades {
            return Err(self.error("'desc' goes with 'cascade'"));
        }
        if is_up || cascades {
            let mut relation = self.word(is_name_letter);
            if relation.text.is_empty() {
                relation.text = CHILD_OF.to_owned();
            }
            if cascades && relation.text != CHILD_OF {
                return Err(relation.error("'cascade' follows only ChildOf; 'up' follows any relation"));
            }
            if cascades {
                self.set_order(Order { key: OrderKey::Depth, is_descending })?;
            }
            (source.up, source.includes_self) = (Some(relation), includes_self);
        }
        Ok(source)
    }

    /// A pair's target, and whether `|self` follows it.
    fn target(&mut self) -> Result<(Word, bool)> {
        let is_suffix = |rest: &[char]| {
            rest[0] == '|'
                && rest[1..]
                    .iter()
                    .filter(|letter| !letter.is_whitespace())
                    .take(5)
                    .eq(&['s', 'e', 'l', 'f', ')'])
        };
        Ok((self.phrase("an entity or '*'", is_suffix)?, self.eat("|") && self.eat_word("self")))
    }

    /// What ends a term, and so runs up to the next one.
    fn value(&mut self, what: &str) -> Result<Word> {
        self.phrase(what, |rest| rest[0] == '}' || rest.starts_with(&['|', '|']))
    }

    /// Text in quotes, or else all up to a comma, a closing bracket or `is_end`. Brackets that pair up, as in
    /// `Box (old)`, are part of it.
    fn phrase(&mut self, what: &str, is_end: impl Fn(&[char]) -> bool) -> Result<Word> {
        if self.peek() == Some('"') {
            return self.quoted();
        }
        let (start, column) = (self.position, self.column());
        let (mut round, mut square) = (0, 0);
        while let Some(&letter) = self.letters.get(self.position) {
            round += i32::from(letter == '(') - i32::from(letter == ')');
            square += i32::from(letter == '[') - i32::from(letter == ']');
            let is_outside = round == 0 && square <= 0;
            if round < 0 || (is_outside && (letter == ',' || is_end(&self.letters[self.position..]))) {
                break;
            }
            self.position += 1;
        }
        let text: String = self.letters[start..self.position].iter().collect();
        if text.is_empty() { Err(self.expected(what)) } else { Ok(Word::new(text.trim_end(), column)) }
    }

    /// `\"` is a quote. Other backslashes stay, since paths have their own use for them.
    fn quoted(&mut self) -> Result<Word> {
        let column = self.column();
        self.position += 1;
        let mut is_escaped = false;
        let text = self.take(|letter| {
            let belongs = is_escaped || letter != '"';
            is_escaped = !is_escaped && letter == '\\';
            belongs
        });
        self.expect("\"").map(|()| Word { text: text.replace("\\\"", "\""), column, is_quoted: true })
    }

    /// What a term or a pair starts with: a name, a member, a variable or a wildcard.
    fn head(&mut self, what: &str) -> Result<Word> {
        let word = match self.peek() {
            Some('*') => self.word(|letter| letter == '*'),
            Some('$') => self.word(|letter| is_name_letter(letter) || matches!(letter, '$' | '.')),
            _ => self.word(is_path_letter),
        };
        if word.text.is_empty() { Err(self.expected(what)) } else { Ok(word) }
    }

    fn path(&mut self) -> Result<Word> {
        let word = self.word(is_path_letter);
        if word.text.is_empty() {
            Err(self.expected("a member such as 'PointLight.lumens'"))
        } else {
            Ok(word)
        }
    }

    fn word(&mut self, belongs: impl FnMut(char) -> bool) -> Word {
        self.peek();
        let column = self.column();
        Word::new(self.take(belongs), column)
    }

    fn take(&mut self, mut belongs: impl FnMut(char) -> bool) -> String {
        let text: String =
            self.letters[self.position..].iter().take_while(|&&letter| belongs(letter)).collect();
        self.position += text.chars().count();
        text
    }

    /// The next character that is not white space.
    fn peek(&mut self) -> Option<char> {
        self.take(char::is_whitespace);
        self.letters.get(self.position).copied()
    }

    fn is_at(&mut self, token: &str) -> bool {
        self.peek();
        self.letters[self.position..].iter().copied().take(token.len()).eq(token.chars())
    }

    fn is_at_word(&mut self, word: &str) -> bool {
        let ends = |next: &char| next.is_whitespace() || matches!(next, '|' | ',' | '(' | ')');
        self.is_at(word) && self.letters.get(self.position + word.len()).is_none_or(ends)
    }

    fn eat(&mut self, token: &str) -> bool {
        let is_next = self.is_at(token);
        self.position += if is_next { token.len() } else { 0 };
        is_next
    }

    fn eat_word(&mut self, word: &str) -> bool {
        self.is_at_word(word) && self.eat(word)
    }

    fn eat_bar(&mut self) -> bool {
        !self.is_at("||") && self.eat("|")
    }

    fn expect(&mut self, token: &str) -> Result<()> {
        if self.eat(token) { Ok(()) } else { Err(self.expected(&format!("'{token}'"))) }
    }

    fn expected(&mut self, what: &str) -> QueryError {
        let found = self.peek().map_or_else(|| "the end".to_owned(), |letter| format!("'{letter}'"));
        self.error(format_args!("expected {what}, found {found}"))
    }

    fn error(&self, message: impl ToString) -> QueryError {
        QueryError { column: Some(self.column()), message: message.to_string() }
    }

    fn column(&self) -> usize {
        self.offset + self.position + 1
    }
}

fn is_path_letter(letter: char) -> bool {
    is_name_letter(letter) || matches!(letter, '.' | '[' | ']')
}

fn is_member(word: &Word) -> bool {
    word.text.contains('.') && !word.text.starts_with('$')
}

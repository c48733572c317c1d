//! Turns the text of a query into terms.

use super::{Expression, Operator, Pattern, QueryError, Term, Word};
use crate::CHILD_OF;

type Result<T> = std::result::Result<T, QueryError>;

impl Expression {
    /// Reads a query. Its names are looked up when it is evaluated.
    pub fn parse(text: &str) -> Result<Self> {
        let mut parser = Parser { letters: text.chars().collect(), position: 0 };
        let mut clauses = vec![vec![parser.term()?]];
        while parser.peek().is_some() {
            if parser.eat(",") {
                clauses.push(Vec::new());
            } else if !parser.eat("||") {
                return Err(parser.expected("',' or '||'"));
            }
            let term = parser.term()?;
            if let Some(clause) = clauses.last_mut() {
                clause.push(term);
            }
        }
        Ok(Self { clauses })
    }
}

struct Parser {
    letters: Vec<char>,
    position: usize,
}

impl Parser {
    fn term(&mut self) -> Result<Term> {
        let operator = match () {
            () if self.eat("!") => Operator::Not,
            () if self.eat("?") => Operator::Optional,
            () => Operator::Has,
        };
        let mut term = Term { operator, pattern: self.pattern()?, includes_self: true, up: None };
        if self.eat("(") {
            self.traversal(&mut term)?;
            // flecs writes a pair with a traversal as `Likes(up, Bob)`.
            if let Pattern::Component(relation) = &term.pattern
                && self.eat(",")
            {
                term.pattern = Pattern::Pair { relation: Some(relation.clone()), target: self.target()? };
            }
            self.expect(")")?;
        }
        Ok(term)
    }

    fn pattern(&mut self) -> Result<Pattern> {
        if !self.eat("(") {
            return self.name("a component or a pair").map(Pattern::Component);
        }
        let relation = if self.eat("*") { None } else { Some(self.name("a relation or '*'")?) };
        self.expect(",")?;
        let target = self.target()?;
        self.expect(")")?;
        Ok(Pattern::Pair { relation: relation.filter(|word| word.text != "_"), target })
    }

    fn traversal(&mut self, term: &mut Term) -> Result<()> {
        if self.eat("$this") {
            return Ok(());
        }
        term.includes_self = self.eat("self");
        if term.includes_self && !self.eat("|") {
            return Ok(());
        }
        if !self.eat("up") {
            return Err(self.expected("'up' or 'self|up'"));
        }
        let is_named = self.peek().is_some_and(char::is_alphanumeric);
        term.up = Some(if is_named { self.name("a relation")?.text } else { CHILD_OF.to_owned() });
        Ok(())
    }

    fn name(&mut self, what: &str) -> Result<Word> {
        let word = self.word(|letter| letter.is_alphanumeric() || letter == '_');
        if word.text.is_empty() { Err(self.expected(what)) } else { Ok(word) }
    }

    fn target(&mut self) -> Result<Option<Word>> {
        if self.eat("\"") {
            let column = self.position;
            let text = self.take(|letter| letter != '"');
            return self.expect("\"").map(|()| Some(Word { text, column }));
        }
        // Brackets that pair up, as in `Box (old)`, are part of the name.
        let mut depth = 0;
        let mut word = self.word(|letter| {
            depth += i32::from(letter == '(') - i32::from(letter == ')');
            depth >= 0 && letter != ','
        });
        word.text.truncate(word.text.trim_end().len());
        match word.text.as_str() {
            "" => Err(self.expected("an entity or '*'")),
            "*" | "_" => Ok(None),
            _ => Ok(Some(word)),
        }
    }

    fn word(&mut self, belongs: impl FnMut(char) -> bool) -> Word {
        self.peek();
        Word { column: self.position + 1, text: self.take(belongs) }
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

    fn eat(&mut self, token: &str) -> bool {
        self.peek();
        let is_next = self.letters[self.position..].iter().copied().take(token.len()).eq(token.chars());
        self.position += if is_next { token.len() } else { 0 };
        is_next
    }

    fn expect(&mut self, token: &str) -> Result<()> {
        if self.eat(token) { Ok(()) } else { Err(self.expected(&format!("'{token}'"))) }
    }

    fn expected(&mut self, what: &str) -> QueryError {
        let found = self.peek().map_or_else(|| "the end".to_owned(), |letter| format!("'{letter}'"));
        QueryError { column: self.position + 1, message: format!("expected {what}, found {found}") }
    }
}

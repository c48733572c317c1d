//! Lays JSON out for version control: one field a line, keys sorted, lists of plain values on one line.

use longshot_ecs::{JsonSink, Uuid};
use serde::Serialize;
use serde_json::Value;
use smallvec::SmallVec;

/// The keys of an entity that come before all others, in this order.
const ENTITY_KEYS: [&str; 8] = ["id", "name", "part_of", "parent", "within", "order", "is_a", "deleted"];

/// Text being laid out.
#[derive(Default)]
pub(super) struct Layout {
    pub(super) bytes: Vec<u8>,
    depth: usize,
    /// Whether the innermost open object or list has an item yet.
    has_item: bool,
    is_one_line: bool,
}

impl Layout {
    /// Goes on with a list that another layout opened at `depth`, and gave an item.
    pub(super) fn within_list(depth: usize, room: usize) -> Self {
        Self { bytes: Vec::with_capacity(room), depth, has_item: true, is_one_line: false }
    }

    pub(super) fn on_one_line() -> Self {
        Self { is_one_line: true, ..Self::default() }
    }

    pub(super) fn open(&mut self, bracket: u8) {
        self.bytes.push(bracket);
        self.depth += 1;
        self.has_item = false;
    }

    pub(super) fn close(&mut self, bracket: u8) {
        self.depth -= 1;
        if self.has_item {
            self.new_line();
        }
        self.bytes.push(bracket);
        self.has_item = true;
    }

    /// Starts an item of a list.
    pub(super) fn item(&mut self) {
        if std::mem::replace(&mut self.has_item, true) {
            self.bytes.push(b',');
        }
        self.new_line();
    }

    /// Notes that other layouts have written items of the open list.
    pub(super) fn skip_items(&mut self, count: usize) {
        self.has_item |= count > 0;
    }

    pub(super) fn key(&mut self, key: &str) {
        self.item();
        if key.bytes().all(|byte| byte.is_ascii_alphanumeric() || byte == b'_') {
            self.quoted(key);
        } else {
            self.plain(key);
        }
        self.bytes.extend_from_slice(b": ");
    }

    pub(super) fn id(&mut self, key: &str, id: Uuid) {
        self.key(key);
        self.quoted(id.hyphenated().encode_lower(&mut Uuid::encode_buffer()));
    }

    /// For text that needs no escapes.
    fn quoted(&mut self, text: &str) {
        self.bytes.push(b'"');
        self.bytes.extend_from_slice(text.as_bytes());
        self.bytes.push(b'"');
    }

    pub(super) fn field(&mut self, key: &str, value: &(impl Serialize + ?Sized)) {
        self.key(key);
        self.plain(value);
    }

    fn plain(&mut self, value: &(impl Serialize + ?Sized)) {
        serde_json::to_writer(&mut self.bytes, value)
            .expect("a plain value is written to memory without fault");
    }

    pub(super) fn value(&mut self, value: &Value) {
        match value {
            Value::Object(_) => self.object(value, |_| 0),
            Value::Array(items) => self.list(items),
            Value::Number(number) => self.plain(number),
            plain => self.plain(plain),
        }
    }

    fn list(&mut self, items: &[Value]) {
        if items.iter().any(|item| item.is_array() || item.is_object()) {
            self.open(b'[');
            for item in items {
                self.item();
                self.value(item);
            }
            return self.close(b']');
        }
        self.bytes.push(b'[');
        for (index, item) in items.iter().enumerate() {
            self.bytes.extend_from_slice(if index == 0 { b"" } else { b", " });
            self.plain(item);
        }
        self.bytes.push(b']');
    }

    /// Lays out an entity that is already JSON, as one made from a record would be.
    pub(super) fn entity(&mut self, entity: &Value) {
        self.object(entity, |key| ENTITY_KEYS.iter().position(|&first| first == key).unwrap_or(usize::MAX));
    }

    fn object(&mut self, object: &Value, rank: fn(&str) -> usize) {
        let mut fields: SmallVec<[_; 8]> = object.as_object().into_iter().flatten().collect();
        fields.sort_unstable_by_key(|&(key, _)| (rank(key), key));
        self.open(b'{');
        for (key, value) in fields {
            self.key(key);
            self.value(value);
        }
        self.close(b'}');
    }

    fn new_line(&mut self) {
        if !self.is_one_line {
            self.bytes.push(b'\n');
            self.bytes.resize(self.bytes.len() + self.depth, b'\t');
        }
    }

    pub(super) fn into_text(self) -> String {
        String::from_utf8(self.bytes).expect("JSON is UTF-8")
    }
}

impl JsonSink for Layout {
    fn open_object(&mut self) {
        self.open(b'{');
    }

    fn key(&mut self, key: &str) {
        Layout::key(self, key);
    }

    fn close_object(&mut self) {
        self.close(b'}');
    }

    fn numbers(&mut self, numbers: &[f64]) {
        self.bytes.push(b'[');
        for (index, &number) in numbers.iter().enumerate() {
            if index > 0 {
                self.bytes.extend_from_slice(b", ");
            }
            // Most numbers of most scenes are one of these.
            match number {
                _ if number.to_bits() == 0 => self.bytes.extend_from_slice(b"0.0"),
                1.0 => self.bytes.extend_from_slice(b"1.0"),
                _ => self.plain(&number),
            }
        }
        self.bytes.push(b']');
    }

    fn value(&mut self, value: &Value) {
        Layout::value(self, value);
    }
}

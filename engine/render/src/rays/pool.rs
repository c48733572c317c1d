//! Things that are shared by key, and counted.

use std::hash::Hash;

use rustc_hash::FxHashMap;

pub(super) struct Pool<K, V> {
    numbers: FxHashMap<K, u32>,
    /// Each with its key, and how many use it.
    entries: Vec<Option<(V, K, u32)>>,
    free: Vec<u32>,
    unused: Vec<u32>,
}

impl<K, V> Default for Pool<K, V> {
    fn default() -> Self {
        Self { numbers: FxHashMap::default(), entries: Vec::new(), free: Vec::new(), unused: Vec::new() }
    }
}

impl<K: Clone + Eq + Hash, V> Pool<K, V> {
    /// Counts one more user of what `key` names, if that exists.
    pub(super) fn acquire(&mut self, key: &K) -> Option<u32> {
        let number = *self.numbers.get(key)?;
        self.entries[number as usize].as_mut()?.2 += 1;
        Some(number)
    }

    /// `None` once it has been swept.
    pub(super) fn get(&self, number: u32) -> Option<&V> {
        Some(&self.entries[number as usize].as_ref()?.0)
    }

    /// With one user.
    pub(super) fn add(&mut self, key: K, value: V) -> u32 {
        let number = self.free.pop().unwrap_or_else(|| {
            self.entries.push(None);
            self.entries.len() as u32 - 1
        });
        self.numbers.insert(key.clone(), number);
        self.entries[number as usize] = Some((value, key, 1));
        number
    }

    /// It stays until the next sweep, in case it is wanted again meanwhile.
    pub(super) fn release(&mut self, number: u32) {
        if let Some((.., users)) = &mut self.entries[number as usize] {
            *users -= 1;
            self.unused.extend((*users == 0).then_some(number));
        }
    }

    /// Takes out those that nothing uses.
    pub(super) fn sweep(&mut self) -> impl Iterator<Item = (u32, V)> {
        self.unused.drain(..).filter_map(|number| {
            let (value, key, _) = self.entries[number as usize].take_if(|entry| entry.2 == 0)?;
            self.numbers.remove(&key);
            self.free.push(number);
            Some((number, value))
        })
    }
}

impl<K, V> std::ops::Index<u32> for Pool<K, V> {
    type Output = V;

    fn index(&self, number: u32) -> &V {
        &self.entries[number as usize].as_ref().expect("it lives as long as its users").0
    }
}

impl<K, V> std::ops::IndexMut<u32> for Pool<K, V> {
    fn index_mut(&mut self, number: u32) -> &mut V {
        &mut self.entries[number as usize].as_mut().expect("it lives as long as its users").0
    }
}

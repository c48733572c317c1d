//! Shared ownership of an asset, with an identity that caches can key on.

use std::hash::{Hash, Hasher};
use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Arc, Weak};

/// Names one asset for the life of the process. Unlike an address, it is never reused.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct HandleKey(u64);

/// A shared, immutable asset. Handles are equal when they are clones of one another.
pub struct Handle<T>(Arc<(HandleKey, T)>);

/// Lets a cache see that an asset is gone, without keeping it alive.
pub struct WeakHandle<T>(Weak<(HandleKey, T)>);

impl<T> Handle<T> {
    pub fn new(asset: T) -> Self {
        static NEXT: AtomicU64 = AtomicU64::new(1);
        Self(Arc::new((HandleKey(NEXT.fetch_add(1, Ordering::Relaxed)), asset)))
    }

    pub fn key(&self) -> HandleKey {
        self.0.0
    }

    pub fn downgrade(&self) -> WeakHandle<T> {
        WeakHandle(Arc::downgrade(&self.0))
    }
}

impl<T> WeakHandle<T> {
    pub fn upgrade(&self) -> Option<Handle<T>> {
        self.0.upgrade().map(Handle)
    }

    pub fn is_alive(&self) -> bool {
        self.0.strong_count() > 0
    }
}

impl<T> Clone for WeakHandle<T> {
    fn clone(&self) -> Self {
        Self(self.0.clone())
    }
}

impl<T> Clone for Handle<T> {
    fn clone(&self) -> Self {
        Self(self.0.clone())
    }
}

impl<T> std::ops::Deref for Handle<T> {
    type Target = T;

    fn deref(&self) -> &T {
        &self.0.1
    }
}

impl<T> PartialEq for Handle<T> {
    fn eq(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.0, &other.0)
    }
}

impl<T> Eq for Handle<T> {}

impl<T> Hash for Handle<T> {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.key().hash(state);
    }
}

impl<T> std::fmt::Debug for Handle<T> {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "Handle({})", self.key().0)
    }
}

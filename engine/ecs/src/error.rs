//! Why an edit or a look-up was refused.

use crate::{MAX_DEPTH, MAX_ENTITIES, Uuid, ValueError};

/// The result of an edit or a look-up.
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// Why an edit or a look-up was refused. The world is as it was before.
#[derive(Debug, Clone, PartialEq, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    #[error("the entity no longer exists")]
    Despawned,
    #[error("no entity is named '{0}'")]
    UnknownEntity(String),
    #[error("two entities have the id {0}")]
    DuplicateId(Uuid),
    #[error("the parent of '{entity}', {parent}, does not exist")]
    MissingParent { entity: String, parent: Uuid },
    #[error("there is no component named '{0}'")]
    UnknownComponent(String),
    #[error("two different components are named '{0}'")]
    NameClash(&'static str),
    #[error("'{entity}' has no {component}")]
    MissingComponent { entity: String, component: &'static str },
    #[error(transparent)]
    Value(#[from] ValueError),
    #[error("{relation} would form a cycle through '{entity}'")]
    Cycle { relation: String, entity: String },
    #[error("the hierarchy would be more than {MAX_DEPTH} levels deep")]
    TooDeep,
    #[error("the scene would have more than {MAX_ENTITIES} entities")]
    TooManyEntities,
    #[error("'{0}' comes from a model file and is read-only; edit an instance of the model instead")]
    Generated(String),
    #[error("'{target}' cannot be deleted while '{user}' refers to it through {relation}")]
    InUse { target: String, user: String, relation: String },
    /// Any other refusal, including those of systems and tools built on the world.
    #[error("{0}")]
    Refused(String),
}

impl Error {
    /// A refusal with this message.
    pub fn refused(message: impl ToString) -> Self {
        Self::Refused(message.to_string())
    }
}

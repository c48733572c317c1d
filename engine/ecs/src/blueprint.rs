//! A prefab's tree as data and not as entities, so that a model of a million nodes is not held once more as a
//! template.

use std::any::TypeId;
use std::sync::{Arc, OnceLock};

use hashbrown::HashTable;
use hecs::EntityBuilder;
use rustc_hash::{FxHashMap, FxHashSet};
use smol_str::SmolStr;

use crate::world::{UNNAMED, free_number, hash_id, numbered, split_number};
use crate::{Batch, Component, DynComponent, Error, Result, Uuid, ValueError};

/// Tells the nodes of a tree, counted from 0. It must give the same answers each time.
pub trait Blueprint: Send + Sync + 'static {
    /// How many nodes there are.
    fn count(&self) -> usize;

    /// The UUID of each node. It is asked once.
    fn ids(&self) -> Vec<Uuid>;

    /// An earlier node, or `None` for the prefab's root. Siblings are in the order of their numbers.
    fn parent(&self, node: u32) -> Option<u32>;

    /// An empty or repeated name gets a number.
    fn name(&self, node: u32) -> &str;

    /// Gives the node's components, of which none names an entity or is a [`Prefab`](crate::Prefab).
    fn components(&self, node: u32, out: &mut Components<'_>);

    /// May say which components many nodes have, which spares their tables from growing by steps.
    fn reserve(&self, _room: &mut Room<'_>) {}
}

/// A world's tables, before the nodes of a [`Blueprint`] go into them.
pub struct Room<'a>(pub(crate) &'a mut hecs::World);

impl Room<'_> {
    /// Makes room for nodes that have exactly the components `B`.
    pub fn reserve<B: crate::Bundle + hecs::Bundle + 'static>(&mut self, nodes: u32) {
        self.0.reserve::<B>(nodes);
    }
}

/// Takes the components of one node of a [`Blueprint`].
pub struct Components<'a>(Sink<'a>);

enum Sink<'a> {
    Entity(&'a mut EntityBuilder),
    Values(&'a mut Vec<DynComponent>),
    Survey(&'a mut Survey),
}

#[derive(Default)]
struct Survey {
    types: Vec<(TypeId, DynComponent)>,
    fault: Option<ValueError>,
}

impl Components<'_> {
    /// Adds one, of a type that the node has not been given yet.
    #[inline]
    pub fn add<T: Component>(&mut self, component: T) {
        match &mut self.0 {
            Sink::Entity(builder) => _ = builder.add(component),
            Sink::Values(values) => values.push(DynComponent::new(component)),
            Sink::Survey(survey) => {
                if let Err(fault) = crate::component::check(&component) {
                    survey.fault.get_or_insert(fault);
                }
                if survey.types.iter().all(|known| known.0 != TypeId::of::<T>()) {
                    survey.types.push((TypeId::of::<T>(), DynComponent::new(component)));
                }
            }
        }
    }
}

/// A [`Blueprint`], checked and ready for [`Edit::generate_folded`](crate::Edit::generate_folded). It needs no
/// world, so a worker thread can make it.
#[derive(Clone)]
pub struct Folded(pub(crate) Arc<Tree>);

pub(crate) struct Tree {
    pub(crate) blueprint: Box<dyn Blueprint>,
    ids: Vec<Uuid>,
    families: Families,
    /// What each node's name is numbered with, or 0. It ends with the last that has a number.
    numbers: Vec<u64>,
    /// A value of each type that some node has.
    pub(crate) types: Vec<DynComponent>,
    /// Nodes by UUID, which few scenes ever ask for.
    index: OnceLock<HashTable<u32>>,
}

/// The nodes grouped by parent, the top ones first.
struct Families {
    starts: Vec<u32>,
    nodes: Vec<u32>,
}

fn family(parent: Option<u32>) -> usize {
    parent.map_or(0, |parent| parent as usize + 1)
}

impl Families {
    fn of(blueprint: &dyn Blueprint) -> Result<Self> {
        let count = blueprint.count();
        let mut starts = vec![0; count + 2];
        for node in 0..count as u32 {
            match blueprint.parent(node) {
                Some(parent) if parent >= node => {
                    return Err(Error::refused(format_args!("node {node} does not come after its parent")));
                }
                parent => starts[family(parent)] += 1,
            }
        }
        (1..starts.len()).for_each(|family| starts[family] += starts[family - 1]);
        let mut nodes = vec![0; count];
        for node in (0..count as u32).rev() {
            let start = &mut starts[family(blueprint.parent(node))];
            *start -= 1;
            nodes[*start as usize] = node;
        }
        Ok(Self { starts, nodes })
    }

    fn get(&self, family: usize) -> &[u32] {
        &self.nodes[self.starts[family] as usize..self.starts[family + 1] as usize]
    }

    /// Numbers namesakes just as a world does when they are spawned in one batch.
    fn numbers(&self, blueprint: &dyn Blueprint) -> Vec<u64> {
        let mut numbers = Vec::new();
        for siblings in (0..=self.nodes.len()).map(|family| self.get(family)).filter(|all| all.len() > 1) {
            let mut names = FxHashSet::with_capacity_and_hasher(siblings.len(), <_>::default());
            let named = siblings.iter().map(|&node| (node as usize, plain_name(blueprint, node)));
            let namesakes: Vec<_> = named.filter(|&(_, name)| !names.insert(name)).collect();
            let (mut last_numbers, mut given) = (FxHashMap::default(), FxHashSet::default());
            for (node, name) in namesakes {
                let (stem, taken) = split_number(name);
                let last = last_numbers.entry(name).or_insert(taken);
                let is_taken =
                    |number| given.contains(&(stem, number)) || names.contains(&*numbered(stem, number));
                *last += 1;
                if is_taken(*last) {
                    *last = free_number(*last, is_taken);
                }
                given.insert((stem, *last));
                numbers.resize(numbers.len().max(node + 1), 0);
                numbers[node] = *last;
            }
        }
        numbers
    }
}

fn plain_name(blueprint: &dyn Blueprint, node: u32) -> &str {
    Some(blueprint.name(node)).filter(|name| !name.is_empty()).unwrap_or(UNNAMED)
}

impl Folded {
    /// Refuses components that a world would refuse.
    pub fn new(blueprint: impl Blueprint) -> Result<Self> {
        if blueprint.count() > crate::MAX_ENTITIES {
            return Err(Error::TooManyEntities);
        }
        let (families, mut survey) = (Families::of(&blueprint)?, Survey::default());
        let check = || {
            let mut out = Components(Sink::Survey(&mut survey));
            (0..blueprint.count() as u32).for_each(|node| blueprint.components(node, &mut out));
            families.numbers(&blueprint)
        };
        let (ids, numbers) = rayon::join(|| blueprint.ids(), check);
        survey.fault.map_or(Ok(()), Err)?;
        if ids.len() != blueprint.count() {
            return Err(Error::refused("a blueprint must have one UUID for each node"));
        }
        let (types, blueprint) =
            (survey.types.into_iter().map(|known| known.1).collect(), Box::new(blueprint));
        Ok(Self(Arc::new(Tree { blueprint, ids, families, numbers, types, index: OnceLock::new() })))
    }
}

impl Tree {
    pub(crate) fn len(&self) -> usize {
        self.ids.len()
    }

    pub(crate) fn id(&self, node: u32) -> Uuid {
        self.ids[node as usize]
    }

    pub(crate) fn node(&self, id: Uuid) -> Option<u32> {
        let index = self.index.get_or_init(|| {
            let (mut index, hash) =
                (HashTable::with_capacity(self.len()), |node: &u32| hash_id(self.id(*node)));
            (0..self.len() as u32).for_each(|node| _ = index.insert_unique(hash(&node), node, hash));
            index
        });
        index.find(hash_id(id), |&node| self.id(node) == id).copied()
    }

    pub(crate) fn parent(&self, node: u32) -> Option<u32> {
        self.blueprint.parent(node)
    }

    pub(crate) fn children(&self, parent: Option<u32>) -> &[u32] {
        self.families.get(family(parent))
    }

    pub(crate) fn order(&self, node: u32) -> f64 {
        let siblings = self.children(self.parent(node));
        // Leaves mostly follow each other.
        let guess = (node - siblings[0]) as usize;
        let place = if siblings.get(guess) == Some(&node) {
            guess
        } else {
            siblings.partition_point(|&other| other < node)
        };
        place as f64 + 1.0
    }

    pub(crate) fn name(&self, node: u32) -> SmolStr {
        let name = plain_name(&*self.blueprint, node);
        match self.numbers.get(node as usize) {
            None | Some(0) => name.into(),
            Some(&number) => numbered(split_number(name).0, number),
        }
    }

    pub(crate) fn build(&self, node: u32, builder: &mut EntityBuilder) {
        self.blueprint.components(node, &mut Components(Sink::Entity(builder)));
    }

    pub(crate) fn values(&self, node: u32) -> Vec<DynComponent> {
        let mut values = Vec::new();
        self.blueprint.components(node, &mut Components(Sink::Values(&mut values)));
        values
    }

    /// The nodes as generated entities, each in the row of its number.
    pub(crate) fn to_batch(&self) -> Batch {
        let mut batch = Batch::with_capacity(self.len());
        for node in 0..self.len() as u32 {
            batch.push(self.id(node), self.name(node), self.parent(node));
            batch.rows[node as usize].generated = true;
            self.values(node).iter().for_each(|value| batch.set_dynamic(node, value));
        }
        batch
    }
}

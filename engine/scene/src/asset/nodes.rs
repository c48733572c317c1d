//! A model's nodes, which are packed once it has been read: most of a million differ only in name, mesh and place.

use std::ops::{Deref, DerefMut};
use std::sync::OnceLock;

use glam::{DQuat, DVec3};
use smol_str::SmolStr;

use crate::components::Transform;

/// One entity of a model.
#[derive(Clone, Debug, Default)]
pub struct Node {
    /// May be empty or repeated.
    pub name: SmolStr,
    /// Always an earlier node.
    pub parent: Option<u32>,
    pub transform: Transform,
    pub mesh: Option<u32>,
    pub skin: Option<u32>,
    pub camera: Option<u32>,
    pub light: Option<u32>,
    /// Whether it and those below it start out not drawn.
    pub hidden: bool,
}

/// A `Vec<Node>` that can be [packed](Self::pack). Its own methods read it as it is; using it as a `Vec` unpacks it.
#[derive(Clone, Debug, Default)]
pub struct Nodes {
    list: OnceLock<Vec<Node>>,
    packed: Option<Packed>,
}

#[derive(Clone, Debug)]
struct Packed {
    names: String,
    rows: Vec<Row>,
    rests: Vec<Rest>,
}

#[derive(Clone, Copy, Debug)]
struct Row {
    translation: DVec3,
    /// Where its name ends, and the next begins.
    name_end: u32,
    /// These two are [`NONE`] for none.
    parent: u32,
    mesh: u32,
    rest: u32,
}

const NONE: u32 = u32::MAX;

/// What a node often shares with the one before.
#[derive(Clone, Copy, Debug, PartialEq)]
struct Rest {
    rotation: DQuat,
    scale: DVec3,
    skin: Option<u32>,
    camera: Option<u32>,
    light: Option<u32>,
    hidden: bool,
}

impl Packed {
    /// `None` if the names are too long to count.
    fn new(nodes: &[Node]) -> Option<Self> {
        let letters = u32::try_from(nodes.iter().map(|node| node.name.len()).sum::<usize>()).ok()?;
        let (mut names, mut rests) = (String::with_capacity(letters as usize), Vec::new());
        let row = |&Node { ref name, parent, transform, mesh, skin, camera, light, hidden }| {
            let Transform { translation, rotation, scale } = transform;
            let rest = Rest { rotation, scale, skin, camera, light, hidden };
            if rests.last() != Some(&rest) {
                rests.push(rest);
            }
            names.push_str(name);
            let [parent, mesh] = [parent, mesh].map(|index| index.unwrap_or(NONE));
            Row { translation, name_end: names.len() as u32, parent, mesh, rest: rests.len() as u32 - 1 }
        };
        let rows = nodes.iter().map(row).collect();
        Some(Self { names, rows, rests })
    }
}

impl Nodes {
    /// Stores them in about a third of the room.
    pub fn pack(&mut self) {
        if let Some(packed) = self.list.get().and_then(|list| Packed::new(list)) {
            *self = Self { list: OnceLock::new(), packed: Some(packed) };
        }
    }

    pub fn len(&self) -> usize {
        self.packed.as_ref().map_or_else(|| self.deref().len(), |packed| packed.rows.len())
    }

    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    #[inline]
    pub fn name(&self, index: u32) -> &str {
        let Some(Packed { names, rows, .. }) = &self.packed else { return &self[index as usize].name };
        let start = index.checked_sub(1).map_or(0, |before| rows[before as usize].name_end);
        &names[start as usize..rows[index as usize].name_end as usize]
    }

    #[inline]
    pub fn parent(&self, index: u32) -> Option<u32> {
        let Some(packed) = &self.packed else { return self[index as usize].parent };
        Some(packed.rows[index as usize].parent).filter(|&parent| parent != NONE)
    }

    /// A copy of a node, without its name.
    #[inline(always)]
    pub fn unnamed(&self, index: u32) -> Node {
        let name = SmolStr::default();
        let Some(Packed { rows, rests, .. }) = &self.packed else {
            return Node { name, ..self[index as usize] };
        };
        let Row { translation, parent, mesh, rest, .. } = rows[index as usize];
        let Rest { rotation, scale, skin, camera, light, hidden } = rests[rest as usize];
        let [parent, mesh] = [parent, mesh].map(|index| (index != NONE).then_some(index));
        Node {
            name,
            parent,
            transform: Transform { translation, rotation, scale },
            mesh,
            skin,
            camera,
            light,
            hidden,
        }
    }
}

impl Deref for Nodes {
    type Target = Vec<Node>;

    fn deref(&self) -> &Vec<Node> {
        self.list.get_or_init(|| {
            let count = self.packed.as_ref().map_or(0, |packed| packed.rows.len() as u32);
            (0..count).map(|index| Node { name: self.name(index).into(), ..self.unnamed(index) }).collect()
        })
    }
}

impl DerefMut for Nodes {
    fn deref_mut(&mut self) -> &mut Vec<Node> {
        _ = Self::deref(self);
        self.packed = None;
        self.list.get_mut().expect("reading has just filled it")
    }
}

impl From<Vec<Node>> for Nodes {
    fn from(list: Vec<Node>) -> Self {
        Self { list: list.into(), packed: None }
    }
}

impl FromIterator<Node> for Nodes {
    fn from_iter<I: IntoIterator<Item = Node>>(nodes: I) -> Self {
        Vec::from_iter(nodes).into()
    }
}

impl<'a> IntoIterator for &'a Nodes {
    type Item = &'a Node;
    type IntoIter = std::slice::Iter<'a, Node>;

    fn into_iter(self) -> Self::IntoIter {
        self.iter()
    }
}

#[test]
fn packing_loses_nothing() {
    let turned =
        Transform { rotation: DQuat::from_rotation_y(1.0), ..Transform::at(DVec3::splat(1e9 + 0.1)) };
    let list = vec![
        Node { name: "Café".into(), mesh: Some(0), ..Node::default() },
        Node { parent: Some(0), ..Node::default() },
        Node {
            name: "Eye".into(),
            parent: Some(1),
            transform: turned,
            camera: Some(2),
            hidden: true,
            ..Node::default()
        },
    ];
    let mut nodes = Nodes::from(list.clone());
    nodes.pack();
    assert_eq!((nodes.len(), nodes.name(2), nodes.list.get().is_none()), (3, "Eye", true));
    assert_eq!(format!("{:?}", *nodes), format!("{list:?}"));
    nodes[2].name = "Ear".into();
    assert_eq!(nodes.name(2), "Ear");
}

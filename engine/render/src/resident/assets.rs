//! Meshes on the GPU. Each is uploaded when an instance first names it, and freed once its handle is gone.

use std::collections::VecDeque;
use std::ops::Range;

use longshot_gpu::{DescriptorSet, Frame, Gpu, Result};
use longshot_scene::asset::{Geometry, Handle, HandleKey, Material, Mesh, Primitive, WeakHandle};
use rustc_hash::{FxHashMap, FxHashSet};
use smallvec::SmallVec;

use super::geometry::ResidentGeometry;
use super::material::{self, GpuMaterial};
use super::tables::Tables;
use super::texture_sets::{Bound, TextureSets};
use super::textures::Textures;
use crate::batch::Part;
use crate::detail::Jobs;
use crate::features::Surface;
use crate::layout::Texel;
use crate::pipelines::Layouts;

/// A removed mesh may be held a little longer elsewhere, so a sweep is repeated for this many frames.
const SWEEP_FRAMES: u8 = 2;

type Parts = SmallVec<[Part; 1]>;

/// Assets by their handles, and what was uploaded of them by their addresses.
struct Store<Asset, Uploaded> {
    addresses: FxHashMap<HandleKey, (WeakHandle<Asset>, u32)>,
    uploaded: FxHashMap<u32, Uploaded>,
}

impl<A, U> Store<A, U> {
    fn new() -> Self {
        Self { addresses: FxHashMap::default(), uploaded: FxHashMap::default() }
    }

    fn get_or_upload(
        &mut self,
        asset: &Handle<A>,
        upload: impl FnOnce() -> Result<(u32, U)>,
    ) -> Result<(u32, &U)> {
        let address = match self.addresses.get(&asset.key()) {
            Some(&(_, address)) => address,
            None => {
                let (address, uploaded) = upload()?;
                self.addresses.insert(asset.key(), (asset.downgrade(), address));
                self.uploaded.insert(address, uploaded);
                address
            }
        };
        Ok((address, &self.uploaded[&address]))
    }

    /// Takes out those whose handles are gone.
    fn sweep(&mut self) -> impl Iterator<Item = (u32, U)> {
        let gone = self.addresses.extract_if(|_, (owner, _)| !owner.is_alive());
        gone.filter_map(|(_, (_, address))| self.uploaded.remove_entry(&address))
    }
}

pub(crate) struct Assets {
    pub tables: Tables,
    /// A mesh has no parts until all of them are uploaded.
    meshes: FxHashMap<HandleKey, (WeakHandle<Mesh>, Option<Parts>)>,
    geometries: Store<Geometry, ResidentGeometry>,
    materials: Store<Material, GpuMaterial>,
    pub texture_sets: TextureSets,
    pub details: Jobs,
    pub textures: Textures,
    /// Rises whenever materials may have other images.
    pub bindings: u64,
    queue: VecDeque<WeakHandle<Mesh>>,
    /// Whether the last upload left some of the queue.
    behind: bool,
    /// Meshes that did not fit, to try again once something has been freed.
    failed: Vec<WeakHandle<Mesh>>,
    sweeps_due: u8,
    meshes_after_sweep: usize,
}

impl Assets {
    pub(super) fn new(frame: &mut Frame, layouts: &Layouts) -> Result<Self> {
        let (gpu, mut textures) = (frame.gpu().clone(), Textures::new(frame)?);
        Ok(Self {
            tables: Tables::new(&gpu)?,
            meshes: FxHashMap::default(),
            geometries: Store::new(),
            materials: Store::new(),
            texture_sets: TextureSets::new(&gpu, layouts, &mut textures)?,
            details: Jobs::new(gpu.cache_folder()),
            textures,
            bindings: 0,
            queue: VecDeque::new(),
            behind: false,
            failed: Vec::new(),
            sweeps_due: 0,
            meshes_after_sweep: 0,
        })
    }

    /// One for each primitive that has something to draw; `None` while the mesh waits for upload.
    pub(crate) fn parts(&self, mesh: HandleKey) -> Option<&[Part]> {
        self.meshes.get(&mesh)?.1.as_deref()
    }

    pub(crate) fn geometry(&self, address: u32) -> &ResidentGeometry {
        &self.geometries.uploaded[&address]
    }

    pub(crate) fn bound(&self, material: u32) -> &Bound {
        &self.materials.uploaded[&material].bound
    }

    /// The textures of the material at an address, or of none.
    pub(crate) fn texture_set(&self, material: Option<u32>) -> &DescriptorSet {
        self.texture_sets.own(material.map(|address| self.bound(address)))
    }

    /// Follows textures that have arrived, or gained or lost levels.
    pub(super) fn rebind(&mut self, gpu: &Gpu) -> Result<()> {
        self.bindings += 1;
        let mut materials = self.materials.uploaded.values_mut();
        materials.try_for_each(|material| self.texture_sets.follow(gpu, &mut material.bound))
    }

    pub(crate) fn is_behind(&self) -> bool {
        self.behind
    }

    pub(super) fn request(&mut self, mesh: &Handle<Mesh>) {
        self.meshes.entry(mesh.key()).or_insert_with(|| {
            self.queue.push_back(mesh.downgrade());
            (mesh.downgrade(), None)
        });
    }

    pub(crate) fn plan_sweep(&mut self) {
        self.sweeps_due = SWEEP_FRAMES;
        self.behind |= !self.failed.is_empty();
        self.queue.extend(self.failed.drain(..));
    }

    /// Works through the queue until `sent` passes `limit`. A mesh that fails is reported once and left out.
    pub(super) fn upload(&mut self, frame: &mut Frame, sent: &mut u64, limit: u64) -> Result<()> {
        // Replacing meshes frees the old ones without removing an instance, so growth also calls for a sweep.
        if self.sweeps_due > 0 || self.meshes.len() > self.meshes_after_sweep + self.meshes_after_sweep / 8 {
            self.sweep();
        }
        if !std::mem::replace(&mut self.behind, true) {
            self.make_room(frame);
        }
        while let Some(weak) = self.queue.pop_front() {
            let Some(mesh) = weak.upgrade() else { continue };
            match self.upload_mesh(frame, &mesh, sent, limit) {
                Ok(parts @ Some(_)) => _ = self.meshes.insert(mesh.key(), (weak, parts)),
                Ok(None) => {
                    self.queue.push_front(weak);
                    return Ok(());
                }
                Err(error) => {
                    self.failed.push(weak);
                    return Err(error);
                }
            }
        }
        self.behind = false;
        Ok(())
    }

    /// Grows the tables once for all that is queued.
    fn make_room(&mut self, frame: &mut Frame) {
        let (mut seen, mut texels, mut indices) = (FxHashSet::default(), 0, 0);
        for mesh in self.queue.iter().filter_map(WeakHandle::upgrade) {
            for geometry in mesh.primitives.iter().map(|primitive| &primitive.geometry) {
                if !self.geometries.addresses.contains_key(&geometry.key()) && seen.insert(geometry.key()) {
                    let room = ResidentGeometry::room_for(geometry);
                    (texels, indices) = (texels + room[0], indices + room[1]);
                }
            }
        }
        self.tables.vertices.expect(frame, texels);
        self.tables.indices.expect(frame, indices);
    }

    /// `None` if the limit was reached first; what was uploaded stays for the next try.
    fn upload_mesh(
        &mut self,
        frame: &mut Frame,
        mesh: &Mesh,
        sent: &mut u64,
        limit: u64,
    ) -> Result<Option<Parts>> {
        let (mut parts, mut records) = (Parts::new(), SmallVec::<[Texel; 1]>::new());
        for (rank, primitive) in
            (0..).zip(&mesh.primitives).filter(|(_, own)| !own.geometry.indices.is_empty())
        {
            if *sent >= limit {
                return Ok(None);
            }
            let (part, record) = self.upload_primitive(frame, primitive, sent)?;
            parts.push(Part { rank, ..part });
            records.push(record);
        }
        if !parts.is_empty() {
            let addresses = self.tables.meshes.take(frame, parts.len())?;
            *sent += size_of_val(&records[..]) as u64;
            self.tables.meshes.write(addresses.start, records);
            parts.iter_mut().zip(addresses).for_each(|(part, address)| part.address = address);
        }
        Ok(Some(parts))
    }

    /// A part without its place, and its record.
    fn upload_primitive(
        &mut self,
        frame: &mut Frame,
        primitive: &Primitive,
        sent: &mut u64,
    ) -> Result<(Part, Texel)> {
        let (geometry, shape) = self.geometries.get_or_upload(&primitive.geometry, || {
            let uploaded = ResidentGeometry::new(frame, &mut self.tables, &primitive.geometry, sent)?;
            self.details.request(&primitive.geometry);
            Ok((uploaded.address(), uploaded))
        })?;
        let (material, paint) = self.materials.get_or_upload(&primitive.material, || {
            let room = self.tables.materials.take(frame, material::texels_of(&primitive.material))?;
            let uploaded =
                GpuMaterial::new(frame, &mut self.textures, &mut self.texture_sets, &primitive.material);
            let (address, uploaded) =
                (room.start, uploaded.inspect_err(|_| self.tables.materials.release(room))?);
            *sent += self.tables.materials.stream(frame, address, uploaded.texels(&primitive.material))?;
            Ok((address, uploaded))
        })?;
        let [low, high, others] = shape.layout.places(paint.uv_sets);
        let (features, textures) = (shared_features(shape.features, paint), paint.textures);
        Ok((
            Part { address: 0, geometry, material, features, textures, rank: 0 },
            [low, high, others, geometry],
        ))
    }

    /// Takes in levels of detail until `sent` passes `limit`: all that were started if it `waits`, else those
    /// that are finished. Returns whether there were any.
    pub(super) fn add_details(
        &mut self,
        frame: &mut Frame,
        waits: bool,
        sent: &mut u64,
        limit: u64,
    ) -> Result<bool> {
        let before = *sent;
        while *sent < limit
            && let Some((key, detail)) = self.details.take(waits)
        {
            let Some((owner, address)) = self.geometries.addresses.get(&key) else { continue };
            if let (Some(geometry), Some(own)) = (owner.upgrade(), self.geometries.uploaded.get_mut(address))
            {
                own.add_detail(frame, &mut self.tables, &geometry, &detail, sent)?;
            }
        }
        Ok(*sent > before)
    }

    /// Whether a surface shader paints any material.
    pub(super) fn has_painters(&self) -> bool {
        self.materials.uploaded.values().any(|material| material.features.contains(Surface::PAINTED))
    }

    fn sweep(&mut self) {
        let gone = self.meshes.extract_if(|_, (owner, _)| !owner.is_alive());
        for records in gone.filter_map(|(_, (_, parts))| addresses(&parts?)) {
            self.tables.meshes.release(records);
        }
        self.geometries.sweep().for_each(|(_, geometry)| geometry.release(&mut self.tables));
        for (address, material) in self.materials.sweep() {
            self.texture_sets.release(material.bound);
            self.tables.materials.release(address..address + material.length);
        }
        self.textures.sweep();
        self.sweeps_due = self.sweeps_due.saturating_sub(1);
        self.meshes_after_sweep = self.meshes.len();
    }
}

fn addresses(parts: &[Part]) -> Option<Range<u32>> {
    Some(parts.first()?.address..parts.last()?.address + 1)
}

/// Leaves out the attributes that the material does not read.
fn shared_features(geometry: Surface, material: &GpuMaterial) -> Surface {
    use longshot_scene::asset::TextureSlot::{ClearcoatNormal, Normal};
    let mut features = geometry | material.features;
    if !geometry.contains(Surface::NORMALS) {
        features = (features | Surface::UNLIT) - Surface::TRANSMISSION;
    }
    let bumpy = material.textures & (1 << Normal as u32 | 1 << ClearcoatNormal as u32) != 0;
    if !bumpy && !features.contains(Surface::ANISOTROPY) {
        features -= Surface::TANGENTS;
    }
    let reads_uvs = material.textures != 0 || features.contains(Surface::PAINTED);
    if !reads_uvs || !geometry.contains(Surface::UVS) {
        features -= Surface::UVS | Surface::SECOND_UVS | Surface::MORE_UVS;
    }
    features
}

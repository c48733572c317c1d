//! Meshes on the GPU. Each is uploaded when an instance first names it, and freed once its handle is gone.

use std::collections::VecDeque;
use std::sync::Arc;

use longshot_gpu::{Frame, Result};
use longshot_scene::asset::{Geometry, Handle, HandleKey, Material, Mesh, WeakHandle};
use rustc_hash::FxHashMap;

use super::geometry::GpuGeometry;
use super::material::GpuMaterial;
use super::textures::Textures;
use crate::features::Surface;
use crate::pipelines::Layouts;

/// A view holds its meshes until it is next culled, so a sweep is repeated for this many frames.
const SWEEP_FRAMES: u8 = 2;

/// One primitive of a mesh, ready to draw.
pub(crate) struct Part {
    pub geometry: Arc<GpuGeometry>,
    pub material: Arc<GpuMaterial>,
    /// What the two need together.
    pub features: Surface,
}

type Cache<Asset, Uploaded> = FxHashMap<HandleKey, (WeakHandle<Asset>, Uploaded)>;

pub(crate) struct Assets {
    /// A mesh has no parts until all of them are uploaded.
    meshes: Cache<Mesh, Vec<Arc<Part>>>,
    geometries: Cache<Geometry, Arc<GpuGeometry>>,
    materials: Cache<Material, Arc<GpuMaterial>>,
    pub textures: Textures,
    queue: VecDeque<WeakHandle<Mesh>>,
    /// Whether the last upload left some of the queue.
    behind: bool,
    /// Meshes that did not fit, to try again once something has been freed.
    failed: Vec<WeakHandle<Mesh>>,
    sweeps_due: u8,
    meshes_after_sweep: usize,
}

impl Assets {
    pub(super) fn new(frame: &mut Frame) -> Result<Self> {
        Ok(Self {
            meshes: Cache::default(),
            geometries: Cache::default(),
            materials: Cache::default(),
            textures: Textures::new(frame)?,
            queue: VecDeque::new(),
            behind: false,
            failed: Vec::new(),
            sweeps_due: 0,
            meshes_after_sweep: 0,
        })
    }

    /// One for each primitive, or none while the mesh waits for upload.
    pub(crate) fn parts(&self, mesh: &Handle<Mesh>) -> &[Arc<Part>] {
        self.meshes.get(&mesh.key()).map_or(&[], |(_, parts)| parts)
    }

    pub(super) fn materials(&self) -> impl Iterator<Item = &GpuMaterial> {
        self.materials.values().map(|(_, material)| &**material)
    }

    pub(crate) fn is_behind(&self) -> bool {
        self.behind
    }

    pub(super) fn request(&mut self, mesh: &Handle<Mesh>) {
        self.meshes.entry(mesh.key()).or_insert_with(|| {
            self.queue.push_back(mesh.downgrade());
            (mesh.downgrade(), Vec::new())
        });
    }

    pub(super) fn plan_sweep(&mut self) {
        self.sweeps_due = SWEEP_FRAMES;
        self.behind |= !self.failed.is_empty();
        self.queue.extend(self.failed.drain(..));
    }

    /// Works through the queue until `sent` passes `limit`. A mesh that fails is reported once and left out.
    pub(super) fn upload(
        &mut self,
        frame: &mut Frame,
        layouts: &Layouts,
        sent: &mut u64,
        limit: u64,
    ) -> Result<()> {
        // Replacing meshes frees the old ones without removing an instance, so growth also calls for a sweep.
        if self.sweeps_due > 0 || self.meshes.len() > self.meshes_after_sweep + self.meshes_after_sweep / 8 {
            self.sweep();
        }
        self.behind = true;
        while let Some(weak) = self.queue.pop_front() {
            let Some(mesh) = weak.upgrade() else { continue };
            match self.upload_mesh(frame, layouts, &mesh, sent, limit) {
                Ok(Some(parts)) => _ = self.meshes.insert(mesh.key(), (weak, parts)),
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

    /// `None` if the limit was reached first; what was uploaded stays for the next try.
    fn upload_mesh(
        &mut self,
        frame: &mut Frame,
        layouts: &Layouts,
        mesh: &Mesh,
        sent: &mut u64,
        limit: u64,
    ) -> Result<Option<Vec<Arc<Part>>>> {
        let mut parts = Vec::with_capacity(mesh.primitives.len());
        for primitive in &mesh.primitives {
            if *sent >= limit {
                return Ok(None);
            }
            let geometry = cached(&mut self.geometries, &primitive.geometry, |geometry| {
                let name = if mesh.name.is_empty() { "Mesh" } else { &mesh.name };
                GpuGeometry::new(frame, layouts, name, geometry).inspect(|uploaded| *sent += uploaded.bytes)
            })?;
            let material = cached(&mut self.materials, &primitive.material, |material| {
                GpuMaterial::new(frame, layouts, &mut self.textures, material, sent)
            })?;
            let features = shared_features(geometry.features, &material);
            parts.push(Arc::new(Part { geometry, material, features }));
        }
        Ok(Some(parts))
    }

    fn sweep(&mut self) {
        self.meshes.retain(|_, (owner, _)| owner.is_alive());
        self.geometries.retain(|_, (owner, _)| owner.is_alive());
        self.materials.retain(|_, (owner, _)| owner.is_alive());
        self.textures.sweep();
        self.sweeps_due = self.sweeps_due.saturating_sub(1);
        self.meshes_after_sweep = self.meshes.len();
    }
}

fn cached<A, U>(
    cache: &mut Cache<A, Arc<U>>,
    asset: &Handle<A>,
    upload: impl FnOnce(&A) -> Result<U>,
) -> Result<Arc<U>> {
    if let Some((_, found)) = cache.get(&asset.key()) {
        return Ok(found.clone());
    }
    let uploaded = Arc::new(upload(asset)?);
    cache.insert(asset.key(), (asset.downgrade(), uploaded.clone()));
    Ok(uploaded)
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
    if material.textures == 0 || !geometry.contains(Surface::UVS) {
        features -= Surface::UVS | Surface::SECOND_UVS | Surface::MORE_UVS;
    }
    features
}

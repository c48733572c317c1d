//! OBJ with one library and its pictures beside it, in metres with +Y up as it is read.

use std::io::Write;

use glam::{Vec2, Vec3};
use indexmap::{IndexMap, IndexSet};
use longshot_scene::asset::{
    AlphaMode, Handle, Image, Material, Model, Primitive, Texture, TextureSlot, Topology, Wrap,
};
use rustc_hash::FxHashMap;

use crate::error::{Parsed, ensure};
use crate::export::{Posed, each_posed};
use crate::picture::{self, adjust_image};
use crate::{Destination, mesh};

pub(super) fn write(model: &Model, to: &Destination) -> Parsed<Vec<u8>> {
    // Many readers end a file's name at a space.
    let start = one_word(&to.path.file_name().unwrap_or_default().to_string_lossy());
    let mut writer =
        Writer { out: format!("# Longshot: metres, Y up\nmtllib {start}.mtl\n").into(), ..Writer::default() };
    let bytes = |own: &Primitive| 90 * own.geometry.positions.len() + 20 * own.geometry.indices.len();
    let mut last = None;
    each_posed(model, to, bytes, |posed| {
        if last.replace(posed.node) != Some(posed.node) {
            writeln!(writer.out, "o {}", writer.objects.claim(model.nodes.name(posed.node), "Object"))?;
        }
        writer.primitive(&posed)
    })?;
    ensure!(last.is_some(), "the scene has no geometry");

    let mut library = Library { out: b"# Longshot\n".into(), start: &start, files: IndexMap::new(), to };
    writer.materials.iter().try_for_each(|(material, name)| library.material(material, name))?;
    let files = to.progress.map(0.9..0.95, library.files.into_values().collect(), |(name, image)| {
        Ok((name, picture::file_of(&image)?))
    })?;
    files.into_iter().for_each(|(name, bytes)| to.put_beside(name, bytes));
    to.put_beside(format!("{start}.mtl"), library.out);
    Ok(writer.out)
}

/// With nothing that would end it, start a comment or join two lines.
fn one_word(name: &str) -> String {
    name.replace(|letter: char| letter.is_whitespace() || letter.is_control() || "#\\".contains(letter), "_")
}

/// Each with the last number that it was given to tell it from a namesake.
#[derive(Default)]
struct Names(FxHashMap<String, u32>);

impl Names {
    fn claim(&mut self, name: &str, otherwise: &str) -> String {
        let plain = one_word(if name.is_empty() { otherwise } else { name });
        let mut own = plain.clone();
        while self.0.contains_key(&own) {
            own = format!(
                "{plain}_{}",
                self.0.entry(plain.clone()).and_modify(|number| *number += 1).or_insert(1)
            );
        }
        self.0.insert(own.clone(), 1);
        own
    }
}

#[derive(Default)]
struct Writer {
    out: Vec<u8>,
    /// Of positions, coordinates and normals so far.
    counts: [usize; 3],
    objects: Names,
    material_names: Names,
    materials: IndexMap<Handle<Material>, String>,
}

/// The texture whose coordinates are written, with its placing in them. OBJ has one set.
fn leading(material: &Material) -> Option<&Texture> {
    material.textures.values().next()
}

impl Writer {
    fn primitive(&mut self, posed: &Posed) -> Parsed<()> {
        let (Primitive { geometry, material, .. }, out) = (posed.primitive, &mut self.out);
        for (vertex, position) in posed.positions.iter().enumerate() {
            // Far from the origin, binary32 would lose what the scene has kept.
            match position.abs().max_element() < 1000.0 {
                true => write!(out, "v {} {} {}", position.x as f32, position.y as f32, position.z as f32)?,
                false => write!(out, "v {:.6} {:.6} {:.6}", position.x, position.y, position.z)?,
            }
            if let Some(color) = geometry.colors.get(vertex) {
                let Vec3 { x, y, z } = color.truncate().map(mesh::linear_to_srgb);
                write!(out, " {x:.4} {y:.4} {z:.4}")?;
            }
            writeln!(out)?;
        }
        let is_solid = geometry.topology == Topology::Triangles;
        let (set, placing) = leading(material).map(|own| (own.uv_set, own.transform)).unwrap_or_default();
        let (uvs, placing) = (&geometry.uvs[geometry.uvs.standing_for(set)], placing.to_affine());
        let (uvs, normals) = if is_solid { (&uvs[..], &posed.normals[..]) } else { Default::default() };
        for Vec2 { x, y } in uvs.iter().map(|&uv| placing.transform_point2(uv)) {
            writeln!(out, "vt {x} {}", 1.0 - y)?;
        }
        normals.iter().try_for_each(|Vec3 { x, y, z }| writeln!(out, "vn {x:.5} {y:.5} {z:.5}"))?;

        let name = self
            .materials
            .entry(material.clone())
            .or_insert_with(|| self.material_names.claim(&material.name, "Material"));
        writeln!(out, "usemtl {name}")?;
        for face in geometry.indices.chunks(geometry.topology.corners()) {
            write!(out, "{}", ["p", "l", "f"][geometry.topology as usize])?;
            for corner in 0..face.len() {
                let vertex =
                    face[if posed.is_mirrored { (face.len() - corner) % face.len() } else { corner }];
                let [position, uv, normal] = self.counts.map(|before| before + vertex as usize + 1);
                match (is_solid, uvs.is_empty()) {
                    (false, _) => write!(out, " {position}")?,
                    (true, true) => write!(out, " {position}//{normal}")?,
                    (true, false) => write!(out, " {position}/{uv}/{normal}")?,
                }
            }
            writeln!(out)?;
        }
        let added = [posed.positions.len(), uvs.len(), normals.len()];
        self.counts.iter_mut().zip(added).for_each(|(count, added)| *count += added);
        Ok(())
    }
}

struct Library<'a> {
    out: Vec<u8>,
    start: &'a str,
    /// The name of each picture, by its digest.
    files: IndexMap<u128, (String, Handle<Image>)>,
    to: &'a Destination<'a>,
}

impl Library<'_> {
    fn material(&mut self, own: &Material, name: &str) -> Parsed<()> {
        use TextureSlot::*;
        let has = |slot| own.textures.contains_key(&slot);
        let is_clear = own.alpha_mode != AlphaMode::Opaque;
        let opacity = if is_clear { own.base_color.w } else { 1.0 } * (1.0 - 0.8 * own.transmission);
        writeln!(self.out, "\nnewmtl {name}")?;
        let color = if has(BaseColor) { Vec3::ONE } else { own.base_color.truncate() };
        for (keyword, Vec3 { x, y, z }) in
            [("Kd", color), ("Ks", Vec3::splat(own.specular / 2.0)), ("Ke", own.emissive)]
        {
            writeln!(self.out, "{keyword} {x} {y} {z}")?;
        }
        let exponent = (2.0 / own.roughness.powi(4) - 2.0).clamp(0.0, 1000.0);
        writeln!(self.out, "Ns {exponent}\nNi {}\nd {opacity}\nillum 2", own.ior.min(10.0))?;
        writeln!(self.out, "Pr {}\nPm {}", own.roughness, own.metallic)?;
        if own.clearcoat > 0.0 {
            writeln!(self.out, "Pc {}\nPcr {}", own.clearcoat, own.clearcoat_roughness)?;
        }

        let mut lost = IndexSet::new();
        for (&slot, texture) in &own.textures {
            if leading(own)
                .is_some_and(|first| (first.uv_set, first.transform) != (texture.uv_set, texture.transform))
            {
                lost.insert("second set of coordinates");
            }
            // A map replaces its number, so that goes into the picture.
            let channel = |at: usize, factor: f32| {
                let grey = move |texel: [f32; 4]| Vec3::splat(texel[at] * factor).extend(1.0).to_array();
                adjust_image(texture.image.name.clone(), &texture.image, ("grey", at, factor.to_bits()), grey)
            };
            let maps = match slot {
                BaseColor => {
                    let mask = is_clear.then(|| ("map_d".into(), channel(3, 1.0)));
                    [("map_Kd".into(), tinted(&texture.image, own.base_color.truncate()))]
                        .into_iter()
                        .chain(mask)
                        .collect()
                }
                MetallicRoughness => vec![
                    ("map_Pr".into(), channel(1, own.roughness)),
                    ("map_Pm".into(), channel(2, own.metallic)),
                ],
                Normal => vec![(format!("map_Bump -bm {}", own.normal_scale), texture.image.clone())],
                Occlusion => vec![("map_ao".into(), channel(0, 1.0))],
                Emissive => vec![("map_Ke".into(), texture.image.clone())],
                SpecularColor => vec![("map_Ks".into(), texture.image.clone())],
                _ => {
                    lost.insert("map for some of its layers");
                    Vec::new()
                }
            };
            for (keyword, image) in maps {
                let is_jpeg =
                    image.file().is_some_and(|file| file.is_ok_and(|file| !file.starts_with(b"\x89PNG")));
                let name =
                    format!("{}.{}.{}", self.start, self.files.len(), if is_jpeg { "jpg" } else { "png" });
                let (name, _) = self.files.entry(image.digest()).or_insert((name, image));
                let clamp = if texture.sampler.wrap == [Wrap::Clamp; 2] { " -clamp on" } else { "" };
                writeln!(self.out, "{keyword}{clamp} {name}")?;
            }
        }
        let others = [
            (own.transmission > 0.0, "refraction"),
            (own.unlit, "unlit surface"),
            (own.sheen_color != Vec3::ZERO, "sheen"),
            (own.anisotropy != 0.0, "anisotropy"),
            (own.iridescence != 0.0, "iridescence"),
            (own.textures.values().any(|own| own.sampler.wrap.contains(&Wrap::Mirror)), "mirrored repeat"),
        ];
        lost.extend(others.into_iter().filter_map(|(is_lost, what)| is_lost.then_some(what)));
        if !lost.is_empty() {
            self.to.warn(format!(
                "material {name}: it was exported with no {}",
                Vec::from_iter(lost).join(", no ")
            ));
        }
        Ok(())
    }
}

fn tinted(image: &Handle<Image>, tint: Vec3) -> Handle<Image> {
    if tint == Vec3::ONE {
        return image.clone();
    }
    let is_srgb = image.kind() == longshot_scene::asset::TexelKind::Bytes;
    adjust_image(
        image.name.clone(),
        image,
        ("tinted", tint.to_array().map(f32::to_bits)),
        move |[r, g, b, alpha]| {
            let own = Vec3::new(r, g, b);
            let own = if is_srgb {
                (own.map(mesh::srgb_to_linear) * tint).map(mesh::linear_to_srgb)
            } else {
                own * tint
            };
            own.extend(alpha).to_array()
        },
    )
}

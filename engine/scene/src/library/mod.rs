//! The built-in materials. Each is an ordinary [`Surface`] whose pictures are a [`Pattern`].

mod pattern;
#[cfg(test)]
mod tests;

use glam::Vec3;

use crate::materials::{Mapping, Surface};
pub use pattern::{Detail, Pattern};

/// Each with its name, and with its kin beside it.
pub fn all() -> impl Iterator<Item = (&'static str, Surface)> {
    use Pattern::*;
    let tinted =
        |pattern: Pattern, color: [f32; 3]| Surface { base_color: color.into(), ..pattern.surface() };
    let metal = |pattern, color| Surface { metallic: 1.0, ..tinted(pattern, color) };
    let cloth = |pattern, color: [f32; 3]| Surface {
        sheen_color: Vec3::from(color).lerp(Vec3::ONE, 0.2) * 0.5,
        sheen_roughness: 0.6,
        specular: 0.3,
        ..tinted(pattern, color)
    };
    // Blades and crumbs shade one another's gloss.
    let dull = |pattern: Pattern| Surface { specular: 0.3, ..pattern.surface() };
    let glass = |roughness| Surface {
        roughness,
        transmission: 1.0,
        base_color: Vec3::new(0.96, 0.99, 0.98),
        ..Surface::default()
    };
    [
        ("Oak Floor", OakFloor.surface()),
        ("Walnut", Walnut.surface()),
        ("Pine", Pine.surface()),
        ("Weathered Wood", WeatheredWood.surface()),
        ("Plaster", tinted(Plaster, [0.82, 0.8, 0.75])),
        ("Stucco", tinted(Stucco, [0.78, 0.68, 0.52])),
        ("Concrete", Concrete.surface()),
        ("Asphalt", Asphalt.surface()),
        ("Brick", Brick.surface()),
        ("Painted Brick", tinted(PaintedBrick, [0.85, 0.84, 0.81])),
        ("White Tiles", tinted(SquareTiles, [0.86, 0.86, 0.84])),
        ("Metro Tiles", tinted(MetroTiles, [0.88, 0.87, 0.84])),
        ("Green Tiles", GreenTiles.surface()),
        ("Terracotta", Terracotta.surface()),
        ("Marble", Marble.surface()),
        ("Granite", Granite.surface()),
        ("Stone Wall", StoneWall.surface()),
        ("Cobbles", Cobbles.surface()),
        (
            "Brushed Steel",
            Surface { anisotropy: 0.6, anisotropy_rotation: 90.0, ..metal(BrushedMetal, [0.66, 0.66, 0.67]) },
        ),
        ("Chrome", Surface { roughness: 0.4, ..metal(PolishedMetal, [0.65, 0.68, 0.7]) }),
        ("Brass", metal(PolishedMetal, [0.91, 0.72, 0.36])),
        ("Hammered Copper", metal(HammeredMetal, [0.95, 0.6, 0.45])),
        ("Rusty Iron", metal(RustyIron, [1.0; 3])),
        ("Glass", glass(0.0)),
        ("Frosted Glass", glass(0.35)),
        ("Linen", cloth(Linen, [0.48, 0.42, 0.33])),
        ("Carpet", cloth(Carpet, [0.15, 0.17, 0.2])),
        ("Leather", tinted(Leather, [0.17, 0.075, 0.04])),
        ("Grass", dull(Grass)),
        ("Earth", dull(Earth)),
        ("Gravel", dull(Gravel)),
        ("Rock", Rock.surface()),
        ("Sand", dull(Sand)),
        ("Snow", Snow.surface()),
    ]
    .into_iter()
}

impl Pattern {
    /// A material that shows it at its true size, colour and gloss.
    pub fn surface(self) -> Surface {
        let tile = self.side().unwrap_or(1.0);
        Surface { pattern: self, tile, roughness: 1.0, mapping: Mapping::Metres, ..Surface::default() }
    }
}

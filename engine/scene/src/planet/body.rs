//! A planet as it stands, with its maps read and its ground bent to meet what lies on it.

use std::hash::{Hash, Hasher};
use std::sync::Arc;

use glam::{DAffine3, DMat3, DVec2, DVec3};
use longshot_globe::{Globe, HeightMap, Recipe, Shape, Site, TO_CHART};
use xxhash_rust::xxh3::Xxh3;

use super::Planet;
use crate::Surroundings;
use crate::asset::{Handle, HandleKey, Image};

/// A [`Planet`] that is ready to be drawn, hit and exported.
#[derive(Clone)]
pub struct Body {
    pub planet: Planet,
    pub globe: Globe,
    /// From the globe's axes to the entity's.
    pub turn: DMat3,
    pub color_map: Option<Handle<Image>>,
    /// With the heights of its samples 0 and 1.
    heights: Option<(Arc<HeightMap>, DVec2)>,
    /// The sum of the stamps of the plots that it was fitted to.
    plots: u64,
}

impl Body {
    pub(super) fn new(
        planet: Planet,
        color_map: Option<Handle<Image>>,
        heights: Option<(Arc<HeightMap>, DVec2)>,
    ) -> Self {
        let turn = DMat3::from_rotation_x((planet.latitude - 90.0).to_radians())
            * DMat3::from_rotation_y(-planet.longitude.to_radians())
            * TO_CHART;
        let recipe = Recipe {
            radius: planet.radius,
            seed: planet.seed,
            relief: planet.relief,
            sea: planet.sea,
            craters: planet.craters,
            home: turn.transpose() * DVec3::Y,
            clearing: planet.clearing,
            clearing_height: planet.clearing_height,
            map: heights.clone(),
        };
        let globe = Globe { shape: Shape::new(recipe), sites: Vec::new() };
        Self { planet, globe, turn, color_map, heights, plots: 0 }
    }

    /// From the globe's frame to the world, for an entity at `transform`.
    pub fn placement(&self, transform: &DAffine3) -> DAffine3 {
        *transform * DAffine3::from_mat3(self.turn)
    }

    /// Round the plots that lie on it, if they have changed.
    pub(super) fn fitted(&self, surroundings: &Surroundings<'_>) -> Option<Self> {
        let radius = self.planet.radius;
        let to_globe = self.placement(surroundings.transform).inverse();
        let mut plots = 0u64;
        surroundings.plots(|key, place, _| plots = plots.wrapping_add(stamp(key, &(to_globe * *place))));
        if (radius, plots) == (self.planet.radius, self.plots) {
            return None;
        }
        let mut body =
            Self::new(Planet { radius, ..self.planet.clone() }, self.color_map.clone(), self.heights.clone());
        surroundings.plots(|key, place, plot| {
            let place = to_globe * *place;
            body.globe.sites.extend(Site::new(&body.globe.shape, plot(), place, stamp(key, &place)));
        });
        Some(Self { plots, ..body })
    }
}

/// Its place is rounded, so that a plot which moves with its planet is seldom taken to have moved on it.
fn stamp(key: HandleKey, place: &DAffine3) -> u64 {
    let mut hash = Xxh3::new();
    let rounded = |numbers: DVec3, step: f64| (numbers / step).round().as_i64vec3();
    let DMat3 { x_axis, y_axis, z_axis } = place.matrix3;
    (key, rounded(place.translation, 1e-4), [x_axis, y_axis, z_axis].map(|axis| rounded(axis, 1e-9)))
        .hash(&mut hash);
    hash.finish()
}

//! Keeps the [`Look`] in step with the environment, and paints a sky only when its pixels would change.

use glam::{DVec3, Vec3};
use longshot_ecs::{AssetRef, Component, Entity, World};

use super::Stage;
use crate::air::{Air, Atmosphere, Clouds, TimeOfDay};
use crate::asset::Handle;
use crate::components::{AutomaticExposure, Backdrop, Environment, Fog, Grade, Rendering, SkyResolution};
use crate::frame::Look;
use crate::scene::Source;
use crate::sky::Sky;

#[derive(Clone, Default)]
pub(super) struct Scenery {
    look: Look,
    painted: Option<(Recipe, Handle<Sky>)>,
    wanted: Option<(AssetRef, SkyResolution)>,
}

/// All that a built-in sky's pixels depend on.
#[derive(Clone, Copy, PartialEq)]
enum Recipe {
    Daylight { toward_sun: Vec3, cloud_cover: f32 },
    White,
}

/// Of several entities with a `T`, the one with the least UUID, so that the choice survives saving.
pub(crate) fn holder_of<T: Component>(world: &World) -> Option<Entity> {
    world.query::<(Entity, &T)>().iter().map(|(entity, _)| entity).min_by_key(|&entity| world.id(entity))
}

fn only<T: Component>(source: &Source) -> T {
    holder_of::<T>(&source.world)
        .and_then(|entity| source.get::<T>(entity))
        .map(|v| v.clone())
        .unwrap_or_default()
}

impl Source {
    pub(crate) fn environment(&self) -> Environment {
        let mut environment: Environment = only(self);
        environment.exposure.automatic |= self.world.singleton::<AutomaticExposure>().is_some()
            && holder_of::<Environment>(&self.world).is_none();
        environment
    }
}

impl Stage {
    pub(crate) fn look(&self) -> &Look {
        &self.scenery.look
    }

    pub(crate) fn wanted_sky(&self) -> Option<&(AssetRef, SkyResolution)> {
        self.scenery.wanted.as_ref()
    }

    pub(crate) fn review_look(&mut self, source: &Source) {
        let mut environment = source.environment();
        let planet = self.planet(source);
        let time = holder_of::<TimeOfDay>(&source.world).and_then(|holder| source.get::<TimeOfDay>(holder));
        let heavens = time.map(|time| time.heavens());
        if let Some(heavens) = &heavens {
            environment.sun.point_to(heavens.sun.as_vec3());
            // Without a planet, nothing else would hide it at night.
            environment.sun.multiplier *= if planet.is_some() { 1.0 } else { environment.sun.part_risen() };
        }
        if planet.is_some() && environment.backdrop != Backdrop::Stars {
            environment.backdrop = Backdrop::Color;
        }
        let look_file = holder_of::<Grade>(&source.world).and_then(|holder| self.reading_of::<Grade>(holder));
        let color_table = look_file.and_then(|table| table.as_ref().ok().cloned());
        let scenery = &mut self.scenery;
        let lit = match scenery.sky_for(&environment, source) {
            Some(sky) => Look::new(&environment, sky),
            None => {
                let ground = environment.ground.enabled.then_some(environment.ground);
                Look { ground, exposure: environment.exposure, ..scenery.look.clone() }
            }
        };
        let (fog, rendering) = (only::<Fog>(source), only::<Rendering>(source));
        let air = planet.map(|(atmosphere, centre, clouds)| {
            let air = Air { clouds, ..Air::new(&atmosphere, centre, lit.sun, scenery.look.air.as_ref()) };
            heavens.iter().fold(air, Air::under)
        });
        let look = Look { air, fog, rendering, grade: only(source), color_table, ..lit };
        if look != scenery.look {
            scenery.look = look;
            self.outbox.note_look();
        }
    }

    /// Of the atmospheres that are shown, the one with the least UUID: with its centre and its clouds.
    fn planet(&self, source: &Source) -> Option<(Atmosphere, DVec3, Option<Clouds>)> {
        let mut holders = source.world.query::<(Entity, &Atmosphere)>();
        let shown =
            holders.iter().filter_map(|(entity, _)| Some((entity, self.shown_at(entity)?.translation)));
        let (entity, centre) = shown.min_by_key(|&(entity, _)| source.world.id(entity))?;
        let clouds = source.get::<Clouds>(entity).map(|clouds| *clouds).filter(|clouds| clouds.cover > 0.0);
        Some((*source.get::<Atmosphere>(entity)?, centre, clouds))
    }
}

impl Scenery {
    /// `None` while a file is not loaded.
    fn sky_for(&mut self, environment: &Environment, source: &Source) -> Option<Handle<Sky>> {
        self.wanted = None;
        let recipe = match environment.backdrop {
            Backdrop::Gradient => return Some(Look::default().sky),
            Backdrop::Clouds => Recipe::Daylight {
                toward_sun: environment.sun.toward(),
                cloud_cover: environment.cloud_cover.max(Sky::BLUE_UP_TO),
            },
            Backdrop::Stars | Backdrop::Color | Backdrop::None => Recipe::White,
            Backdrop::File => {
                let file =
                    (environment.file.clone().filter(|path| !path.is_empty())?, environment.resolution);
                let sky = source.assets.skies.get(&file).cloned();
                self.wanted = sky.is_none().then_some(file);
                return sky;
            }
        };
        self.painted.take_if(|(painted, _)| *painted != recipe);
        let paint = || match recipe {
            Recipe::Daylight { toward_sun, cloud_cover } => Sky::daylight(toward_sun, cloud_cover),
            Recipe::White => Sky::white(),
        };
        Some(self.painted.get_or_insert_with(|| (recipe, Handle::new(paint()))).1.clone())
    }
}

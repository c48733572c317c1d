//! An observer of a query, and an event of one's own: `cargo run --release -p longshot --example alarm`.
//!
//! Add Sensor to an entity, and give some point lights the pair `(Watches, that entity)`. They turn red when its heat
//! passes 60 °C, and white when it falls again or the sensor goes.

use longshot::prelude::*;

/// Warns the lights that watch it.
#[derive(Component, Clone, Default, PartialEq)]
struct Sensor {
    #[reflect(unit = "°C")]
    heat: f32,
}

/// An event is any type.
struct Alarm {
    is_on: bool,
}

fn alarm(app: &mut App) {
    let warned = Query::<&PointLight>::new().pair("Watches", "$sensor").terms("Sensor.heat($sensor) > 60");
    app.add_component::<Sensor>()
        .add_query_observer(warned.clone(), Event::Add, |_, light, commands| {
            commands.emit(light, Alarm { is_on: true })
        })
        .add_query_observer(warned, Event::Remove, |_, light, commands| {
            commands.emit(light, Alarm { is_on: false })
        })
        .add_event_observer(Query::<&PointLight>::new(), |_, light, alarm: &Alarm, commands| {
            let color = if alarm.is_on { Vec3::X } else { Vec3::ONE };
            commands.push(move |edit| edit.update::<PointLight>(light, |light| light.color = color));
        });
}

fn main() -> std::process::ExitCode {
    App::new().plugin(alarm).run()
}

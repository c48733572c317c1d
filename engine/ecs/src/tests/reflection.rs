use serde_json::json;

use super::*;

#[derive(Component, Debug, Clone, Default, PartialEq)]
#[reflect(validate = Track::is_ordered)]
struct Track {
    wrap: Wrap,
    keys: Vec<Key>,
    #[reflect(max = 0.1)]
    from: f32,
    to: f32,
    #[reflect(hidden)]
    file: AssetRef,
    #[reflect(skip)]
    cache: u32,
}

impl Track {
    fn is_ordered(&self) -> Result<(), String> {
        if self.from <= self.to { Ok(()) } else { Err("from must not be after to".into()) }
    }
}

#[derive(Reflect, Debug, Clone, Default, PartialEq)]
struct Key {
    #[reflect(above = 0.0)]
    fov: Option<f64>,
    look_at: Option<LookAt>,
    count: u8,
}

#[derive(Reflect, Debug, Clone, PartialEq)]
#[reflect(untagged)]
enum LookAt {
    Point(DVec3),
    Entity(EntityRef),
}

#[derive(Reflect, Debug, Clone, Default, PartialEq)]
enum Wrap {
    #[default]
    Once,
    PingPong,
    Repeat {
        #[reflect(min = 1)]
        times: u32,
    },
    Hold(f32),
}

fn tracked() -> (World, Entity) {
    let mut world = World::new();
    let track = Track { keys: vec![Key::default(); 2], cache: 7, ..Track::default() };
    let entity = world.edit().spawn("A", None, (track, Pose::default(), Light::default())).unwrap();
    (world, entity)
}

#[test]
fn one_declaration_gives_names_defaults_ranges_units_and_tooltips() {
    let Schema::Struct(light) = Light::schema() else { panic!("not a struct") };
    assert_eq!((light.name, light.doc), ("Light", "Something that shines."));
    let lumens = light.field("lumens").unwrap();
    assert_eq!((lumens.doc, lumens.unit, &lumens.default), ("How much light it gives.", "lm", &json!(800.0)));
    assert_eq!((lumens.range.min, lumens.range.max), (0.0, 1e6));
    assert!(light.field("color").is_some_and(|field| field.color && field.schema == Schema::Vector(3)));

    let Schema::Struct(track) = Track::schema() else { panic!("not a struct") };
    assert!(track.field("file").unwrap().hidden && track.field("cache").is_none());
    let Schema::Enum(wrap) = &track.fields[0].schema else { panic!("not an enum") };
    let defaults: Value = wrap.variants.iter().map(|variant| variant.default.clone()).collect();
    assert_eq!(defaults, json!(["once", "ping_pong", {"repeat": {"times": 0}}, {"hold": 0.0}]));
}

#[test]
fn properties_are_set_and_read_by_path() {
    let (mut world, entity) = tracked();
    let id = Uuid::new_v4().to_string();
    for (property, value) in [
        ("Track.wrap", json!("ping_pong")),
        ("Track.wrap", json!({"repeat": {"times": 3}})),
        ("Track.wrap.repeat.times", json!(4)),
        ("Track.keys[1].fov", json!(35.5)),
        ("Track.keys[0].look_at", json!([1.0, 2.0, 3.0])),
        ("Track.keys[1].look_at", json!(id)),
        ("Track.to", json!(0.3)),
        ("Track.from", json!(0.1)),
        ("Pose.position.y", json!(6378137.123456789)),
        ("Light.color[2]", json!(0.7)),
    ] {
        world.edit().set_property(entity, property, &value).unwrap();
        assert_eq!(world.property(entity, property).unwrap(), value, "{property}");
    }
    let track = world.get::<Track>(entity).unwrap();
    assert_eq!(track.keys[0].look_at, Some(LookAt::Point(DVec3::new(1.0, 2.0, 3.0))));
    assert_eq!((track.cache, &track.wrap), (7, &Wrap::Repeat { times: 4 }));
}

#[test]
fn a_refused_value_names_its_field_and_changes_nothing() {
    let (mut world, entity) = tracked();
    let revision = world.revision();
    for (property, value, message) in [
        ("Light.lumens", json!(-1), "Light.lumens: must be from 0 to 1000000, not -1"),
        ("Light.lumens", json!("bright"), "Light.lumens: expected a number, found \"bright\""),
        ("Light.color", json!([1, 1]), "Light.color: expected a list of 3, found a list of 2"),
        ("Light.color", json!([1, 1e300, 1]), "Light.color[1]: must be a finite number"),
        ("Light.lumen", json!(1), "Light.lumen: no such property"),
        ("Pose.rotation", json!([0, 0, 0, 0]), "Pose.rotation: must be a finite quaternion other than zero"),
        ("Track.keys[1].fov", json!(0), "Track.keys[1].fov: must be above 0, not 0"),
        ("Track.keys[2].fov", json!(1), "Track.keys[2].fov: no such property"),
        (
            "Track.keys[0].count",
            json!(256),
            "Track.keys[0].count: expected a whole number from 0 to 255, found 256",
        ),
        (
            "Track.wrap",
            json!("twice"),
            "Track.wrap: expected one of once, ping_pong, repeat, hold, found \"twice\"",
        ),
        ("Track.from", json!(0.05), "Track: from must not be after to"),
        ("Track.keys[", json!(1), "'Track.keys[' is not of the form Component.field[index]"),
        ("Trick.keys", json!([]), "there is no component named 'Trick'"),
    ] {
        assert_eq!(world.edit().set_property(entity, property, &value).unwrap_err().to_string(), message);
    }
    assert!(world.edit().set(entity, lit(f32::NAN)).is_err());
    assert!(world.edit().spawn("B", None, (Pose { position: DVec3::NAN, ..Pose::default() },)).is_err());
    assert_eq!((world.revision(), world.len()), (revision, 1));
}

#[test]
fn rotations_are_normalised_once() {
    let rotation = DQuat::from_value(&json!([0, 2, 0, 2])).unwrap();
    assert!(rotation.is_normalized());
    assert_eq!(DQuat::from_value(&rotation.to_value()).unwrap(), rotation);
}

#[test]
fn every_f32_survives_its_shortest_decimal() {
    let mut random = fastrand::Rng::with_seed(1);
    for number in (0..20_000).map(|_| f32::from_bits(random.u32(..))).filter(|number| number.is_finite()) {
        assert_eq!(f32::from_value(&number.to_value()).unwrap().to_bits(), number.to_bits());
    }
}

#[test]
fn two_types_cannot_share_a_name() {
    #[derive(Component, Clone, Default, PartialEq)]
    #[reflect(name = "Light")]
    struct Impostor;
    let (mut world, entity) = tracked();
    assert_eq!(world.edit().set(entity, Impostor), Err(Error::NameClash("Light")));
}

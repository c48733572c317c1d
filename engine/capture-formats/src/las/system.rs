//! As much of a coordinate system as it takes to get metres: its units, from GeoTIFF keys or well-known text.

use glam::DVec3;

/// The numbers of the records that hold them.
pub(super) const GEO_KEYS: u16 = 34735;
pub(super) const WKT: u16 = 2112;

const MODEL_TYPE: u16 = 1024;
const GEOGRAPHIC: u16 = 2;
const PROJECTED_SYSTEM: u16 = 3072;
const LINEAR_UNIT: u16 = 3076;
const VERTICAL_UNIT: u16 = 4099;
const USER_DEFINED: u16 = 32767;

pub(super) struct System {
    /// From the EPSG's list.
    pub code: Option<u32>,
    pub has_unit: bool,
    metres: DVec3,
    /// For a file in degrees: the zone of UTM that it is projected to, and whether that is the southern one.
    zone: Option<(u32, bool)>,
}

impl System {
    /// `middle` is of the points, as the file has them.
    pub(super) fn new(keys: Option<&[u8]>, text: Option<&[u8]>, middle: DVec3) -> Self {
        let key = |id: u16| {
            let entries = keys?.as_chunks::<8>().0.iter().skip(1);
            let mut entries =
                entries.map(|entry| [0, 2, 6].map(|at| u16::from_le_bytes([entry[at], entry[at + 1]])));
            entries.find(|entry| entry[..2] == [id, 0]).map(|entry| entry[2])
        };
        let unit = |id| match key(id)? {
            9001 => Some(1.0),
            9002 => Some(0.3048),
            9003 => Some(1200.0 / 3937.0),
            _ => None,
        };
        let text = String::from_utf8_lossy(text.unwrap_or_default()).to_uppercase();
        let [projected, geographic, vertical] =
            [["PROJCS[", "PROJCRS["], ["GEOGCS[", "GEOGCRS["], ["VERT_CS[", "VERTCRS["]]
                .map(|names| names.iter().find_map(|name| text.find(name)));
        let vertical = vertical.or_else(|| text.find("VERTCS["));
        let (level, upright) = text.split_at(vertical.unwrap_or(text.len()));
        let across = projected.and_then(|_| last_unit(level)).or(unit(LINEAR_UNIT));
        let up = last_unit(upright).or(unit(VERTICAL_UNIT)).or(across).unwrap_or(1.0);

        let says_degrees =
            projected.is_none() && (geographic.is_some() || key(MODEL_TYPE) == Some(GEOGRAPHIC));
        // Many files in metres name only the datum that their projection rests on.
        let zone = (says_degrees && middle.x.abs() <= 180.0 && middle.y.abs() <= 90.0)
            .then(|| ((((middle.x + 180.0) / 6.0) as u32).min(59) + 1, middle.y < 0.0));
        let stated = key(PROJECTED_SYSTEM).filter(|code| (1..USER_DEFINED).contains(code)).map(u32::from);
        let flat = across.filter(|_| zone.is_none()).unwrap_or(1.0);
        Self {
            code: zone.map(|(zone, is_south)| if is_south { 32700 + zone } else { 32600 + zone }).or(stated),
            has_unit: across.is_some() || zone.is_some(),
            metres: if across.is_some() || zone.is_some() { DVec3::new(flat, flat, up) } else { DVec3::ONE },
            zone,
        }
    }

    pub(super) fn warning(&self) -> Option<String> {
        let (zone, is_south) = self.zone?;
        Some(format!("its degrees were projected to UTM zone {zone}{}", if is_south { 'S' } else { 'N' }))
    }

    pub(super) fn in_metres(&self, position: DVec3) -> DVec3 {
        let position = position * self.metres;
        self.zone.map_or(position, |zone| utm(position, zone))
    }
}

/// The metres of the last `UNIT["name", metres]`. In a projection, those of its angles come before.
fn last_unit(text: &str) -> Option<f64> {
    let after_name = text[text.rfind("UNIT[")?..].splitn(3, '"').nth(2)?;
    after_name.split([',', ']']).nth(1)?.trim().parse().ok().filter(|metres| (1e-4..=1e4).contains(metres))
}

/// Krüger's series on WGS 84, which is good to a millimetre within a zone.
fn utm(DVec3 { x: longitude, y: latitude, z }: DVec3, (zone, is_south): (u32, bool)) -> DVec3 {
    const N: f64 = 1.0 / (2.0 * 298.257_223_563 - 1.0);
    const RADIUS: f64 = 0.9996 * 6_378_137.0 / (1.0 + N) * (1.0 + N * N / 4.0);
    const SERIES: [f64; 3] = [
        N / 2.0 - N * N * 2.0 / 3.0 + N * N * N * 5.0 / 16.0,
        N * N * 13.0 / 48.0 - N * N * N * 3.0 / 5.0,
        N * N * N * 61.0 / 240.0,
    ];
    let (sine, eccentricity) = (latitude.to_radians().sin(), 2.0 * N.sqrt() / (1.0 + N));
    let conformal = (sine.atanh() - eccentricity * (eccentricity * sine).atanh()).sinh();
    let (across, along) = (longitude - (f64::from(zone) * 6.0 - 183.0)).to_radians().sin_cos();
    let (north, east) = (conformal.atan2(along), (across / conformal.hypot(1.0)).atanh());
    let term = |(factor, times): (f64, f64)| {
        let ((sine, cosine), east) = ((times * north).sin_cos(), times * east);
        DVec3::new(cosine * east.sinh(), sine * east.cosh(), 0.0) * factor
    };
    let on_sphere =
        DVec3::new(east, north, 0.0) + SERIES.into_iter().zip([2.0, 4.0, 6.0]).map(term).sum::<DVec3>();
    on_sphere * RADIUS + DVec3::new(500_000.0, if is_south { 1e7 } else { 0.0 }, z)
}

#[cfg(test)]
mod tests {
    use super::*;

    const DEGREES: &str = r#"GEOGCS["WGS 84",UNIT["degree",0.0174532925199433]]"#;

    #[test]
    fn level_and_upright_units_are_told_apart() {
        let text = format!(
            r#"COMPD_CS["a",PROJCS["b (ft)",{DEGREES},UNIT["foot, survey", 0.3048,AUTHORITY["EPSG","9002"]]],
            VERT_CS["c",UNIT["metre",1]]]"#
        );
        assert_eq!(
            System::new(None, Some(text.as_bytes()), DVec3::ZERO).metres,
            DVec3::new(0.3048, 0.3048, 1.0)
        );
        let keys =
            [1_u16, 1, 0, 2, PROJECTED_SYSTEM, 0, 1, 2994, LINEAR_UNIT, 0, 1, 9002].map(u16::to_le_bytes);
        let system = System::new(Some(keys.as_flattened()), None, DVec3::ZERO);
        assert_eq!((system.metres, system.code), (DVec3::splat(0.3048), Some(2994)));
    }

    #[test]
    fn degrees_become_metres_unless_they_cannot_be_degrees() {
        let at = DVec3::new(9.0, 45.0, 7.0);
        // On the zone's meridian, the northing is 0.9996 of the arc from the equator: 4,984,944.378 m.
        let found = System::new(None, Some(DEGREES.as_bytes()), at).in_metres(at);
        assert!(found.distance(DVec3::new(500_000.0, 4_984_944.378 * 0.9996, 7.0)) < 0.005, "{found}");
        assert_eq!(System::new(None, Some(DEGREES.as_bytes()), at * 1e4).in_metres(at), at);
    }
}

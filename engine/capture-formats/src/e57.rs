//! ASTM E57. The scans of a file become one cloud, each at its pose.

use e57::{CartesianCoordinate, E57Reader, PointCloud, RecordDataType};
use glam::DVec3;
use longshot_captures::points::{MOST_POINTS, Scanned, Sink};
use longshot_files::{Cause, Parsed, contain, ensure};

use crate::{About, BATCH, Input, length_of, stood_up};

fn fault(error: e57::Error) -> Cause {
    let cause = std::error::Error::source(&error).map(|cause| format!(": {cause}")).unwrap_or_default();
    Cause::Invalid(format!("{error}{cause}"))
}

fn open(input: &mut dyn Input) -> Parsed<(E57Reader<&mut dyn Input>, Vec<PointCloud>, u64)> {
    let length = length_of(input)?;
    input.rewind()?;
    let start = input.fill_buf()?;
    ensure!(start.starts_with(b"ASTM-E57"), "this is not an E57 file");
    let stated = start.get(16..).and_then(|rest| rest.first_chunk().copied()).map(u64::from_le_bytes);
    ensure!(stated.is_some_and(|stated| stated <= length), "the file is truncated");
    let reader = contain(|| E57Reader::new(input).map_err(fault))?;
    let mut scans = reader.pointclouds();
    scans.retain(|scan| scan.records > 0);
    for scan in &scans {
        // The reader would never stop giving points that take no bits.
        let varies = |record: &e57::Record| match record.data_type {
            RecordDataType::Integer { min, max } | RecordDataType::ScaledInteger { min, max, .. } => {
                min < max
            }
            _ => true,
        };
        ensure!(scan.prototype.iter().any(varies), "the points of one of its scans hold nothing");
    }
    let count = scans.iter().fold(0_u64, |sum, scan| sum.saturating_add(scan.records));
    if count > MOST_POINTS.min(length.saturating_mul(8)) {
        return Err(Cause::TooLarge(format!(
            "{count} points are more than the file can hold, or than are read"
        )));
    }
    Ok((reader, scans, count))
}

pub fn about(input: &mut dyn Input) -> Parsed<About> {
    Ok(About { count: open(input)?.2, has_unit: true, ..About::default() })
}

pub fn scan(input: &mut dyn Input, sink: &mut Sink<'_>) -> Parsed<()> {
    let (mut reader, scans, _) = open(input)?;
    // Among scans in colour, one without is shown by its intensity.
    let has_colors = scans.iter().any(PointCloud::has_color);
    let mut batch = Vec::with_capacity(BATCH);
    for scan in &scans {
        let mut points = contain(|| reader.pointcloud_simple(scan).map_err(fault))?;
        points.intensity_to_color(has_colors);
        let mut fill = |batch: &mut Vec<Scanned>| {
            let mut read = 0;
            for point in points.by_ref().take(BATCH) {
                let point = point.map_err(fault)?;
                read += 1;
                // A ray that met nothing has no place.
                let CartesianCoordinate::Valid { x, y, z } = point.cartesian else { continue };
                let color = point.color.map_or([0.0; 3], |color| [color.red, color.green, color.blue]);
                batch.push(Scanned {
                    position: stood_up(DVec3::new(x, y, z)),
                    color: color.map(|channel| (channel * 65535.0 + 0.5) as u16),
                    class: 0,
                    intensity: point.intensity.unwrap_or_default(),
                });
            }
            Ok(read)
        };
        while contain(|| fill(&mut batch))? > 0 {
            sink(&batch)?;
            batch.clear();
        }
    }
    Ok(())
}

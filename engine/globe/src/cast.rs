//! Rays against the ground at full detail.

use glam::DVec3;

use crate::Globe;

/// A step is this part of the height above the ground, which no slope under 63° outruns.
const STRIDE: f64 = 0.5;
/// But it is at least this part of the way gone, or a ray that skims the ground would never end.
const LEAST_STRIDE: f64 = 0.01;

impl Globe {
    /// How many of `direction` from `origin` the ground or the sea is first met from above, and the normal there.
    /// Within a site there is none.
    pub fn cast_ray(&self, origin: DVec3, direction: DVec3) -> Option<(f64, DVec3)> {
        let (way, length) = (direction.try_normalize()?, direction.length());
        let (outer, nearest) = (self.shell()[1], -origin.dot(way));
        let miss = (origin + way * nearest).length();
        let half = Some((outer - miss) * (outer + miss)).filter(|square| *square > 0.0)?.sqrt();
        let (start, end) = ((nearest - half).max(0.0), nearest + half);
        let (first, cell) = (origin + way * start, self.shape.finest_cell());
        let above = |along: f64| {
            let (up, radius) = (first + way * along).normalize_and_length();
            let is_in_site = self.sites.iter().any(|site| site.distance(up) < 0.0);
            // So that whatever lies flush on the ground is met first.
            (radius - self.smooth_point(up, 0.0).length() + outer * 1e-14, is_in_site)
        };
        let (mut along, mut before) = (0.0, above(0.0));
        while start + along < end {
            let next = along + (STRIDE * before.0.abs()).max(LEAST_STRIDE * along).max(cell * 1e-3);
            let now = above(next);
            if before.0 >= 0.0 && now.0 < 0.0 {
                let mut span = [along, next];
                for _ in 0..52 {
                    let middle = span[0].midpoint(span[1]);
                    span[usize::from(above(middle).0 < 0.0)] = middle;
                }
                if !above(span[1]).1 {
                    let normal = self.normal((first + way * span[1]).normalize(), cell * 0.1);
                    return Some(((start + span[1]) / length, normal));
                }
            }
            (along, before) = (next, now);
        }
        None
    }
}

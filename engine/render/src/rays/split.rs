//! Halves a list of boxes by the surface area heuristic, in binary64, so that it serves at any scale.

use longshot_scene::Bounds;

const BINS: usize = 12;

/// About how often a box is met. Rows of points have no area, so length counts a little too.
pub(super) fn exposure(bounds: &Bounds) -> f64 {
    let size = bounds.size();
    size.x * size.y + size.y * size.z + size.z * size.x + 0.1 * size.length_squared()
}

/// Reorders two or more items, and returns the halves. `measure` gives an item's box and what meeting it costs.
pub(super) fn split<T>(items: &mut [T], measure: impl Fn(&T) -> (Bounds, f64)) -> (&mut [T], &mut [T]) {
    let centres = Bounds::of_points(items.iter().map(|item| measure(item).0.centre()));
    let axis = centres.size().max_position();
    let scale = BINS as f64 / centres.size()[axis];
    if items.len() == 2 || !scale.is_finite() {
        return items.split_at_mut(items.len() / 2);
    }
    let bin =
        |bounds: &Bounds| (((bounds.centre()[axis] - centres.min[axis]) * scale) as usize).min(BINS - 1);
    let join = |a: (Bounds, f64), b: (Bounds, f64)| (a.0.union(b.0), a.1 + b.1);
    let mut bins = [(Bounds::EMPTY, 0.0); BINS];
    for own in items.iter().map(&measure) {
        bins[bin(&own.0)] = join(bins[bin(&own.0)], own);
    }

    let mut costs = [0.0; BINS];
    let (mut below, mut above) = (bins[0], bins[BINS - 1]);
    for cut in 1..BINS {
        costs[cut] += exposure(&below.0) * below.1;
        costs[BINS - cut] += exposure(&above.0) * above.1;
        (below, above) = (join(below, bins[cut]), join(above, bins[BINS - 1 - cut]));
    }
    // The first bin and the last each hold an item, so no cut leaves a half empty.
    let cut = (1..BINS).min_by(|&a, &b| costs[a].total_cmp(&costs[b])).unwrap_or(1);
    let mut middle = 0;
    for index in 0..items.len() {
        if bin(&measure(&items[index]).0) < cut {
            items.swap(index, middle);
            middle += 1;
        }
    }
    items.split_at_mut(middle)
}

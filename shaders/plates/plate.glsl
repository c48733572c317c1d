// What plates leave for the frame; `plate.rs` describes the images.

// Half floats do not quite reach 1.
float coverage(vec4 color) { return min(color.a * 1.002, 1.0); }

// From a little coverage on, a pixel is wholly the plates', with what shows through them.
float claim(vec4 color) { return min(color.a * 32.0, 1.0); }

float mean_depth(vec2 sums) { return sums.x / max(sums.y, 1e-20); }

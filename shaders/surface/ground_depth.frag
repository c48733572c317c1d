#version 450
// The ground's depth alone.
#include "ground.glsl"

void main() {
    meet_ground();
}

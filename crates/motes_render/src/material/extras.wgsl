// The texels that only some materials have. `extras.rs` writes them.
#define_import_path motes::extras

// Each of these four has a texture's tiling, and then its scroll.
const BASE_MOTION = 0u;
const MASK_MOTION = 1u;
const EROSION_MOTION = 2u;
const DISTORTION_MOTION = 3u;
// For each of the last three, 1 if each particle has a part of its own. Then the sign of a normal map's green.
const SHUFFLES = 4u;
// The erosion's softness and the width of its glow, the distortion's strength, and the refraction.
const AMOUNTS = 5u;
const EDGE_LIGHT = 6u;
// Those of a `StandardMaterial`. The z of `UV_SHIFT` is where an atlas's frames start.
const BASE_COLOR = 7u;
const EMISSIVE = 8u;
const UV_MATRIX = 9u;
const UV_SHIFT = 10u;
// The three rows of a mesh's pose in its model.
const PLACE = 11u;
// Four texels each, for a custom shader.
const VALUES = 14u;
const COLORS = 18u;
// The spans of a curve.
const EROSION_AMOUNT = 22u;

// The views that an impostor holds, as src/model/impostor.rs draws them: a ring of bearings at each elevation.
const uint IMPOSTOR_BEARINGS = 8; // shared
const uint IMPOSTOR_ELEVATIONS = 3; // shared
const float IMPOSTOR_ELEVATION_STEP = 0.65; // shared
const uint IMPOSTOR_TEXELS = 128; // shared

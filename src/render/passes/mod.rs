//! The passes of a frame, one to a file.

pub(super) mod bloom;
pub(super) mod comparison;
pub(super) mod fog;
pub(super) mod forward;
pub(super) mod gbuffer;
pub(super) mod lighting;
pub(super) mod lights;
pub(super) mod overlay;
pub(super) mod probe;
pub(super) mod sky_occlusion;
pub(super) mod surfaces;
pub(super) mod tone_map;

#[cfg(test)]
pub(super) fn programs() -> Vec<&'static crate::gpu::program::Program> {
    let others = [
        &lighting::IN_CLEAR_AIR,
        &lighting::IN_FOG,
        &sky_occlusion::PROGRAM,
        &sky_occlusion::FILTER,
        &forward::IN_CLEAR_AIR,
        &forward::IN_FOG,
        &bloom::PROGRAM,
        &tone_map::PROGRAM,
        &overlay::INSET,
        &overlay::FROXELS,
        &overlay::FOG_STAGE,
    ];
    [&surfaces::GROUND, &surfaces::MESH, &surfaces::TERRAIN].into_iter().flatten().chain(others).collect()
}

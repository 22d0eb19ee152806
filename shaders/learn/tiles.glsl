// The floor is a lattice of square cells. The index map holds those round the eye, each at its own coordinates modulo
// the map's side, so a cell keeps its texel as the eye moves.

const float CELL_METRES = 2.0;
const int MAP_SIDE = 256;

ivec2 texel_of(ivec2 cell) {
    return cell & (MAP_SIDE - 1);
}

//! Rewrites SPIR-V so that every float quotient is one or two ULP low. Vulkan allows 2.5, and GPUs use that freedom.

const HEADER_WORDS: usize = 5;
/// In the header: the number that all IDs are below.
const BOUND: usize = 3;

const OP_TYPE_FLOAT: u32 = 22;
const OP_CONSTANT: u32 = 43;
const OP_F_MUL: u32 = 133;
const OP_F_DIV: u32 = 136;
const OP_F_MOD: u32 = 141;
const OP_VECTOR_TIMES_SCALAR: u32 = 142;

pub fn made_low(spirv: &[u32]) -> Vec<u32> {
    let (mut changed, mut rest) = (spirv[..HEADER_WORDS].to_vec(), &spirv[HEADER_WORDS..]);
    let (factor, mut float) = (spirv[BOUND], 0);
    let mut next_id = factor + 1;
    while let Some(first) = rest.first() {
        let (instruction, after) = rest.split_at((first >> 16) as usize);
        match (first & 0xffff, instruction) {
            (OP_TYPE_FLOAT, &[_, id, 32]) => {
                float = id;
                changed.extend(instruction);
                changed.extend([4 << 16 | OP_CONSTANT, float, factor, (1.0 - f32::EPSILON).to_bits()]);
            }
            // Both work from a quotient, which a smaller dividend lowers.
            (OP_F_DIV | OP_F_MOD, &[opcode, kind, result, dividend, divisor]) => {
                let multiply = if kind == float { OP_F_MUL } else { OP_VECTOR_TIMES_SCALAR };
                changed.extend([5 << 16 | multiply, kind, next_id, dividend, factor]);
                changed.extend([opcode, kind, result, next_id, divisor]);
                next_id += 1;
            }
            _ => changed.extend(instruction),
        }
        rest = after;
    }
    changed[BOUND] = next_id;
    changed
}

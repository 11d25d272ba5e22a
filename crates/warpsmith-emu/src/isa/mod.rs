//! The instruction set, one family to a file. Each file decodes its instructions and says what they
//! do.

#[macro_use]
mod lanes;

mod atomic;
mod barrier;
mod bits;
mod builtins;
mod bulk;
mod cluster;
mod compare;
mod control;
mod convert;
mod exchange;
mod expansions;
mod finite;
mod float;
mod half;
mod integer;
mod lane_types;
mod load_store;
mod logic;
mod mbarrier;
mod moves;
mod printf;
mod rounding;
mod rows;
mod special;
mod tensor_cores;
mod texture;
mod video;
mod waits;

pub(crate) use barrier::{Arrival, BARRIERS, Barrier, CLUSTER_BARRIER};
pub(crate) use builtins::{builtin, define_builtin};
pub(crate) use exchange::{Exchange, Meeting};
pub(crate) use expansions::{ALLOCA_PROLOGUE, Expansion, SCRATCH, expansion};
pub(crate) use finite::decode_checked;
pub(crate) use mbarrier::OF_MBARRIER;
pub(crate) use special::Special;

use crate::decode::{Decoded, Decoder};
use warpsmith_ptx::Type::{self, *};

const INTEGERS: &[Type] = &[U16, U32, U64, S16, S32, S64];
const BITS: &[Type] = &[B16, B32, B64];
const HALVES: &[Type] = &[F16, F16x2, Bf16, Bf16x2];
/// The types of `selp` and `slct`.
const SCALARS: &[Type] = &[B16, B32, B64, U16, U32, U64, S16, S32, S64, F32, F64];

/// Decodes the current instruction. Those in [`expansions`] have been replaced by now.
fn decode(d: &mut Decoder) -> Decoded {
    let opcode = d.opcode;
    match opcode {
        "add" | "sub" | "mul" | "mad" | "fma" | "div" | "abs" | "neg" | "min" | "max" | "rcp"
        | "sqrt" | "rsqrt" | "sin" | "cos" | "lg2" | "ex2" | "tanh" => match d.peek_type() {
            Some(F32 | F64) => float::arithmetic(d),
            Some(ty) if HALVES.contains(&ty) => half::arithmetic(d),
            _ => integer::arithmetic(d),
        },
        "rem" | "sad" | "addc" | "subc" | "madc" => integer::arithmetic(d),
        "mul24" | "mad24" => integer::multiply_24(d),
        "dp4a" | "dp2a" => integer::dot_product(d),
        "vadd" | "vsub" | "vabsdiff" | "vmin" | "vmax" | "vshl" | "vshr" | "vset" => {
            video::scalar(d)
        }
        "vadd2" | "vsub2" | "vavrg2" | "vabsdiff2" | "vmin2" | "vmax2" | "vset2" | "vadd4"
        | "vsub4" | "vavrg4" | "vabsdiff4" | "vmin4" | "vmax4" | "vset4" => video::packed(d),
        "testp" => float::test(d),
        "copysign" => float::copy_sign(d),
        "and" | "or" | "xor" | "not" | "cnot" => logic::bitwise(d),
        "lop3" => logic::lookup(d),
        "shl" | "shr" => logic::shift(d),
        "shf" => logic::funnel_shift(d),
        "popc" | "clz" | "brev" => bits::count_or_reverse(d),
        "bfind" => bits::find_top(d),
        "fns" => bits::find_nth(d),
        "bfe" => bits::extract(d),
        "bfi" => bits::insert(d),
        "szext" => bits::extend_field(d),
        "bmsk" => bits::mask(d),
        "prmt" => bits::permute(d),
        "setp" => compare::set_predicate(d),
        "set" => compare::set(d),
        "selp" => compare::select(d),
        "slct" => compare::select_by_sign(d),
        "cvt" => convert::convert(d),
        "mov" => moves::mov(d),
        "cvta" => moves::convert_address(d),
        "isspacep" => moves::is_space(d),
        "ld" | "ldu" => load_store::load(d),
        "st" => load_store::store(d),
        "prefetch" | "prefetchu" => load_store::prefetch(d),
        "atom" | "red" => atomic::atomic(d),
        "fence" if d.flag("proxy") => waits::proxy_fence(d),
        "fence" | "membar" => atomic::fence(d),
        "bar" | "barrier" if d.flag("warp") => exchange::synchronize(d),
        "barrier" if d.flag("cluster") => barrier::of_cluster(d),
        "bar" | "barrier" => barrier::barrier(d),
        "shfl" => exchange::shuffle(d),
        "vote" => exchange::vote(d),
        "match" => exchange::match_values(d),
        "redux" => exchange::reduce(d),
        "activemask" => exchange::active_mask(d),
        "bra" => control::branch(d),
        "brx" => control::indexed_branch(d),
        "call" => control::call(d),
        "ret" | "exit" | "trap" | "brkpt" => control::end(d),
        "nanosleep" => control::sleep(d),
        "tex" => texture::fetch(d),
        "tld4" => texture::gather(d),
        "suld" | "sust" => texture::surface(d),
        "mma" => tensor_cores::mma(d),
        "ldmatrix" => tensor_cores::load(d),
        "stmatrix" => tensor_cores::store(d),
        "wgmma" => tensor_cores::wgmma(d),
        "setmaxnreg" => tensor_cores::set_registers(d),
        "cp" if d.flag("async") => match d.flag("bulk") {
            true => bulk::copy(d),
            false => waits::of_copies(d),
        },
        "mapa" => cluster::map_address(d),
        "getctarank" => cluster::rank_of_address(d),
        "$copied" => waits::copied(d),
        "$attach" => waits::attach(d),
        "$tested" => waits::tested(d),
        "$address" => expansions::address(d),
        "$fail" => expansions::fail(d),
        _ => Err("the emulator does not know this instruction".into()),
    }
}

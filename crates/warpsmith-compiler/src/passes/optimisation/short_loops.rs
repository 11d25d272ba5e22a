//! Without this, what goes through `array.map(…)` or a loop over a small table is lost to the passes that
//! remove checks: they see a number that is loaded from the stack, where LLVM later finds an argument or a
//! constant. So loops with a few known trips are unrolled first.

use warpsmith_abi::operations::Op;

use super::latches;
use crate::Error;
use crate::analysis::loops::Loops;
use crate::llvm::{Hint, Module};

const UNROLL: &str = "function(loop-unroll<O3;no-partial;no-runtime;no-peeling;no-upperbound;\
    full-unroll-max=16>,sroa,early-cse,instcombine<no-verify-fixpoint>,simplifycfg,\
    sroa,instsimplify)";
/// One loop's length may be known only once another is gone.
const ROUNDS: usize = 3;
/// The most loops that a function may have. LLVM takes time as the square of their number here, and a
/// kernel with more is too large for a fitted entry.
const MOST_LOOPS: usize = 128;

pub(crate) fn run(module: &Module) -> Result<(), Error> {
    let mut count = usize::MAX;
    for _ in 0..ROUNDS {
        let all: Vec<_> = module.definitions().into_iter().map(|it| (it, Loops::new(it))).collect();
        let left = all.iter().map(|it| it.1.all.len()).sum();
        if left == 0
            || all.iter().any(|it| it.1.all.len() > MOST_LOOPS)
            || left >= std::mem::replace(&mut count, left)
        {
            break;
        }
        // A later pass gives these loops the hints that their source asks for.
        for marker in module.calls_of(Op::Unroll) {
            let loops = all.iter().filter(|it| it.0 == marker.function());
            for latch in
                loops.filter_map(|it| it.1.innermost(marker.block())).flat_map(|it| &it.latches)
            {
                module.context.set_loop_hints(latch.terminator(), &[Hint::Never]);
            }
        }
        module.run(UNROLL)?;
    }
    latches::merge(module);
    Ok(())
}

//! Without this, a crate that asks what the CPU can do, as `sha2`, `half` and `rand` do, would reach `cpuid`
//! and a static that changes. Every such question gets the answer no, so the optimiser keeps only the
//! portable code.

use crate::llvm::{Linkage, Module, Value};
use crate::rustc::host::{detects_features, is_feature_cache};
use crate::rustc::path_with;

/// Room for `std`'s cache, which has three words.
const CACHE_BYTES: u64 = 64;

pub(crate) fn run(module: &Module) {
    let context = module.context;
    let caches = module.variables().into_iter();
    for cache in Vec::from_iter(
        caches.filter(|&it| is_feature_cache(it) || is_answer_of_cpufeatures(module, it)),
    ) {
        let zeros = module.add_variable("no_features", context.bytes(CACHE_BYTES), 0);
        zeros.set_initializer(context.bytes(CACHE_BYTES).zero());
        zeros.set_alignment(8);
        zeros.set_linkage(Linkage::Private);
        zeros.make_read_only();
        cache.replace(zeros);
    }
    let detectors = module.functions().into_iter().filter(|&it| detects_features(it));
    let questions = module.instructions().into_iter().filter(|&it| is_cpuid(it));
    for call in Vec::from_iter(detectors.flat_map(Value::call_sites).chain(questions)) {
        call.replace(call.ty().zero());
    }
}

/// The `cpufeatures` crate keeps each answer in one byte called `STORAGE`, where zero means no. Its function
/// `init_get::init_inner` asks the CPU, unless the host's optimiser has inlined that.
fn is_answer_of_cpufeatures(module: &Module, variable: Value) -> bool {
    let path = path_with(variable, "STORAGE").unwrap_or_default();
    // That optimiser may also have made a variable of its one field.
    let Some(owner) = path.trim_end_matches(".0").strip_suffix("::STORAGE") else { return false };
    let writer = format!("{owner}::init_get::init_inner");
    let is_writer = |it: Value| path_with(it, "init_inner").is_some_and(|it| it == writer);
    let asks = |user: Value| {
        user.is_instruction() && user.function().instructions().into_iter().any(is_cpuid)
    };
    module.context.size_of(variable.content_type()) == 1
        && (module.functions().into_iter().any(is_writer) || variable.users().into_iter().any(asks))
}

fn is_cpuid(call: Value) -> bool {
    call.assembly().is_some_and(|text| text.lines().any(|line| line.trim() == "cpuid"))
}

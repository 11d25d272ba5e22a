//! Every pass, in its order, with the reason for its place.
//!
//! ```text
//! a host's crate     PREPARE, then its dependencies are linked, RETARGET, HOST
//!                      |
//! the whole crate    ENTRIES, then the sysroot is linked, LIBRARIES, and again, PRUNE
//!                      |
//! each unit          ANALYSE, LOWER
//!                      |
//! each copy of it    SPECIALISE, then for each kind of entry
//!                      general:          GENERAL, LOOPS,             OPTIMISE,               FINISH
//!                      fitted, cautious: COVER,   LOOPS, FIT,        OPTIMISE,        REFIT, FINISH
//!                      wide:             COVER,   LOOPS, FIT, MERGE, OPTIMISE, WIDEN, REFIT, FINISH
//!                      |
//! the copies, merged CHECK, EMIT, then LLVM writes its text, PTX
//! ```

use super::checks::{initialisers, limits, quads, target, traps, undefined, uniformity};
use super::lowering::{
    architecture, cold_calls, convergence, entries, float_formatters, floats, internalize, lines,
    markers, needs, operations, panics, pins, private_names, redirect, roles, rust_cuda, shared,
    shared_addresses, sources, statics, variables, waits, wgmma,
};
use super::optimisation::{
    alignments, barriers, block_shape, bounds, bytes, fitted, float_casts, grid_stride, halves,
    inclusive, inlining, iterators, latches, locals, many_checks, masks, overlap, own_panics,
    pointer_steps, reductions, registers, short_loops, short_panics, single_trips, spaces,
    spare_pointers, streams, switches, trip_counts, unroll, widths, zeroing,
};
use super::workarounds::{aligned_statics, atomics, extensions, libcalls, nulls, signs};
use super::{Outcome, Pass, PtxPass, Stage, host, ptx};

/// Makes a pass of a function that takes the module alone, or of a closure that also takes the
/// [`Inputs`](super::Inputs) and the [`Results`](super::Results).
macro_rules! pass {
    ($name:literal, |$module:ident, $inputs:pat_param, $results:pat_param| $body:expr) => {
        Pass {
            name: $name,
            run: |$module, $inputs, results| {
                let $results = &mut *results;
                Outcome::record($body, results)
            },
        }
    };
    ($name:literal, $function:path) => {
        pass!($name, |module, _, _| $function(module))
    };
}

/// Makes a pass of a function that takes the module, its one kernel, and the entry that it is to become.
macro_rules! fitted_pass {
    ($name:literal, $function:path) => {
        pass!($name, |module, inputs, results| $function(
            module,
            inputs.kernels[0],
            &mut results.entry
        ))
    };
}

/// Runs on what the kernels of a host's own crate reach in that crate.
pub(crate) const PREPARE: Stage = Stage(&[
    pass!("unwinding", host::unwinding::run),
    // It needs the full debug information, and spares the search for a dependency's bitcode.
    pass!("shared-instances", host::shared_instances::run),
    // It needs that information too. Code from a dependency may have no shuffle, so this sees them all.
    pass!("shared-values", |module, inputs, _| host::shared_values::check(module, inputs.job)),
]);

/// Runs on bitcode that was made for the host's CPU, and again whenever more of that has been linked.
pub(crate) const RETARGET: Stage = Stage(&[
    // It ends the unwinding in the code that is new.
    pass!("retarget", |module, inputs, _| host::retarget::run(module, inputs.job.debug_info)),
    pass!("aliases", host::aliases::run),
]);

const SPILLS: Pass =
    pass!("spills", |module, inputs, _| host::spills::run(module, inputs.job.debug_info));

/// Runs first on kernel crates that have been built for a debugger, and so have what a host's crate always has.
pub(crate) const DESCRIBED: Stage = Stage(&[SPILLS]);

/// Makes what a host's own crate has for its kernels look like a kernel crate.
pub(crate) const HOST: Stage = Stage(&[
    // It needs the markers as calls.
    pass!("precompiled", host::precompiled::check),
    SPILLS,
    pass!("pointer-checks", host::pointer_checks::run),
    pass!("std", host::standard::run),
    // The next two would refuse its static and its assembly.
    pass!("cpu-features", host::cpu_features::run),
    pass!("host-statics", |module, inputs, _| host::statics::run(module, inputs.statics)),
    pass!("cpu-instructions", host::cpu_instructions::run),
    // The pass above takes all assembly for the CPU's.
    pass!("inline-ptx", host::inline_ptx::run),
]);

/// Runs on the user's crates, linked together.
pub(crate) const ENTRIES: Stage = Stage(&[
    // These two replace variables, whose uses must all be in the module by now.
    pass!("rust-cuda-shared", rust_cuda::place_shared),
    pass!("statics", |module, inputs, _| statics::place(module, inputs.statics)),
    // Every later pass finds a kernel by its entry.
    pass!("entries", |module, inputs, _| entries::run(module, inputs.kernels)),
    // It finds the conversions by name, so it comes before anything inlines them.
    pass!("halves", halves::run),
    // The markers' bodies are panics, which must be gone before the sysroot is linked for them.
    pass!("operations", operations::run),
    // These two finish what the pass above has begun. The analyses need not see either as a call.
    pass!("shared-addresses", shared_addresses::run),
    pass!("wgmma", wgmma::run),
    // It asks what each operation is, and must come before any proof.
    pass!("threaded-copies", |module, inputs, _| match inputs.job.host {
        Some(_) => host::threaded_copies::run(module),
        None => Ok(()),
    }),
]);

/// Runs once `core` and `alloc` are linked, since their code needs these too. What these passes call
/// is linked after them.
pub(crate) const LIBRARIES: Stage = Stage(&[
    pass!("allocator", |module, inputs, _| redirect::allocator(module, inputs.job.host.is_some())),
    pass!("libm", |module, inputs, _| if inputs.job.replace_libm {
        redirect::libm(module)
    }),
    pass!("float-formatters", float_formatters::run),
    pass!("libcalls", libcalls::run),
    pass!("cold-calls", cold_calls::run),
]);

/// Runs on the whole program, before it is cut into units.
pub(crate) const PRUNE: Stage = Stage(&[
    // Nothing may refer to a function by name after this.
    pass!("internalize", |module, inputs, _| internalize::run(module, inputs)),
    // It visits every instruction, so it waits until the unused ones are gone.
    pass!("sources", |module, inputs, _| sources::run(module, &inputs.job.source_root)),
]);

/// Runs on a unit whose control flow is still that of the source.
pub(crate) const ANALYSE: Stage = Stage(&[
    // A unit has one architecture, and the analyses need not see the loops that stand in for instructions.
    pass!("architecture", |module, inputs, _| architecture::run(module, inputs.job.arch)),
    // This comes before any pass of LLVM's could copy a barrier.
    pass!("convergence", convergence::run),
    // No optimisation has run, so tuning one never changes which kernels are accepted.
    pass!("uniformity", |module, inputs, results| uniformity::run(module, inputs.kernels, results)),
    // It uses handles from the pass above, which last only until LLVM next changes the module.
    pass!("pins", |module, _, results| pins::run(module, &results.trusted_floats)),
    // It needs the adaptors as calls.
    pass!("traps", |module, inputs, results| traps::run(module, inputs.kernels, results)),
    // The next pass is the first that obeys `#[inline(always)]`.
    pass!("inlining-budget", inlining::run),
    // The proofs must see through the variables, and the next pass would put some of them in registers.
    pass!("variables", |module, inputs, _| if inputs.job.debug_info {
        variables::run(module)
    }),
    // Messages are read from unoptimised code. What is left decides if a kernel can stand alone.
    pass!("panics", |module, _, results| panics::run(module).map(|all| results.messages = all)),
]);

/// Runs on a unit once the analyses are done with its markers.
pub(crate) const LOWER: Stage = Stage(&[
    // It reads the markers that the next pass removes.
    pass!("launch-needs", |module, inputs, results| needs::of_launch(module, inputs, results)),
    // It has a marker of its own to remove, and checks `unsafe` kernels too.
    pass!("roles", |module, inputs, results| roles::run(module, inputs, results)),
    pass!("markers", markers::lower),
    // It comes before any optimisation.
    pass!("separate-calls", |module, inputs, _| if inputs.job.track_calls {
        panics::separate_calls::run(module)
    }),
    // The unit is copied next, and the copies must not each get their own statics.
    pass!("share-statics", statics::share),
]);

/// Runs on each copy of a unit. Its kernels have the same settings, which these passes apply before
/// anything is inlined or folded.
pub(crate) const SPECIALISE: Stage = Stage(&[
    pass!("floats", |module, inputs, _| floats::run(module, inputs.kernels[0].floats)),
    pass!("block-shape", |module, inputs, _| block_shape::run(module, inputs.kernels[0])),
    pass!("panic-ending", |module, inputs, results| {
        let findings = results.of(inputs.kernels[0]);
        panics::choose_ending(module, findings.survives_panics || findings.recovers)
    }),
    pass!("element-words", |module, inputs, _| panics::elements::prepare(
        module,
        inputs.kernels[0]
    )),
    pass!("unroll-marker", unroll::prepare),
]);

/// Runs on the copy that becomes the entries for any launch.
pub(crate) const GENERAL: Stage = Stage(&[
    // The answers are constants, which the next pass folds.
    pass!("any-launch", fitted::cover::assume_nothing),
    // The passes on loops need their counters in plain sight.
    pass!("iterators", iterators::run),
]);

/// Runs in place of [`GENERAL`], on a copy of one kernel that may become its fitted entry.
pub(crate) const COVER: Stage = Stage(&[fitted_pass!("cover", fitted::cover::run)]);

/// Runs on each copy, once its iterators are folded.
pub(crate) const LOOPS: Stage = Stage(&[
    // It comes before any pass of LLVM's on loops, which would nest them.
    pass!("latches", latches::run),
    // It needs one jump back in each loop, as the rest of these do.
    pass!("single-trips", single_trips::run),
    // The next pass already runs some of LLVM's that are slow on a loop with many exits.
    pass!("fold-checks", many_checks::fold_as_written),
    // It may show where a range ends, for the next pass.
    pass!("short-loops", short_loops::run),
    // The passes above would make switches of its comparisons again.
    pass!("switches", switches::run),
    // It looks for the selects that `latches` has made.
    pass!("inclusive-ranges", inclusive::run),
]);

/// Runs on the copy for a fitted entry.
pub(crate) const FIT: Stage = Stage(&[
    // The next pass can follow a stack's length only once it is in a register.
    fitted_pass!("fields", fitted::fields::run),
    fitted_pass!("fit", fitted::checks::run),
    // With the checks gone, fewer branches come between two loads.
    fitted_pass!("neighbours", fitted::neighbours::run),
    fitted_pass!("aligned-records", fitted::alignment::of_records),
    // With the checks gone, more of the way to a barrier depends on the thread's index alone.
    pass!("zeroing", |module, inputs, _| zeroing::run(module, inputs.kernels[0])),
    // A loop is short enough only once its checks are gone, and LLVM then simplifies the copies.
    pass!("phased-loops", |module, inputs, _| fitted::phased_loops::run(module, inputs.kernels[0])),
]);

/// Runs on a copy of that, which becomes the wide entry if its blocks are merged.
pub(crate) const MERGE: Stage = Stage(&[pass!("merge-blocks", |module, inputs, results| {
    let findings = results.of(inputs.kernels[0]).clone();
    fitted::merge::run(module, inputs.kernels[0], &findings, &mut results.entry)
})]);

/// Runs on each copy.
pub(crate) const OPTIMISE: Stage = Stage(&[
    // Each check is still one branch here, and a loop without them can then be unrolled.
    pass!("bounds", bounds::run),
    // These two count the checks that the pass above has left, and read the markers that `unroll` removes.
    pass!("rolled-versions", many_checks::versions::keep_rolled),
    pass!("fold-unrolled-checks", many_checks::fold_as_unrolled),
    // It leaves hints on the loops, the new copies too, for LLVM to act on.
    pass!("unroll", unroll::run),
    // The hints of the pass above take precedence.
    pass!("streams", streams::run),
    // It works on the loops that the pass above has marked, before they are unrolled.
    pass!("pointer-steps", pointer_steps::run),
    // LLVM would break up the pattern.
    pass!("masks", masks::run),
    pass!("o3", |module, _, _| module.run("default<O3>")),
    // The passes below look for checks as branches.
    pass!("unfold-checks", many_checks::unfold),
    // Each call that can panic is now where it will stay, and the markers would hinder what follows.
    pass!("elements", panics::elements::store),
    pass!("last-trips", streams::finish),
    // These three are for the arrays that LLVM has not put in registers.
    pass!("small-arrays", locals::small_arrays::run),
    pass!("stacks", locals::stacks::run),
    pass!("fills", locals::fills::run),
]);

/// Runs next on the copy whose blocks are merged. If there is none, it runs on a copy of the fitted entry,
/// which becomes the wide one if this changes it.
pub(crate) const WIDEN: Stage = Stage(&[fitted_pass!("aligned-runs", fitted::alignment::of_runs)]);

/// Runs next on the copies for fitted and wide entries.
pub(crate) const REFIT: Stage = Stage(&[
    // LLVM has now unrolled the nests of loops that were too long for `short-loops`.
    fitted_pass!("late-checks", fitted::checks::remove_plain),
    // LLVM knows more about a division than about what replaces it.
    fitted_pass!("reciprocals", fitted::reciprocals::run),
    // It needs the loops unrolled, and cannot move a division.
    fitted_pass!("early-loads", fitted::early_loads::run),
    // No later pass adds to the guard.
    fitted_pass!("arguments", fitted::arguments::run),
    // This and `widths` undo or prevent LLVM's widening, so they come after it.
    pass!("fit-finish", fitted::narrow::finish),
]);

/// Runs last on each copy.
pub(crate) const FINISH: Stage = Stage(&[
    // It counts commits along paths, so it waits until LLVM has finished copying code.
    pass!("waits", waits::run),
    pass!("widths", widths::run),
    // The next pass can then see where each address comes from.
    pass!("spare-pointers", spare_pointers::run),
    // It is for the back end, which joins neighbouring accesses, so it needs the loops unrolled.
    pass!("alignments", alignments::run),
    // LLVM reasons better about the arrays while they are in the generic address space.
    pass!("shared", shared::place),
    // It needs to see which pointers lead to shared memory.
    pass!("spaces", spaces::run),
    // Two barriers are neighbours only after inlining.
    pass!("barriers", |module, inputs, _| barriers::merge(module, inputs.kernels)),
    // After inlining, most addresses are known not to be on the stack, and need no test.
    pass!("atomics", atomics::run),
    // It needs the addresses' spaces, and the fences of the pass above.
    pass!("reductions", reductions::run),
    // Only the panics, barriers and reads of atomics that are left by now cost anything.
    pass!("recovery", |module, inputs, results| {
        if results.of(inputs.kernels[0]).recovers {
            panics::recovery::run(module);
        }
    }),
    // LLVM would narrow its numbers again.
    pass!("bytes", bytes::run),
    // LLVM would merge the panics again.
    pass!("own-panics", own_panics::run),
    // The rest of these write assembly, which would have hindered the optimiser.
    pass!("float-casts", float_casts::run),
    pass!("grid-stride", grid_stride::run),
    pass!("overlap", overlap::run),
    pass!("nulls", nulls::run),
    pass!("signs", signs::run),
    // No pass may make a new extension after this.
    pass!("narrow-indices", extensions::run),
    // It hides its counters in the same way, and so comes after the last clean-up.
    pass!("trip-counts", trip_counts::run),
    // It asks whether a loop that `bounds` copied is still there.
    pass!("registers", |module, inputs, results| registers::run(module, inputs.kernels, results)),
]);

/// Runs on the optimised copies, linked into one module again.
pub(crate) const CHECK: Stage = Stage(&[
    pass!("unshare-statics", statics::unshare),
    // Each static is one variable again, and the optimiser has read what it could from it.
    pass!("aligned-statics", |module, inputs, _| aligned_statics::run(module, inputs)),
    // LLVM optimises a plain division better than the approximation that replaces it.
    pass!("rust-cuda-floats", |module, inputs, _| rust_cuda::relax_floats(
        module,
        inputs.job.floats
    )),
    // These come last so that code which the optimiser has removed is no error.
    pass!("undefined", |module, inputs, _| match inputs.job.host {
        Some(_) => host::missing::check(module, inputs.kernels),
        None => undefined::check(module),
    }),
    pass!("target", |module, inputs, _| target::check(module, inputs.job.arch)),
    pass!("initialisers", initialisers::check),
    pass!("quads", quads::check),
    pass!("limits", |module, inputs, _| limits::check(module, inputs.kernels)),
    // Likewise, a `println!` or a recursion that was removed costs the launch nothing.
    pass!("code-needs", |module, inputs, results| needs::of_code(module, inputs, results)),
]);

/// Runs just before LLVM writes PTX. Errors and reports need the lines and names as they were.
pub(crate) const EMIT: Stage = Stage(&[
    // Nothing is inlined or merged after this, and `lines` flattens the frames that it reads.
    pass!("backtraces", |module, inputs, results| {
        results.calls = panics::backtraces::run(module, inputs.job)
    }),
    // The pass above adds one of the arguments that it takes out.
    pass!("short-panics", short_panics::run),
    pass!("lines", |module, inputs, _| lines::run(module, inputs.job)),
    // It is for the back end alone, and any pass above would take its assembly for an access to memory.
    pass!("anchors", many_checks::anchors::run),
    pass!("private-names", |module, inputs, _| private_names::run(module, inputs.unit)),
]);

/// Runs on the PTX that LLVM has written.
pub(super) const PTX: &[PtxPass] = &[
    // These two follow values through a function, and would take what later passes add for forms at risk.
    PtxPass { name: "flag-conversions", run: |module, _| ptx::flag_conversions::run(module) },
    PtxPass { name: "negated-extremes", run: |module, _| ptx::negated_extremes::run(module) },
    // It looks for counters in the code as LLVM wrote it, and adds no instruction.
    PtxPass { name: "wrapping-loops", run: |module, _| ptx::wrapping_loops::run(module) },
    // Each of these four rewrites one instruction on its own.
    PtxPass { name: "short-indices", run: |module, _| ptx::short_indices::run(module) },
    PtxPass { name: "short-negation", run: |module, _| ptx::short_negation::run(module) },
    PtxPass { name: "byte-parameters", run: |module, _| ptx::byte_parameters::run(module) },
    PtxPass { name: "narrow-stores", run: |module, _| ptx::narrow_stores::run(module) },
    // The passes above have seen such a statement as one that they cannot read, which is the safe side.
    PtxPass { name: "stray-locs", run: |module, _| ptx::stray_locs::run(module) },
    // These two need every variable and instruction to be there.
    PtxPass { name: "variable-order", run: |module, _| ptx::variable_order::run(module) },
    PtxPass { name: "ptx-version", run: |module, job| ptx::version::run(module, job.arch) },
    // The rest change only how things are spelt.
    PtxPass { name: "negative-offsets", run: |module, _| ptx::negative_offsets::run(module) },
    PtxPass {
        name: "source-paths",
        run: |module, job| ptx::source_paths::run(module, &job.source_root),
    },
    PtxPass { name: "ascii-comments", run: |module, _| ptx::ascii_comments::run(module) },
];

const STAGES: [Stage; 20] = [
    PREPARE, RETARGET, HOST, ENTRIES, LIBRARIES, PRUNE, ANALYSE, LOWER, SPECIALISE, GENERAL, COVER,
    LOOPS, FIT, MERGE, OPTIMISE, WIDEN, REFIT, FINISH, CHECK, EMIT,
];

/// The passes on LLVM's IR.
pub(super) fn passes() -> impl Iterator<Item = &'static Pass> {
    STAGES.into_iter().flat_map(|stage| stage.0)
}

/// The names of all passes, in order.
pub(super) fn names() -> impl Iterator<Item = &'static str> {
    passes().map(|pass| pass.name).chain(PTX.iter().map(|pass| pass.name))
}

//! Atomics, copies, and accesses that change a value's width. Each thread has memory of its own.

use super::{Amend, HALVES, List};
use crate::inputs::{Kind, bits};

/// A name, a state space, and statements that put an address in it in `%at`.
const SPACES: [(&str, &str, &str); 4] = [
    ("", ".global", ".reg .b64 %at; add.u64 %at, %out, 16;"),
    ("", ".shared", ".reg .b32 %at; mov.u32 %at, %own;"),
    ("generic global", "", ".reg .b64 %at; add.u64 %at, %out, 16; cvta.global.u64 %at, %at;"),
    ("generic shared", "", ".reg .b64 %at; cvt.u64.u32 %at, %own; cvta.shared.u64 %at, %at;"),
];

/// Memory starts as `%a` and ends in `%w`. An `atom` returns into `%x`.
fn atomics(list: &mut List, operations: &str, ty: Kind, returns_only: bool) {
    let width = format!("b{}", bits(ty));
    let inputs = if operations == "cas" { "%b, %c" } else { "%b" };
    for (name, space, address) in SPACES {
        for opcode in &["atom", "red"][..if returns_only { 1 } else { 2 }] {
            let (result, outputs) = if *opcode == "atom" { ("%x, ", 2) } else { ("", 1) };
            let code = format!(
                "{address} st{space}.{width} [%at], %a; OP {result}[%at], {inputs}; \
                 ld.volatile{space}.{width} %w, [%at];"
            );
            let pattern = format!("{opcode}{space}.{operations}");
            let forms = list.with(&pattern, ty, &code, &[ty; 2][..outputs], &[ty; 3]);
            if !name.is_empty() {
                forms.named(name);
            }
        }
    }
}

/// Asynchronous copies, and the barriers that they complete.
fn asynchronous(list: &mut List) {
    for size in [4, 8, 16] {
        for (name, source) in [("whole", ""), ("partial", ", %t"), ("ignored", ", %d")] {
            let code = format!(
                "st.shared.v2.b64 [%own], {{-1, -1}}; rem.u32 %t, %c, {size} + 1; \
                 OP [%own], [%in], {size}{source}; cp.async.wait_all; ld.shared.v2.b64 {{%w, %x}}, [%own];"
            );
            let inputs = ["b64", "b64", "count", "pred"];
            list.with("cp.async.ca.shared", "global", &code, &["b64"; 2], &inputs)
                .named(&format!("{size} {name}"));
        }
    }
    // Each tests the phase after its step, and again after two more arrivals in turn.
    let test = |result| format!("mbarrier.test_wait.parity.shared.b64 {result}, [%own], 0;");
    let again = "mbarrier.arrive.shared.b64 %state, [%own];";
    for (pattern, step) in [
        ("mbarrier.arrive{,_drop}.shared", "OP %state, [%own], %t;"),
        (
            "mbarrier.arrive{,_drop}.expect_tx.shared",
            "OP %state, [%own], %t; mbarrier.complete_tx.shared.b64 [%own], 1;",
        ),
        (
            "cp.async.mbarrier.arrive{,.noinc}.shared",
            "OP [%own]; cp.async.wait_all; nanosleep.u32 20000;",
        ),
    ] {
        let code = format!(
            ".reg .b64 %state; and.b32 %a, %a, 1; add.u32 %a, %a, 3; mbarrier.init.shared.b64 [%own], %a; \
             and.b32 %t, %b, 1; add.u32 %t, %t, 1; {step} {} {again} {} @!%x {again} {}",
            test("%w"),
            test("%x"),
            test("%y")
        );
        list.with(pattern, "b64", &code, &["pred"; 3], &["count"; 2]);
    }
    let count = ".reg .b64 %state; add.u32 %a, %lane, 2; mbarrier.init.shared.b64 [%own], %a; \
                 mbarrier.arrive.noComplete.shared.b64 %state, [%own], 1; OP %w, %state;";
    list.with("mbarrier.pending_count", "b64", count, &["u32"], &["count"]);
}

pub(super) fn add(list: &mut List) {
    asynchronous(list);
    for ty in ["b32", "b64"] {
        atomics(list, "{and,or,xor}", ty, false);
        atomics(list, "exch", ty, true);
    }
    ["b16", "b32", "b64"].into_iter().for_each(|ty| atomics(list, "cas", ty, true));
    ["u32", "s32", "u64", "f32", "f64"].into_iter().for_each(|ty| atomics(list, "add", ty, false));
    ["u32", "s32", "u64", "s64"].into_iter().for_each(|ty| atomics(list, "{min,max}", ty, false));
    atomics(list, "{inc,dec}", "u32", false);
    HALVES.into_iter().for_each(|ty| atomics(list, "add.noftz", ty, false));
    for ty in HALVES.into_iter().chain(["f32"]) {
        let pattern =
            if ty == "f32" { "red.global.add.v2" } else { "red.global.{add,min,max}.noftz.v2" };
        let code = format!(
            "st.global.v2.b{0} [%out+16], {{%a, %c}}; OP [%out+16], {{%b, %d}}; \
             ld.volatile.global.v2.b{0} {{%w, %x}}, [%out+16];",
            bits(ty)
        );
        list.with(pattern, ty, &code, &[ty; 2], &[ty; 4]);
    }
    let wide = ".reg .b128 %old, %new; st.global.v2.b64 [%out], {%a, %c}; mov.b128 %old, {%b, %c}; \
                mov.b128 %new, {%d, %b};";
    let end = "mov.b128 {%y, %z}, %old; ld.volatile.global.v2.b64 {%w, %x}, [%out];";
    for (pattern, operands) in [("atom.global.exch", "%new"), ("atom.global.cas", "%old, %new")] {
        let code = format!("{wide} OP %old, [%out], {operands}; {end}");
        list.with(pattern, "b128", &code, &["b64"; 4], &["b64"; 4]);
    }
    for ty in ["b8", "u8", "s8", "b16", "u16", "s16", "s32"] {
        list.with("ld.global", ty, "OP %w, [%in]; OP %x, [%in+4];", &["b32", "b64"], &["b64"]);
        let store = "st.shared.b64 [%own], %a; OP [%own+4], %b; ld.shared.b64 %w, [%own];";
        list.with("st.shared", ty, store, &["b64"], &["b64"; 2]);
    }
}

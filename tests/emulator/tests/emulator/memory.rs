//! State spaces, their checks, and atomics.

use crate::harness::*;
use warpsmith_emu::{FaultKind, Launch};

const SPACES: &str = ".shared .align 16 .b8 tile[64]; .const .u32 fixed[2] = {5, 6};";

#[test]
fn loads_extend_and_vectors_split_in_every_space() {
    for (space, base) in
        [(".global", "%data"), (".shared", "tile"), (".local", "own"), ("", "own"), ("", "tile")]
    {
        let check = |load: &str, expected: u32| {
            let body = format!(
                ".local .align 16 .b8 own[16]; .reg .b128 %q;
                 st{space}.v4.u32 [{base}], {{0x8382F180, 2, 3, 4}}; {}",
                load.replace('#', space).replace('@', base)
            );
            expect(SPACES, &body, 3, |_| expected);
        };
        check("ld#.s8 %out, [@+1];", 0xFFFF_FFF1);
        check("ld#.u16 %out, [@+2];", 0x8382);
        check("ld#.s32 %d1, [@]; mov.b64 {_, %out}, %d1;", !0);
        check("ld#.v4.u8 {%h0, %h1, %h2, %h3}, [@]; mov.b32 %out, {%h3, %h0};", 0x0080_0083);
        check("ld#.v2.u64 {_, %d1}, [@]; mov.b64 {%r1, %out}, %d1;", 4);
        check("ld#.b128 %q, [@]; mov.b128 {%d1, %d2}, %q; cvt.u32.u64 %out, %d2;", 3);
        check("mov.u64 %d1, 0x1234; st#.u8 [@+5], %d1; ld#.u32 %out, [@+4];", 0x3402);
    }
}

#[test]
fn one_generic_access_can_reach_every_space() {
    let body = "
        .local .u32 own; .local .u64 pointers[5];
        st.global.u32 [%data], 1; st.shared.u32 [tile], 2; st.local.u32 [own], 3;
        st.local.u64 [pointers], %data;
        cvta.shared.u64 %d1, tile; st.local.u64 [pointers+8], %d1;
        cvta.local.u64 %d1, own; st.local.u64 [pointers+16], %d1;
        cvta.const.u64 %d1, fixed+4; st.local.u64 [pointers+24], %d1;
        mov.u64 %d1, data; cvta.param.u64 %d1, %d1; st.local.u64 [pointers+32], %d1;
        mov.u64 %d1, pointers; mad.wide.u32 %d1, %t, 8, %d1; ld.local.u64 %d1, [%d1];
        ld.u8 %out, [%d1];
        isspacep.shared %p1, %d1; @%p1 add.u32 %out, %out, 10;
        isspacep.local %p1, %d1; @%p1 add.u32 %out, %out, 20;
        isspacep.const %p1, %d1; @%p1 add.u32 %out, %out, 30;
        isspacep.param %p1, %d1; @%p1 add.u32 %out, %out, 40;";
    // The low byte of `data` is 0, as allocations are aligned to 256.
    expect(SPACES, body, 5, |t| [1, 12, 23, 36, 40][t as usize]);
}

#[test]
fn one_lane_can_leave_the_pattern_of_its_warp() {
    // Word `i` holds `i`. The lanes read consecutive words or all the same, but one reads word 40.
    let items = ".shared .align 16 .b8 words[256];";
    let spaces = [
        ("global", "%d1", "mad.wide.u32 %d1, %r1, 4, %data;"),
        ("shared", "%r2", "mov.u32 %r2, words; mad.lo.u32 %r2, %r1, 4, %r2;"),
    ];
    for (space, at, locate) in spaces {
        for (step, odd) in [0, 1].into_iter().flat_map(|step| (0..=32).map(move |odd| (step, odd)))
        {
            let body = format!(
                "mov.u32 %r1, %t; {locate} st.{space}.u32 [{at}], %t; bar.sync 0;
                 mul.lo.u32 %r1, %t, {step}; setp.eq.u32 %p1, %t, {odd}; @%p1 mov.u32 %r1, 40;
                 {locate} ld.{space}.u32 %out, [{at}];"
            );
            expect(items, &body, 64, |t| if t == odd { 40 } else { t * step });
        }
    }
}

#[test]
fn initialisers_hold_numbers_and_pointers() {
    let masks: Vec<_> =
        (0..8).map(|byte| format!("0xFF{}(generic(grid)+12)", "00".repeat(byte))).collect();
    let items = format!(
        ".global .u64 direct = generic(grid)+4;
         .global .s32 grid[3][2] = {{{{1, -2}}, {{3, 4}}}};
         .global .align 8 .u8 packed[8] = {{{}}};
         .const .f32 weights[] = {{0f3F800000, 2.5}};",
        masks.join(", ")
    );
    expect(&items, "ld.global.u64 %d1, [direct]; ld.u32 %out, [%d1];", 1, |_| -2i32 as u32);
    expect(&items, "ld.global.u64 %d1, [packed]; ld.u32 %out, [%d1];", 1, |_| 4);
    expect(&items, "ld.global.nc.L1::evict_last.u32 %out, [grid+20];", 1, |_| 0);
    expect(&items, "ld.const.f32 %out, [weights+4];", 1, |_| 2.5f32.to_bits());
}

#[test]
fn dynamic_shared_memory_follows_the_static() {
    let items =
        ".shared .u8 first[3]; .shared .u8 unused[9999]; .extern .shared .align 16 .b8 rest[];";
    let body =
        "st.shared.u8 [first], 1; st.shared.u32 [rest+99996], 7; ld.shared.u32 %r1, [rest+99996];
        mov.u32 %r2, %dynamic_smem_size; add.u32 %out, %r1, %r2;";
    let sized = |dynamic_shared_bytes| Launch { dynamic_shared_bytes, ..launch(1, 1) };
    assert_eq!(run(items, body, sized(100_000)).0, [100_007]);
    assert!(matches!(fault(items, body, sized(99_999)).kind, FaultKind::OutOfBounds(_)));
    let function = device().load(&module(items, body)).unwrap().function("test").unwrap();
    assert_eq!(function.static_shared_bytes(), 16);
}

#[test]
fn reserved_shared_memory_is_apart_from_the_kernels_own() {
    let body = "st.shared.u32 [tile], 1; mov.u32 %r1, %reserved_smem_offset_1;
        st.shared.u32 [%r1], 2; ld.shared.u32 %out, [tile];";
    expect(SPACES, body, 1, |_| 1);
}

#[test]
fn unwritten_memory_is_neither_zero_nor_left_from_another_block() {
    for (space, name) in [("shared", "tile"), ("local", "own")] {
        let body =
            format!(".local .u32 own; ld.{space}.u32 %out, [{name}]; st.{space}.u32 [{name}], 0;");
        assert!(!run(SPACES, &body, launch(20, 32)).0.contains(&0));
    }
}

#[test]
fn bad_accesses_name_the_first_thread_at_fault() {
    let check = |body: &str, thread: u32, message: &str| {
        let body = format!(".local .align 16 .b8 own[16]; mul.wide.u32 %d1, %t, 4; {body}");
        let fault = fault(SPACES, &body, launch(1, 64));
        assert!(fault.to_string().contains(message), "{fault}");
        assert_eq!(fault.thread, [thread, 0, 0], "{fault}");
    };
    let indexed =
        |base: &str, access: &str| format!("mov.u64 %d2, {base}; add.u64 %d1, %d1, %d2; {access};");
    let outside = |verb: &str, space: &str| format!("out-of-bounds {verb} of 4 bytes at {space}");
    check(&indexed("%data", "st.global.u32 [%d1+3900], 0"), 49, &outside("write", "global"));
    check(&indexed("%data", "ld.u32 %r1, [%d1+-4]"), 0, &outside("read", "global"));
    check(&indexed("tile", "ld.shared.u32 %r1, [%d1]"), 16, &outside("read", "shared"));
    check(&indexed("own", "st.local.u32 [%d1], 0"), 4, &outside("write", "local"));
    check(&indexed("fixed", "ld.const.u32 %r1, [%d1]"), 2, &outside("read", "const"));
    check(&indexed("results", "ld.param.u32 %r1, [%d1]"), 4, &outside("read", "param"));
    check("setp.ge.u32 %p1, %t, 3; @%p1 ld.u32 %r1, [%data+4096];", 3, &outside("read", "global"));
    check("ld.u32 %r1, [%data+2];", 0, "misaligned read of 4");
    check("ld.u32 %r1, [%d1];", 0, "global address 0x0");
    check(&indexed("%data", "ld.global.v2.u32 {%r1, %r2}, [%d1]"), 1, "misaligned read of 8");
    check("st.shared.u16 [tile+1], 0;", 0, "misaligned write of 2");
    check("st.u32 [fixed], 0;", 0, "read-only");
    check("st.param.u32 [data], 0;", 0, "read-only");
    check("red.add.u32 [own], 1;", 0, "atomic operation on local");
}

#[test]
fn atomics_are_atomic_between_blocks() {
    let body = "
        red.global.add.u32 [%data], 1; red.relaxed.sys.add.f32 [%data+4], 1.0;
        red.max.s32 [%data+8], %t; red.xor.b32 [%data+12], %t; red.add.f64 [%data+16], 0.5;
        red.inc.u32 [%data+24], 999; red.dec.u32 [%data+28], 999;
        atom.acq_rel.gpu.add.u64 %d1, [%data+32], 1; cvt.u32.u64 %out, %d1;";
    let (mut tickets, data) = run("", body, launch(301, 101));
    let n = 301 * 101;
    tickets.sort_unstable();
    assert_eq!(tickets, (0..n).collect::<Vec<_>>());
    let [low, high] = bytemuck::cast(f64::from(n) / 2.0);
    let xor = (0..n).fold(0, |a, b| a ^ b);
    assert_eq!(
        data[..8],
        [n, (n as f32).to_bits(), n - 1, xor, low, high, n % 1000, 1000 - n % 1000]
    );
}

#[test]
fn atomics_cover_narrow_wide_and_vector_types() {
    let body = "
        .reg .b128 %q<3>;
        mov.b16 %h1, 0x3C00; red.add.noftz.f16 [%data+2], %h1;
        mov.b32 %r1, 0x3F804000; atom.add.noftz.bf16x2 %r1, [%data+4], %r1;
        atom.cas.b16 %h1, [%data+10], 0, 7; red.min.s32 [%data+12], -3;
        red.global.add.v2.f32 [%data+16], {1.0, 2.0};
        red.global.add.f32 [%data+24], 0f00000001;
        mov.b128 %q0, {0, 0}; mov.b128 %q1, {5, 6}; atom.cas.b128 %q2, [%data+32], %q0, %q1;
        mov.b128 {%d1, %d2}, %q2; cvt.u32.u64 %out, %d2;";
    let (seen, data) = run("", body, launch(1, 4));
    let floats = [4f32, 8.0].map(f32::to_bits);
    let expected = [0x4400 << 16, 0x4080_4100, 7 << 16, !2, floats[0], floats[1], 0, 0, 5, 0, 6, 0];
    assert_eq!(data[..12], expected);
    assert_eq!(seen, [0, 6, 6, 6]);
}

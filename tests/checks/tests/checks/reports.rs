//! The text of reports, and the limits.

use checks::Emulator;
use warpsmith_emu::{Error, Fault, FaultKind, Launch};

use crate::{fault, kernel};

/// Runs `body` on 4,096 zero bytes. Returns any fault.
fn run(checks: &str, blocks: u32, body: &str) -> Option<Fault> {
    let device = Emulator::new(checks).device;
    let data = device.alloc(4096).unwrap();
    device.fill(data, 0, 4096).unwrap();
    let (kernel, launch) = (kernel(&device, body), Launch::new([blocks, 1, 1], [32, 1, 1]));
    let [found, again] =
        [(); 2].map(|()| fault(device.launch(&kernel, &launch, &[&data.to_le_bytes()])));
    assert_eq!(found, again);
    found
}

#[test]
fn without_a_line_table_reports_quote_the_ptx_and_come_once_for_each_line() {
    let body =
        "st.global.u32 [%p+8], %t;\nld.shared.u32 %r1, [tile+12];\nst.global.u32 [%p+4096], %r1;";
    let expected = "\
data race on global memory within a warp in kernel `k`
 --> PTX line 6
  |
6 | st.global.u32 [%p+8], %t;
  | ^ write by block [0, 0, 0], thread [1, 0, 0]
 ::: PTX line 6
  |
6 | st.global.u32 [%p+8], %t;
  | ^ unordered write by block [0, 0, 0], thread [0, 0, 0]
  = note: both accesses are at offset 8 of the buffer in parameter 0 (4096 bytes)
  = help: lanes do not run in step: put `warp::sync` (`__syncwarp`) between the two, or use atomics

error: read of unwritten shared memory in kernel `k`
 --> PTX line 7
  |
7 | ld.shared.u32 %r1, [tile+12];
  | ^ read by block [0, 0, 0], thread [0, 0, 0]
 ::: PTX line 8
  |
8 | st.global.u32 [%p+4096], %r1;
  | ^ its value is used by block [0, 0, 0], thread [0, 0, 0]
  = note: nothing has written offset 12 of the shared array `tile` (4096 bytes)
  = help: a GPU leaves new memory uninitialised: write or clear it first

error: out-of-bounds write of 4 bytes at global offset 4096 in kernel `k`
 --> PTX line 8
  |
8 | st.global.u32 [%p+4096], %r1;
  | ^ write by block [0, 0, 0], thread [0, 0, 0]
  = note: the access is at offset 4096 of the buffer in parameter 0 (4096 bytes)";
    assert_eq!(run("all", 9, body).unwrap().to_string(), expected);
    assert_eq!(run("all", 500, "st.global.u32 [%p], %t;").unwrap().others, []);
    let many: String =
        (0..30).map(|word| format!("st.global.u32 [%p+{}], %t;\n", 4 * word)).collect();
    assert_eq!(run("all", 2, &many).unwrap().others.len(), 9);
}

#[test]
fn a_fault_in_a_librarys_function_is_at_the_users_call() {
    let ptx = r#".version 8.0 .target sm_90 .address_size 64
        .file 1 "no/such/kernel.rs"
        .file 2 "/rustc/library/core/src/ptr/mod.rs"
        .global .u32 word;
        .func put() { .loc 2 100 1
            st.global.u32 [word], 1; }
        .visible .entry k() { .loc 1 7 5
            call put; }"#;
    let device = Emulator::new("all").device;
    let kernel = device.load(ptx).unwrap().function("k").unwrap();
    let found = fault(device.launch(&kernel, &Launch::new([2, 1, 1], [1; 3]), &[])).unwrap();
    assert_eq!(found.source.as_ref().unwrap().to_string(), "no/such/kernel.rs:7:5");
    assert!(
        found.to_string().contains("offset 0 of the global variable `word` (4 bytes)"),
        "{found}"
    );
}

#[test]
fn only_lanes_of_one_instruction_may_store_one_value() {
    let body =
        ".local .u32 own; st.global.u32 [%p], 7; st.local.u32 [own], 0; ld.local.u32 %r1, [own];
        setp.ne.u32 %q0, %r1, 0; @%q0 trap;";
    assert_eq!(run("all", 1, body), None);
    assert_eq!(run("all", 2, body).unwrap().kind, FaultKind::Race);
}

#[test]
fn an_atomic_can_clear_unwritten_bits_but_not_add_to_them() {
    assert_eq!(run("all", 1, "red.shared.and.b32 [tile], 0; red.shared.or.b32 [tile], 1;"), None);
    assert_eq!(run("all", 1, "red.shared.or.b32 [tile], 1;").unwrap().kind, FaultKind::Unwritten);
}

#[test]
fn separate_local_arrays_are_kept_apart() {
    let body = ".local .u32 a[8]; .local .u32 b[8];
        mov.u64 %d1, a; mad.wide.u32 %d1, %t, 1, %d1; st.local.u8 [%d1+1], 0;";
    assert_eq!(run("none", 1, body), None);
    let found = run("bounds", 1, body).unwrap();
    assert!(found.to_string().contains("offset 32 of the local array `a` (32 bytes)"), "{found}");
    assert_eq!(found.thread, [31, 0, 0]);
}

#[test]
fn copies_carry_what_is_unwritten() {
    let device = Emulator::new("unwritten").device;
    let [from, to] = [(); 2].map(|()| device.alloc(64).unwrap());
    device.write(from, &[1; 8]).unwrap();
    device.copy(to + 4, from, 16).unwrap();
    let kernel = kernel(&device, "ld.u32 %r1, [%p]; st.u32 [%p+32], %r1;");
    let passes = [0, 4, 8, 12].map(|offset| {
        device
            .launch(&kernel, &Launch::new([1; 3], [1; 3]), &[&(to + offset).to_le_bytes()])
            .is_ok()
    });
    assert_eq!(passes, [false, true, true, false]);
}

#[test]
fn the_limit_counts_instructions_since_a_thread_ended() {
    let body =
        "mov.u32 %r1, 0; LOOP: add.u32 %r1, %r1, 1; setp.lt.u32 %q0, %r1, 1000; @%q0 bra LOOP;";
    assert_eq!(run("limit=3100", 50, body), None);
    assert_eq!(run("limit=2900", 50, body).unwrap().kind, FaultKind::Endless);
    let loads = body.replace("LOOP:", "LOOP: ld.u32 %r2, [%p];");
    assert_eq!(run("limit=19100", 1, &loads), None);
    assert_eq!(run("limit=18900", 1, &loads).unwrap().kind, FaultKind::Endless);
    // A jump counts, and what it skips does not.
    let skip = "LOOP: setp.ne.u32 %q1, %t, 99; @%q1 bra ON; mov.u32 %r2, 1; mov.u32 %r3, 1; ON:";
    assert_eq!(run("limit=5100", 1, &body.replace("LOOP:", skip)), None);
    assert_eq!(
        run("limit=4900", 1, &body.replace("LOOP:", skip)).unwrap().kind,
        FaultKind::Endless
    );
}

#[test]
fn huge_grids_are_refused() {
    let device = Emulator::new("none").device;
    let launch = Launch::new([i32::MAX as u32, 65_535, 65_535], [1; 3]);
    let refused = device.launch(&kernel(&device, ""), &launch, &[&[0; 8]]);
    assert!(matches!(refused, Err(Error::InvalidLaunch(problem)) if problem.contains("warps")));
}

#[test]
fn the_advice_orders_the_furthest_pair_of_threads() {
    let broadcast =
        "setp.eq.u32 %q0, %t, 0; @%q0 st.shared.u32 [tile], 1;\nld.shared.u32 %r1, [tile];";
    let through_global = broadcast.replace("shared", "global").replace("[tile]", "[%p]");
    for (shape, body, advice) in [
        ([1, 32], broadcast, "`warp::sync`"),
        ([1, 64], broadcast, "`block::sync`"),
        ([1, 64], &through_global, "`block::sync`"),
        ([3, 64], &through_global, "blocks run in any order"),
    ] {
        for checks in ["races", "races,order=reverse", "races,order=1"] {
            let report = crate::launch(checks, shape, body).report();
            assert!(report.contains(advice) && report.matches("help:").count() == 1, "{report}");
        }
    }
}

#[test]
fn a_dependencys_line_is_shown_only_if_none_of_the_users_led_to_it() {
    let ptx = r#".version 8.0 .target sm_90 .address_size 64
        .file 1 "no/such/kernel.rs"
        .file 2 "/cargo/registry/src/index/glam-0.30.10/src/vec3.rs"
        .visible .entry users() { .loc 1 7 5
            .loc 1 2 3, function_name $name, inlined_at 1 7 5
            .loc 2 9 1, function_name $name, inlined_at 1 2 3
            trap; }
        .visible .entry theirs() { .loc 2 20 1
            trap; }"#;
    let device = Emulator::new("all").device;
    let [users, theirs] = ["users", "theirs"].map(|name| {
        let kernel = device.load(ptx).unwrap().function(name).unwrap();
        fault(device.launch(&kernel, &Launch::new([1; 3], [1; 3]), &[])).unwrap().to_string()
    });
    assert!(users.contains("--> no/such/kernel.rs:2:3") && !users.contains("glam"), "{users}");
    assert!(users.contains("= inlined at no/such/kernel.rs:7:5"), "{users}");
    assert!(theirs.contains("src/vec3.rs:20:1"), "{theirs}");
}

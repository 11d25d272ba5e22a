//! A whole warp's access to consecutive elements takes a shortcut, which must change no finding.

use checks::Emulator;
use warpsmith_emu::{FaultKind, Launch};

use crate::{fault, kernel, launch};

/// A random program, in which each access is made by `all` lanes at once, or else by each half of the
/// warp in turn.
fn program(seed: u64, all: bool) -> String {
    let (mut rng, mut body) = (fastrand::Rng::with_seed(seed), String::new());
    body += "and.b32 %r4, %t, 16; setp.eq.u32 %q1, %r4, 0;\n";
    let usual = rng.usize(..3);
    for _ in 0..rng.u32(2..5) {
        let kinds = [(4, "u32", "%r1"), (8, "u64", "%d2"), (16, "v2.u64", "{%d2, %d3}")];
        let (size, ty, value) = kinds[if rng.u32(..6) == 0 { rng.usize(..3) } else { usual }];
        let (flip, shift) = ([0, 0, 32, 64][rng.usize(..4)], [0, 0, 0, 1, 32][rng.usize(..5)]);
        let place = format!("[%d1+{}]", shift * size);
        let access = match rng.bool() {
            true => format!("ld.global.{ty} {value}, {place};"),
            false => format!("st.global.{ty} {place}, {value};"),
        };
        body += &format!("xor.b32 %r2, %t, {flip}; mad.wide.u32 %d1, %r2, {size}, %p; ");
        body += &if all { access } else { format!("@%q1 {access} @!%q1 {access}") };
        body += ["\n", " bar.sync 0;\n", " bar.warp.sync -1;\n"][rng.usize(..3)];
    }
    body
}

#[test]
fn rows_race_exactly_when_their_halves_do() {
    let mut races = 0;
    for seed in 0..300 {
        let [whole, halves] =
            [true, false].map(|all| launch("races", [2, 64], &program(seed, all)).fault.is_some());
        assert_eq!(whole, halves, "{}", program(seed, true));
        races += u32::from(whole);
    }
    assert!((30..270).contains(&races), "{races}");
}

#[test]
fn each_lane_of_a_row_is_remembered_in_a_page_that_ends_within_a_row() {
    let device = Emulator::new("races").device;
    let data = device.alloc(3 * 128 + 16).unwrap().to_le_bytes();
    // The first and the last warp read a row each, and then the second block writes one byte.
    for (word, reader) in [(0, Some(0)), (31, Some(31)), (32, None), (95, Some(95)), (99, None)] {
        let body = format!(
            "shr.u32 %r2, %t, 5; and.b32 %r2, %r2, 5; setp.eq.u32 %q0, %r2, 0;
             mad.wide.u32 %d1, %t, 4, %p; @%q0 ld.global.u32 %r1, [%d1];
             setp.eq.u32 %q0, %t, 96; @%q0 st.global.u8 [%p + {}], 0;",
            4 * word + 3
        );
        let shape = Launch::new([2, 1, 1], [96, 1, 1]);
        let found = fault(device.launch(&kernel(&device, &body), &shape, &[&data]));
        match (found.map(|fault| fault.to_string()), reader) {
            (None, None) => {}
            (Some(report), Some(thread)) => {
                let read = format!("unordered read by block [0, 0, 0], thread [{thread}, 0, 0]");
                assert!(report.contains(&read), "{report}");
            }
            (report, _) => panic!("word {word}: {report:?}"),
        }
    }
}

#[test]
fn a_row_is_checked_up_to_its_last_byte() {
    let read = |offset: i32| {
        format!(
            "mad.wide.u32 %d1, %t, 4, %p; ld.global.u32 %r1, [%d1+{offset}]; st.global.u32 [%d1], %r1;"
        )
    };
    for checks in ["none", "bounds"] {
        assert_eq!(launch(checks, [1, 32], &read(3968)).fault, None);
        assert_eq!(launch(checks, [1, 32], &read(3972)).fault.unwrap().thread, [31, 0, 0]);
        assert_eq!(launch(checks, [1, 32], &read(-4)).fault.unwrap().thread, [0, 0, 0]);
        assert!(matches!(
            launch(checks, [1, 32], &read(2)).fault.unwrap().kind,
            FaultKind::Misaligned(_)
        ));
    }
    let device = Emulator::new("all").device;
    let data = device.alloc(512).unwrap();
    let run = |offset| {
        let shape = Launch::new([1; 3], [32, 1, 1]);
        fault(device.launch(&kernel(&device, &read(offset)), &shape, &[&data.to_le_bytes()]))
    };
    device.fill(data + 256, 1, 252).unwrap();
    assert_eq!((run(256), run(0)), (None, None));
    assert_eq!(run(384).map(|it| (it.kind, it.thread)), Some((FaultKind::Unwritten, [31, 0, 0])));
}

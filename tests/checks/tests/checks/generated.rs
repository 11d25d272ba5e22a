//! Seeded programs, against a comparison of every pair of their accesses.

use std::ops::Range;

use checks::Emulator;
use fastrand::Rng;
use warpsmith_emu::{Event, FaultKind, Launch};

use crate::{fault, kernel};

const BLOCK: u32 = 64;

fn overlap(a: &Range<u32>, b: &Range<u32>) -> bool {
    a.start < b.end && b.start < a.end
}

/// One instruction, in which thread `t` takes element `(start + t * stride) % count`.
struct Access {
    opcode: &'static str,
    size: u32,
    threads: Range<u32>,
    start: u32,
    stride: u32,
    count: u32,
    then: &'static str,
}

impl Access {
    fn random(rng: &mut Rng, like: Option<&Self>) -> Self {
        let opcode = ["ld", "ld", "ld", "st", "ld.volatile", "red.add"][rng.usize(..6)];
        let (first, threads) = (rng.u32(..2 * BLOCK), [1, 2, 40, 128][rng.usize(..4)]);
        let (size, start, stride, count) = match like.filter(|_| rng.bool()) {
            Some(like) => (like.size, like.start + rng.u32(..2), like.stride, like.count),
            None => (
                1 << rng.u32(..4),
                rng.u32(..256),
                [0, 1, 1, 3][rng.usize(..4)],
                16 << rng.u32(..6),
            ),
        };
        let size = if opcode == "red.add" { size.max(4) } else { size };
        let then = ["", "bar.warp.sync -1;", "bar.sync 0;"][rng.usize(..3)];
        Self { opcode, size, threads: first..first + threads, start, stride, count, then }
    }

    fn ptx(&self, space: &str) -> String {
        let Self { opcode, size, threads, start, stride, count, then } = self;
        let (bits, base) = (size * 8, if space == "shared" { "tile" } else { "%p" });
        let (loaded, stored) = if bits == 64 { ("%d3", "%d2") } else { ("%r3", "%t") };
        let operands = if opcode.starts_with("ld") {
            format!("{loaded}, [%d1]")
        } else {
            format!("[%d1], {stored}")
        };
        format!(
            "sub.u32 %r1, %t, {}; setp.lt.u32 %q0, %r1, {}; mad.lo.u32 %r1, %t, {stride}, {start};
             rem.u32 %r1, %r1, {count}; mov.u64 %d1, {base}; mad.wide.u32 %d1, %r1, {size}, %d1;
             cvt.u64.u32 %d2, %t; @%q0 {opcode}.{space}.u{bits} {operands}; {then}\n",
            threads.start,
            threads.len(),
        )
    }

    fn bytes(&self) -> impl Iterator<Item = (u32, Range<u32>)> {
        self.threads.clone().filter(|&t| t < 2 * BLOCK).map(|t| {
            let start = (self.start + t * self.stride) % self.count * self.size;
            (t, start..start + self.size)
        })
    }
}

fn races(program: &[Access], space: &str) -> bool {
    let mut pairs = (0..program.len()).flat_map(|j| (0..=j).map(move |i| (i, j)));
    pairs.any(|(i, j)| {
        let (a, b) = (&program[i], &program[j]);
        let between = |sync: &str| program[i..j].iter().any(|access| access.then == sync);
        let (block_sync, warp_sync) = (between("bar.sync 0;"), between("bar.warp.sync -1;"));
        let unordered = |t: u32, u: u32| match t / BLOCK == u / BLOCK {
            true => !(t == u || block_sync || warp_sync && t / 32 == u / 32),
            false => space == "global",
        };
        [a, b].iter().any(|access| !access.opcode.starts_with("ld"))
            && [a, b].iter().any(|access| !access.opcode.contains('.'))
            && a.bytes().any(|(t, x)| b.bytes().any(|(u, y)| overlap(&x, &y) && unordered(t, u)))
    })
}

#[test]
fn with_barriers_alone_a_race_is_found_exactly_when_there_is_one() {
    let (device, mut racy) = (Emulator::new("races").device, 0);
    let data = device.alloc(4096).unwrap().to_le_bytes();
    for seed in 0..2000 {
        let (mut rng, mut program) = (Rng::with_seed(seed), Vec::new());
        for _ in 0..rng.usize(2..7) {
            program.push(Access::random(&mut rng, program.last()));
        }
        let space = if rng.bool() { "shared" } else { "global" };
        let body: String = program.iter().map(|access| access.ptx(space)).collect();
        let launch = Launch::new([2, 1, 1], [BLOCK, 1, 1]);
        let found = fault(device.launch(&kernel(&device, &body), &launch, &[&data]));
        let expected = races(&program, space).then_some(FaultKind::Race);
        racy += u32::from(expected.is_some());
        assert_eq!(found.map(|fault| fault.kind), expected, "seed {seed}:\n{body}");
    }
    assert!((500..1500).contains(&racy), "{racy}");
}

#[test]
fn a_race_is_found_after_many_other_pages() {
    // Each thread reads its own word, and the last then writes one that `first` read.
    let (device, threads) = (Emulator::new("races").device, 1 << 19);
    let data = device.alloc(4 * threads).unwrap().to_le_bytes();
    for first in [5, 70_000] {
        let body = format!(
            "mad.wide.u32 %d1, %t, 4, %p; ld.global.u32 %r1, [%d1];
             setp.eq.u32 %q0, %t, {}; @%q0 st.global.u8 [%p + {}], 0;",
            threads - 1,
            4 * first + 1
        );
        let launch = Launch::new([threads as u32 / 256, 1, 1], [256, 1, 1]);
        let report =
            fault(device.launch(&kernel(&device, &body), &launch, &[&data])).unwrap().to_string();
        let reader = format!(
            "unordered read by block [{}, 0, 0], thread [{}, 0, 0]",
            first / 256,
            first % 256
        );
        assert!(report.contains(&reader), "{report}");
    }
}

#[test]
fn scattered_reads_are_remembered_after_many_other_pages_and_by_another_stream() {
    // Thread `t` reads the word `scatter(t)`, which leaves no pattern in a page.
    let (device, threads) = (Emulator::new("races").device, 1u32 << 19);
    let scatter = |t: u32| t & !1023 | t.wrapping_mul(2 * t + 1) & 1023;
    let data = device.alloc(4 * threads as usize).unwrap();
    let reads = "mad.lo.u32 %r2, %t, 2, 1; mul.lo.u32 %r2, %r2, %t; bfi.b32 %r2, %r2, %t, 0, 10;
                 mad.wide.u32 %d1, %r2, 4, %p; ld.global.u32 %r1, [%d1];";
    let (launch, place) = (Launch::new([threads / 256, 1, 1], [256, 1, 1]), 4 * scatter(700));
    let reader = "by block [2, 0, 0], thread [188, 0, 0]";

    let last = threads - 1;
    let both =
        format!("{reads} setp.eq.u32 %q0, %t, {last}; @%q0 st.global.u32 [%p + {place}], 0;");
    let found = fault(device.launch(&kernel(&device, &both), &launch, &[&data.to_le_bytes()]));
    assert!(found.as_ref().unwrap().to_string().contains(reader), "{found:?}");

    device.new_stream().launch(&kernel(&device, reads), &launch, &[&data.to_le_bytes()]).unwrap();
    let found = fault(device.new_stream().fill(data + u64::from(place), 0, 4));
    assert!(found.as_ref().unwrap().to_string().contains(reader), "{found:?}");
}

#[test]
fn streams_race_exactly_when_nothing_orders_them() {
    const STREAMS: usize = 3;
    let device = Emulator::new("all").device;
    let data = device.alloc(10_000).unwrap();
    device.fill(data, 0, 10_000).unwrap();
    let kernels = ["ld.global.u8 %r1, [%d1];", "st.global.u8 [%d1], 0;"]
        .map(|access| kernel(&device, &format!("mad.wide.u32 %d1, %t, 1, %p; {access}")));
    let join = |a: [u32; STREAMS], b: [u32; STREAMS]| std::array::from_fn(|s| a[s].max(b[s]));
    let mut outcomes = [0; 2];
    for seed in 0..200 {
        device.synchronize();
        let (mut rng, streams) =
            (Rng::with_seed(seed), [(); STREAMS].map(|()| device.new_stream()));
        let (mut clocks, mut host) = ([[0; STREAMS]; STREAMS], [0; STREAMS]);
        let (mut events, mut past) = (vec![(Event::default(), host)], Vec::new());
        for _ in 0..30 {
            let (s, (event, at_event)) =
                (rng.usize(..STREAMS), events[rng.usize(..events.len())].clone());
            match rng.u32(..12) {
                0 | 1 => events.push((streams[s].record(), clocks[s])),
                2 | 3 => {
                    streams[s].wait(&event);
                    clocks[s] = join(clocks[s], at_event);
                }
                4 => {
                    event.synchronize();
                    host = join(host, at_event);
                }
                5 => {
                    streams[s].synchronize();
                    host = join(host, clocks[s]);
                }
                _ => {
                    let (start, len, write) = (rng.u32(3500..4500), rng.u32(1..400), rng.bool());
                    let (address, range) = (data + u64::from(start), start..start + len);
                    let found = fault(match (rng.bool(), write) {
                        (true, _) => {
                            let launch = Launch::new([1; 3], [len, 1, 1]);
                            streams[s].launch(
                                &kernels[usize::from(write)],
                                &launch,
                                &[&address.to_le_bytes()],
                            )
                        }
                        (false, true) => streams[s].fill(address, 0, len as usize),
                        (false, false) => streams[s].read(address, &mut vec![0; len as usize]),
                    });
                    clocks[s][s] += 1;
                    let known = join(clocks[s], host);
                    let expected =
                        past.iter().any(|&(other, time, ref bytes, wrote): &(usize, _, _, _)| {
                            known[other] < time && (write || wrote) && overlap(bytes, &range)
                        });
                    assert_eq!(
                        found.map(|fault| fault.kind),
                        expected.then_some(FaultKind::Race),
                        "seed {seed}"
                    );
                    outcomes[usize::from(expected)] += 1;
                    past.push((s, clocks[s][s], range, write));
                }
            }
        }
    }
    assert!(outcomes.iter().all(|&count| count > 500), "{outcomes:?}");
}

#[test]
fn kernels_on_two_streams_can_hand_over_through_atomics() {
    for (ordering, expected) in [("acquire", None), ("relaxed", Some(FaultKind::Race))] {
        let Emulator { device, streams, .. } = Emulator::new("races");
        let data = device.alloc(8).unwrap();
        let run = |stream: usize, body: &str| {
            let launch = Launch::new([1; 3], [1; 3]);
            fault(streams[stream].launch(&kernel(&device, body), &launch, &[&data.to_le_bytes()]))
        };
        assert_eq!(run(0, "st.u32 [%p], 7; st.release.gpu.u32 [%p+4], 1;"), None);
        assert_eq!(run(1, &format!("ld.{ordering}.gpu.u32 %r1, [%p+4];")), None);
        assert_eq!(fault(streams[1].read(data, &mut [0; 4])).map(|fault| fault.kind), expected);
    }
}

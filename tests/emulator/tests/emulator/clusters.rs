//! Clusters of several blocks.

use crate::harness::*;
use warpsmith_emu::{Error, Launch};

const SYNC: &str = "barrier.cluster.arrive; barrier.cluster.wait;";

/// `%r2` is the block's rank, and `%r3` the address of `word` in the next block of 3.
fn ring(body: &str) -> String {
    let start = ".shared .u32 word; mov.u32 %r2, %cluster_ctarank; add.u32 %r3, %r2, 1;
        rem.u32 %r3, %r3, 3; mapa.shared::cluster.u32 %r3, word, %r3;
        mov.u32 %r4, %tid.x; setp.eq.u32 %p1, %r4, 0;";
    module("", &(start.to_owned() + &body.replace("SYNC", SYNC)))
        .replace("data) {", "data) .explicitcluster .reqnctapercluster 3 {")
}

#[test]
fn blocks_reach_their_neighbours() {
    let ptx = ring(
        "@%p1 st.shared.u32 [word], %r0; SYNC red.shared::cluster.add.u32 [%r3], 100; SYNC
         ld.shared::cluster.u32 %out, [%r3]; getctarank.shared::cluster.u32 %r5, %r3;
         mad.lo.u32 %out, %r5, 10000, %out; mov.u32 %r5, %clusterid.x;
         mad.lo.u32 %out, %r5, 100000, %out; SYNC",
    );
    let expected = (0..60 * 40).map(|thread| {
        let (cluster, next) = (thread / 120, (thread / 40 + 1) % 3);
        cluster * 100_000 + next * 10_000 + 4000 + cluster * 3 + next
    });
    for device in [device(), checking_device()] {
        assert!(run_on(&device, &ptx, launch(60, 40)).unwrap().0.into_iter().eq(expected.clone()));
    }
}

#[test]
fn many_arrays_stay_apart_in_every_block() {
    let each = |text: &str| (0..40).map(|n| text.replace('N', &n.to_string())).collect::<String>();
    let ptx = ring(&format!(
        "{} {} mov.u32 %out, 0; {}",
        each(".shared .u32 arrayN;"),
        each("mul.lo.u32 %r5, %r2, N; st.shared.u32 [arrayN], %r5;"),
        each("ld.shared.u32 %r5, [arrayN]; add.u32 %out, %out, %r5;")
    ));
    for device in [device(), checking_device()] {
        assert_eq!(run_on(&device, &ptx, launch(3, 1)).unwrap().0, [0, 780, 1560]);
    }
}

#[test]
fn a_grid_is_whole_clusters() {
    let refused = run_on(&device(), &ring(""), Launch::new([4, 1, 1], [1, 1, 1]));
    assert!(matches!(refused, Err(Error::InvalidLaunch(why)) if why.contains("[3, 1, 1]")));
}

#[test]
fn misuse_is_reported() {
    for (body, title) in [
        ("setp.eq.u32 %p2, %r2, 1; @%p2 exit; SYNC SYNC", ""),
        (
            "SYNC @%p1 st.shared.u32 [word], 1; ld.shared::cluster.u32 %out, [%r3]; SYNC",
            "data race on shared memory between blocks",
        ),
        (
            "barrier.cluster.arrive; @%p1 st.shared.u32 [word], 1; barrier.cluster.wait;
             ld.shared::cluster.u32 %out, [%r3]; SYNC",
            "data race on shared memory between blocks",
        ),
        ("SYNC ld.shared::cluster.u32 %out, [%r3];", "access to the shared memory of a block that"),
        ("SYNC ld.shared::cluster.u32 %out, [%r3+4];", "out-of-bounds read of 4 bytes at shared"),
        ("mapa.shared::cluster.u32 %r3, word, 3;", "a cluster of 3 has no block of rank 3"),
        ("barrier.cluster.wait;", "a thread's arrivals"),
        ("setp.eq.u32 %p2, %t, 0; @%p2 bar.sync 1; SYNC", "deadlock"),
        ("setp.lt.u32 %p2, %t, 32; @%p2 bar.sync 1; SYNC", "deadlock"),
    ] {
        assert_report(&ring(body), launch(3, 64), title);
    }
}

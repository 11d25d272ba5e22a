use warpsmith_device::atomic::Ordering::Relaxed;
use warpsmith_device::*;

/// `x ↦ a·x + b`. Composing these is associative, but not commutative.
pub type Affine = [u32; 2];

pub fn compose([a, b]: Affine, [c, d]: Affine) -> Affine {
    [a.wrapping_mul(c), b.wrapping_mul(c).wrapping_add(d)]
}

#[kernel(instances(<u8>, <f32>, <u64>, <[u8; 7]>, <[u32; 5]>))]
pub fn shuffles<T: Pod>(input: &[T], out: Disjoint<[T; 4]>) {
    let value = input[thread::global_rank()];
    let from = warp::lane() * 7 + 3;
    let results = [
        warp::shuffle(value, from),
        warp::shuffle_up(value, 3),
        warp::shuffle_down(value, 5),
        warp::shuffle_xor(value, 9),
    ];
    out.into_iter().for_each(|(_, out)| *out = results);
}

#[kernel]
pub fn votes(input: &[u64], out: Disjoint<[u32; 5]>) {
    let value = input[thread::global_rank()];
    let odd = value % 2 == 1;
    warp::sync();
    let results = [
        warp::all(odd).into(),
        warp::any(odd).into(),
        warp::ballot(odd),
        warp::match_any(value),
        warp::match_all(value).into(),
    ];
    out.into_iter().for_each(|(_, out)| *out = results);
}

#[kernel]
pub fn folds(input: &[Affine], out: Disjoint<[Affine; 6]>) {
    let value = input[thread::global_rank()];
    let results = [
        warp::reduce(value, compose),
        warp::inclusive_scan(value, compose),
        block::reduce(value, compose),
        block::inclusive_scan(value, compose),
        block::exclusive_scan(value, [3, 4], compose),
        block::broadcast(value),
    ];
    out.into_iter().for_each(|(_, out)| *out = results);
}

#[kernel]
pub fn voting_barriers(limit: u32, out: Disjoint<[u32; 3]>) {
    let vote = thread::rank() < limit;
    let results =
        [block::sync_all(vote).into(), block::sync_any(vote).into(), block::sync_count(vote)];
    out.into_iter().for_each(|(_, out)| *out = results);
}

/// Keeps the odd values, with one atomic for each group of lanes.
#[kernel]
pub fn compact(input: &[u32], count: &Atomic<u32>, out: &[Cell<u32>]) {
    for value in grid::stride(input.len()).map(|i| input[i]).filter(|value| value % 2 == 1) {
        let group = warp::active();
        let start = if group.rank() == 0 { count.fetch_add(group.size(), Relaxed) } else { 0 };
        out[(group.broadcast(start) + group.rank()) as usize].set(value);

        assert!(group.all(true) && !group.any(false));
        assert_eq!((group.ballot(true), group.match_any(1_u8)), (group.mask(), group.mask()));
        let next = warp::lane() + 1;
        assert_eq!(
            group.shuffle(warp::lane(), next),
            (u64::from(group.mask()) >> next & 1 == 1).then_some(next)
        );
        group.sync();
    }
}

/// Each round, every thread takes the value of the thread one block further on.
#[kernel]
pub fn rotate_grid(rounds: u32, values: &[Cell<u32>]) {
    let i = thread::global_rank();
    for _ in 0..rounds {
        let value = values[(i + block::size() as usize) % values.len()].get();
        grid::sync();
        values[i].set(value);
        grid::sync();
    }
}

/// Spreads the largest value to every thread, one neighbour at a time.
#[kernel]
pub fn converge(values: &[Cell<u32>], rounds: Slot<u32>) {
    let (i, mut count) = (thread::global_rank(), 0);
    loop {
        let (mine, next) = (values[i].get(), values[(i + 1) % values.len()].get());
        if !grid::sync_any(next > mine) {
            break;
        }
        values[i].set(mine.max(next));
        grid::sync();
        count += 1;
    }
    rounds.set(count);
}

#[kernel]
pub fn only_matches(out: Slot<u32>) {
    out.set(warp::match_any(1_u32));
}

#[kernel]
pub fn group_under_rank(mut out: Slot<u32>) {
    let group = warp::active();
    let lanes = if thread::global_rank() < 64 { group.ballot(true) } else { 0 };
    out.get_mut().into_iter().for_each(|out| *out = lanes);
}

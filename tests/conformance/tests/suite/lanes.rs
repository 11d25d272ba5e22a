use conformance::{assert_refused, open};
use test_kernels::lanes::*;
use warpsmith::Result;

fn check<const N: u32>() -> Result<()> {
    let (device, kernels) = open()?;
    let (values, size, mut out) = (crate::random(192), N as usize, device.zeros(192)?);
    let (kernel, input) = (kernels.get(operations::<N>)?, device.upload(&values)?);
    kernel.grid(2).block(96).launch(&input, &mut out)?;
    for (i, got) in out.to_vec()?.into_iter().enumerate() {
        let (group, rank) = (&values[i / size * size..][..size], i % size);
        let other = |from: Option<usize>| {
            u64::from(*from.and_then(|it| group.get(it)).unwrap_or(&group[rank]))
        };
        let digits =
            |all: &[u32]| all.iter().fold(0, |sum, &value| sum << 4 | u64::from(value % 16));
        let expected = [
            other(Some((rank * 3 + 1) % size)),
            other(rank.checked_sub(1)),
            other(Some(rank + 3)),
            other(Some(rank ^ 1)),
            group.iter().rev().fold(0, |bits, value| bits << 1 | u64::from(value % 2 == 0)),
            group.iter().any(|value| value % 8 == 0).into(),
            group.iter().all(|value| value % 8 != 0).into(),
            digits(group),
            digits(&group[..=rank]),
            rank as u64,
        ];
        assert_eq!(got, if i % 96 / size % 3 == 1 { [0; 10] } else { expected }, "thread {i}");
    }
    assert_refused(kernel.grid(1).block(48).launch(&input, &mut out), "multiple of 32");
    Ok(())
}

#[test]
fn each_group_works_alone() -> Result<()> {
    check::<2>().and(check::<8>()).and(check::<16>())
}

#[test]
fn groups_own_rows_and_loop_apart() -> Result<()> {
    let (device, kernels) = open()?;
    let mut values = Vec::from_iter(
        crate::random(37 * 6).iter().zip(0..).map(|(word, i)| word >> (8 + i / 6 % 20)),
    );
    let mut rows = device.upload(&values)?;
    kernels.get(shrink_rows)?.grid(2).block(32).launch(rows.view_mut([37, 6])?, 100)?;
    for row in values.chunks_mut(6) {
        while row.iter().sum::<u32>() > 100 {
            row.iter_mut().for_each(|x| *x /= 2);
        }
    }
    assert_eq!(rows.to_vec()?, values);
    Ok(())
}

//! More than 2^32 elements.

use warpsmith::prelude::*;
use warpsmith::{Result, Selector};

const LEN: usize = (1 << 32) + 70_001;

fn byte(index: usize) -> u8 {
    (index % 251) as u8
}

/// How many of the indices give this byte.
fn count(byte: usize) -> usize {
    (LEN - byte).div_ceil(251)
}

#[test]
#[ignore = "needs a GPU with 20 GB free"]
fn every_end_takes_more_than_2_to_the_32_elements() -> Result<()> {
    let device = Device::open(Selector::Cuda(0))?;
    let mut bytes: Buffer<u8> = device.par_range(0..LEN).map(byte).collect()?;
    assert_eq!(bytes.slice(LEN - 3..)?.to_vec()?, [3, 2, 1].map(|back| byte(LEN - back)));
    let total: usize = bytes.par_iter().map(|&x| usize::from(x)).sum()?;
    assert_eq!(total, (0..251).map(|byte| byte * count(byte)).sum::<usize>());
    let last = (count(250) - 1) * 251 + 250;
    assert_eq!(bytes.par_iter().enumerate().max_by_key(|it| it.1)?, Some((last, 250)));

    let kept: Buffer<u8> =
        bytes.par_iter().enumerate().filter(|it| it.0 != 5).map(|it| *it.1).collect()?;
    assert_eq!(kept.len(), LEN - 1);
    assert!(kept.par_iter().enumerate().all(|(i, &x)| x == byte(i + usize::from(i >= 5)))?);
    drop(kept);
    let running = bytes.par_iter().copied().inclusive_scan(|| 0, u8::wrapping_add)?;
    let through =
        |end: usize| (end / 251 * (250 * 251 / 2) + end % 251 * (end % 251 + 1) / 2) as u8;
    assert!(running.par_iter().enumerate().all(|(i, &x)| x == through(i))?);
    drop(running);

    let counts: [usize; 251] = std::array::from_fn(count);
    let starts = device
        .upload(&Vec::from_iter((0..=251).map(|byte| counts[..byte].iter().sum::<usize>())))?;
    let starts = starts.capture();
    let is_in_place =
        |at: usize, x: u8| (starts[usize::from(x)]..starts[usize::from(x) + 1]).contains(&at);
    bytes.par_sort()?;
    assert!(bytes.par_iter().enumerate().all(|(i, &x)| is_in_place(i, x))?);
    bytes.par_sort_by(|a, b| b.cmp(a))?;
    assert!(bytes.par_iter().enumerate().all(|(i, &x)| is_in_place(LEN - 1 - i, x))?);

    let failing = device.par_range(0..LEN).for_each(|i| assert!(i != LEN - 2));
    assert_eq!(crate::failures::panic_of(failing).element, Some(LEN - 2));
    Ok(())
}

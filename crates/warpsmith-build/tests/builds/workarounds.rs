//! Each workaround, on the compiler's real output: the form that another compiler gets wrong is in
//! the PTX with the workaround off, and is gone with it on. The canary looks for the same forms.

use std::collections::HashSet;
use std::sync::LazyLock;

use warpsmith_build::internal::patterns::{KERNELS, chains_extremes, faults, holds, is};
use warpsmith_ptx::Operand;

use crate::fixture::{DEVICE, Fixture, assert_has};

static FIXTURE: LazyLock<Fixture> = LazyLock::new(|| Fixture::new("workarounds", DEVICE, KERNELS));
static PTX: LazyLock<String> = LazyLock::new(|| FIXTURE.ptx());

#[track_caller]
fn check(workaround: &str, functions: &[&str]) {
    let without = FIXTURE.builder().disable_passes(workaround).compile().unwrap();
    let expected: Vec<_> = functions.iter().map(|function| (workaround, *function)).collect();
    assert_eq!(faults(without.as_str()).unwrap(), expected);
    assert_eq!(faults(&PTX).unwrap(), []);
}

#[test]
fn two_indices_that_wrap_are_two_loads() {
    check("narrow-indices", &["byte_indices", "short_indices", "word_indices"]);
}

#[test]
fn neighbours_that_cannot_wrap_share_one_address() {
    let has_other_addresses = holds(&PTX, "neighbouring_indices", |code| {
        let loads = code.iter().filter(|it| is(it, "ld", "global"));
        let bases = loads.map(|load| match load.operands[1] {
            Operand::Address(base, _) => base,
            _ => None,
        });
        bases.collect::<HashSet<_>>().len() != 1
    });
    assert_eq!(has_other_addresses, Ok(false));
}

#[test]
fn a_16_bit_negation_is_narrowed_before_it_is_used() {
    check("short-negation", &["short_negation", "short_magnitude"]);
}

#[test]
fn a_16_bit_sum_is_extended_in_two_steps() {
    check("short-indices", &["wrapping_byte_address"]);
}

#[test]
fn a_loop_whose_counter_wraps_is_not_unrolled() {
    check("wrapping-loops", &["large_steps"]);
}

#[test]
fn a_byte_argument_is_not_extended_by_its_load() {
    check("byte-parameters", &["carries"]);
}

#[test]
fn a_float_is_narrowed_before_part_of_it_is_stored() {
    check("narrow-stores", &["narrow_store"]);
}

#[test]
fn the_bits_of_a_converted_flag_are_not_converted_at_once() {
    check("flag-conversions", &["flag_bits"]);
}

#[test]
fn extremes_over_a_negation_are_kept_apart() {
    check("negated-extremes", &["negated_minimum", "rectified_minimum", "subtracted_maximum"]);
    assert_eq!(holds(&PTX, "plain_minimum", chains_extremes), Ok(true));
}

#[test]
fn an_unknown_pass_is_refused() {
    let error = FIXTURE.builder().disable_passes("narrow").compile().unwrap_err();
    assert_has(&error.to_string(), &["`narrow`", "narrow-indices"]);
}

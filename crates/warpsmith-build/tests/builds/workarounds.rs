//! Each workaround, on the compiler's real output: the form that another compiler gets wrong is in
//! the PTX with the workaround off, and is gone with it on.

use std::collections::HashSet;
use std::sync::LazyLock;

use warpsmith_ptx::{Instruction, Literal, Operand, Statement};

use crate::fixture::{DEVICE, Fixture, assert_has};

static FIXTURE: LazyLock<Fixture> = LazyLock::new(|| {
    Fixture::new("workarounds", DEVICE, include_str!("../kernels/workarounds.rs"))
});
static PTX: LazyLock<String> = LazyLock::new(|| FIXTURE.ptx());

/// Whether the instructions of the function with this in its name pass `test`.
fn holds(ptx: &str, function: &str, test: fn(&[&Instruction<'_>]) -> bool) -> bool {
    fn gather<'a>(block: &'a [Statement<'a>], code: &mut Vec<&'a Instruction<'a>>) {
        for statement in block {
            match statement {
                Statement::Instruction(instruction) => code.push(instruction),
                Statement::Block(inner) => gather(inner, code),
                _ => {}
            }
        }
    }
    let hopper: String =
        ptx.split_inclusive('\n').filter_map(|it| it.strip_prefix("//sm_90|")).collect();
    let ptx = if hopper.contains(function) { &hopper } else { ptx };
    let (module, mut code) = (warpsmith_ptx::parse(ptx).unwrap(), Vec::new());
    let named = module.functions.iter().filter(|it| it.name.contains(function));
    gather(named.filter_map(|it| it.body.as_ref()).next().unwrap(), &mut code);
    test(&code)
}

#[track_caller]
fn check(workaround: &str, functions: &[&str], is_faulty: fn(&[&Instruction<'_>]) -> bool) {
    let without = FIXTURE.builder().disable_passes(workaround).compile().unwrap();
    for function in functions {
        assert!(holds(without.as_str(), function, is_faulty), "{function} needs no workaround");
        assert!(!holds(&PTX, function, is_faulty), "{function} has the faulty form");
    }
}

fn is(instruction: &Instruction<'_>, opcode: &str, modifier: &str) -> bool {
    instruction.opcode == opcode && instruction.modifiers.contains(&modifier)
}

/// Whether the result of an instruction that passes `first` is, unchanged, an input of one that
/// passes `second`.
fn feeds(
    code: &[&Instruction<'_>],
    first: impl Fn(&Instruction<'_>) -> bool,
    second: impl Fn(&Instruction<'_>) -> bool,
) -> bool {
    let mut results = HashSet::new();
    code.iter().any(|instruction| {
        let Some((Operand::Name(output), inputs)) = instruction.operands.split_first() else {
            return second(instruction) && uses(&instruction.operands, &results);
        };
        let is_fed = uses(inputs, &results);
        match first(instruction) || (is_fed && instruction.opcode == "mov") {
            true => results.insert(*output),
            false => results.remove(output),
        };
        is_fed && second(instruction)
    })
}

fn uses(operands: &[Operand<'_>], registers: &HashSet<&str>) -> bool {
    operands.iter().any(|it| matches!(it, Operand::Name(name) if registers.contains(name)))
}

#[test]
fn two_indices_that_wrap_are_two_loads() {
    check("narrow-indices", &["byte_indices", "short_indices", "word_indices"], |code| {
        code.iter().filter(|it| is(it, "ld", "global")).count() < 2
    });
}

#[test]
fn neighbours_that_cannot_wrap_share_one_address() {
    assert!(holds(&PTX, "neighbouring_indices", |code| {
        let loads = code.iter().filter(|it| is(it, "ld", "global"));
        let bases = loads.map(|load| match load.operands[1] {
            Operand::Address(base, _) => base,
            _ => None,
        });
        bases.collect::<HashSet<_>>().len() == 1
    }));
}

#[test]
fn a_16_bit_negation_is_narrowed_before_it_is_used() {
    check("short-negation", &["short_negation", "short_magnitude"], |code| {
        let negates = |it: &Instruction<'_>| {
            is(it, "neg", "s16")
                || is(it, "abs", "s16")
                || (is(it, "sub", "s16") && it.operands[1] == Operand::Literal(Literal::Int(0)))
        };
        feeds(code, negates, |it| matches!(it.opcode, "cvt" | "setp"))
    });
}

#[test]
fn a_byte_argument_is_not_extended_by_its_load() {
    check("byte-parameters", &["carries"], |code| code.iter().any(|it| is(it, "ld", "s8")));
}

#[test]
fn a_float_is_narrowed_before_part_of_it_is_stored() {
    check("narrow-stores", &["narrow_store"], |code| {
        feeds(code, |it| is(it, "mul", "f32"), |it| is(it, "st", "b16"))
    });
}

#[test]
fn the_bits_of_a_converted_flag_are_not_converted_at_once() {
    check("flag-conversions", &["flag_bits"], |code| {
        feeds(code, |it| is(it, "cvt", "f32"), |it| matches!(it.opcode, "cvt" | "st"))
    });
}

#[test]
fn extremes_over_a_negation_are_kept_apart() {
    fn are_chained(code: &[&Instruction<'_>]) -> bool {
        let is_extreme = |it: &Instruction<'_>| matches!(it.opcode, "min" | "max");
        feeds(code, is_extreme, is_extreme)
    }
    check(
        "negated-extremes",
        &["negated_minimum", "rectified_minimum", "subtracted_maximum"],
        are_chained,
    );
    assert!(holds(&PTX, "plain_minimum", are_chained));
}

#[test]
fn an_unknown_pass_is_refused() {
    let error = FIXTURE.builder().disable_passes("narrow").compile().unwrap_err();
    assert_has(&error.to_string(), &["`narrow`", "narrow-indices"]);
}

//! The host builds `test-kernels` with its feature `host-only`, and the GPU without.

use conformance::{assert_refused, open};
use test_kernels::layouts::{self, *};
use warpsmith::Result;

/// How `Swapped` differs, when `path` leads to it.
fn swapped(path: &str) -> String {
    format!(
        "the field `{path}b: u32` (offset 0, size 4) on the host, but the field `{path}a: u32` \
         (offset 0, size 4) in the PTX"
    )
}

#[test]
fn the_error_names_the_kernel_the_parameter_the_field_and_the_likely_cause() -> Result<()> {
    let (_, kernels) = open()?;
    let place =
        "`test_kernels::layouts::slice` does not match the PTX: the type in `p` is `Swapped`";
    for text in [place, &swapped(""), "`Builder::features`"] {
        assert_refused(kernels.get(layouts::slice), text);
    }
    Ok(())
}

#[test]
fn fields_are_compared_in_every_kind_of_parameter() -> Result<()> {
    let (_, kernels) = open()?;
    macro_rules! check {
        ($($name:ident)*) => {$(assert_refused(kernels.get(layouts::$name), &swapped(""));)*};
    }
    check!(reference slice pointer cells slot disjoint strided chunks disjoint_chunks view);
    check!(disjoint_view rows tiles segments disjoint_segments shared raw_shared tensor_map carried);
    assert_refused(kernels.get(associated::<bool>), &swapped("first.first."));
    Ok(())
}

#[test]
fn fields_are_compared_in_every_kind_of_struct() -> Result<()> {
    let (_, kernels) = open()?;
    macro_rules! check {
        ($($type:ty => $text:expr,)*) => {$(assert_refused(kernels.get(by_value::<$type>), &$text);)*};
    }
    check! {
        Swapped => swapped(""),
        [Swapped; 2] => swapped(""),
        Nested => swapped("items."),
        Transparent => swapped("0."),
        Pair<[Swapped; 2]> => swapped("first."),
        Tuple => "`1: u32` (offset 4, size 4) on the host, but the field `1: f32`",
        Row<3> => "`values: [u32; 3]` (offset 0, size 12) on the host, but the field `values: [f32; 3]`",
        Packed<u16> => "`own: u32` (offset 1, size 4) on the host, but the field `own: f32`",
        Packed<Foreign> => "`own: u32` (offset 1, size 4) on the host, but the field `own: f32`",
        Longer => "`extra: u32` (offset 4, size 4) on the host, but no such field in the PTX",
        Real => "`u32` (size 4, alignment 4) on the host, but `f32`",
    }
    Ok(())
}

#[test]
fn fields_are_compared_in_statics() -> Result<()> {
    let (_, kernels) = open()?;
    assert_refused(kernels.set(&CONSTANT, &Swapped { a: 3, b: 4 }), &swapped(""));
    assert_refused(kernels.read(&GLOBAL), &swapped(""));
    Ok(())
}

#[test]
fn parameters_that_change_places_are_refused() -> Result<()> {
    let (_, kernels) = open()?;
    assert_refused(
        kernels.get(reordered),
        "`a` is parameter 1 on the host, but parameter 2 in the",
    );
    Ok(())
}

#[test]
fn differences_that_do_no_harm_are_accepted() -> Result<()> {
    let (device, kernels) = open()?;
    let mut out = device.zeros(1)?;
    kernels.get(renamed)?.cover(1).launch(7, 2, &mut out)?;
    assert_eq!(out.to_vec()?, [7 - 2]);

    // Its fields' types are in other modules, lack a marker, or are described on one side only.
    let value = Same {
        moved: Moved { a: 1, marker: Default::default() },
        r#type: Pair { first: Foreign(10), second: Foreign(20) },
        by_hand: Foreign(300),
    };
    kernels.get(same)?.cover(1).launch(value, &mut out)?;
    assert_eq!(out.to_vec()?, [1 + 20 + 300]);
    kernels.get(by_value::<Foreign>)?;
    kernels.get(by_value::<Pair<Foreign>>)?;
    Ok(())
}

#[test]
fn a_manifest_without_fields_is_compared_without_them() -> Result<()> {
    let (device, _) = open()?;
    let ptx = warpsmith::include_kernels!(test_kernels).as_str();
    // SAFETY: a reader ignores the renamed key, and nothing is launched.
    let kernels = unsafe { device.load_ptx(&ptx.replace(r#""fields":"#, r#""unknown":"#)) }?;
    kernels.get(by_value::<Nested>)?;
    assert_refused(kernels.get(by_value::<Longer>), "`Longer` (size 8, alignment 4) on the host");
    Ok(())
}

#[test]
fn variants_tags_and_fields_of_other_types_are_compared() -> Result<()> {
    let (_, kernels) = open()?;
    macro_rules! check {
        ($($type:ty => $text:expr,)*) => {$(assert_refused(kernels.get(restricted::<$type>), &$text);)*};
    }
    check! {
        Order => "`Second: Order` (offset 0, size 1) on the host, but the field `First: Order`",
        Numbers => "the variant `Low` as 1 in byte 0 on the host, but as 2 in byte 0 in the PTX",
        Tags => "the variant `Empty` as zeros on the host, but as 1 in byte 0",
        Payload => "`Full.0: u32` (offset 4, size 4) on the host, but no such field",
        Flag => "`0: bool` (offset 0, size 1) on the host, but the field `0: u8`",
        Disguised => "`DeviceCopy` on the host, but `Pod` in the PTX",
        (Foreign, [Option<Numbers>; 2]) => "the variant `1.",
        Option<Swapped> => swapped("Some.0."),
    }
    assert_refused(
        kernels.get(members),
        "the type in `p.swapped` is `Swapped`, which has the field `b",
    );
    Ok(())
}

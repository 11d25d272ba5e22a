//! Host code that rustc must refuse. Each case also compiles with one line put right, which shows
//! that it fails for that line.
#![cfg(doctest)]

macro_rules! misuses {
    ($($name:ident: $wrong:literal => $right:literal;)*) => {$(
        #[doc = misuses!(@test "compile_fail", $wrong)]
        #[doc = misuses!(@test "no_run", $right)]
        fn $name() {}
    )*};
    (@test $mode:literal, $line:literal) => {
        concat!(
            "```", $mode, "\n",
            "use test_kernels::{*, gpu_kernels::*};\n",
            "let (device, kernels) = conformance::open()?;\n",
            "let (mut a, mut b) = (device.zeros::<u32>(8)?, device.zeros::<u32>(8)?);\n",
            "let (mut x, mut y) = (device.zeros::<f32>(8)?, device.zeros::<f32>(8)?);\n",
            "let copy = kernels.get(copy)?;\n",
            "let copy = copy.cover(8);\n",
            "macro_rules! network { ($weights:expr, $out:expr, $total:expr) => { members::NetworkArgs {\n",
            "    layer: members::LayerArgs { weights: $weights.as_slice().view([8, 1])?, bias: None, activation: members::Activation::None },\n",
            "    nothing: (), outputs: members::OutputsArgs($out, $total),\n",
            "} } }\n",
            $line, "\n",
            "Ok::<(), warpsmith::Error>(())\n",
            "```\n",
        )
    };
}

misuses! {
    one_buffer_as_input_and_output: "copy.launch(&a, &mut a)?;" => "copy.launch(&a, &mut b)?;";
    overlapping_parts: "copy.launch(a.slice(..5)?, a.slice_mut(3..)?)?;"
        => "let (l, r) = a.split_at_mut(4)?; copy.launch(l.as_slice(), r)?;";
    output_without_mut: "copy.launch(&a, &b)?;" => "copy.launch(&a, &mut b)?;";
    cells_without_mut: "kernels.get(views::scatter::<f32>)?.cover(8).launch(&a, &x, &mut y)?;"
        => "kernels.get(views::scatter::<f32>)?.cover(8).launch(&a, &mut x, &mut y)?;";
    wrong_element_type: "copy.launch(&x, &mut b)?;" => "copy.launch(&a, &mut b)?;";
    missing_argument: "copy.launch(&a)?;" => "copy.launch(&a, &mut b)?;";
    host_memory_as_argument: "copy.launch(&[0_u32; 8][..], &mut b)?;" => "copy.launch(&device.upload(&[0_u32; 8])?, &mut b)?;";
    unsafe_kernel_without_unsafe: "kernels.get(raw::neighbours)?.grid(1).launch(&mut a)?;"
        => "unsafe { kernels.get(raw::neighbours)?.grid(1).launch(&mut a)? };";
    foreign_ptx_without_unsafe: "device.load_ptx(\"\")?;" => "unsafe { device.load_ptx(\"\")? };";
    dereferencing_device_memory: "let _ = a[0];" => "let _ = a.to_vec()?[0];";
    host_slice_of_device_memory: "let _ = a.host()?;" => "let _ = device.pinned::<u32>(8)?.host()?;";
    host_slice_kept_across_a_launch:
        "let mut m = device.managed::<u32>(8)?; let h = m.host()?; copy.launch(&a, &mut m)?; drop(h);"
        => "let mut m = device.managed::<u32>(8)?; let h = m.host()?; drop(h); copy.launch(&a, &mut m)?;";
    buffer_of_pointers: "device.zeros::<&'static u32>(8)?;" => "device.zeros::<usize>(8)?;";
    zeros_of_an_enum: "device.zeros::<data::Shape>(8)?;" => "device.filled(data::Shape::Point, 8)?;";
    unwritten_flags: "device.uninit::<bool>(8)?;" => "device.uninit::<u8>(8)?;";
    unwritten_flags_from_the_pool: "device.uninit_on::<bool>(device.default_stream(), 8)?;"
        => "device.uninit_on::<u8>(device.default_stream(), 8)?;";
    zeroing_an_enum: "device.default_stream().zero(&mut device.upload(&[Some(1_u8)])?)?;"
        => "device.default_stream().fill(&mut device.upload(&[Some(1_u8)])?, None)?;";
    buffer_of_a_supertype: "fn f(b: warpsmith::Buffer<fn(&u8)>) -> warpsmith::Buffer<fn(&'static u8)> { b }"
        => "fn f(b: warpsmith::Buffer<fn(&u8)>) -> warpsmith::Buffer<fn(&u8)> { b }";
    cast_to_flags: "a.cast::<bool>()?;" => "a.cast::<u8>()?;";
    cast_of_padding: "device.upload(&[(1_u8, 2_u16)])?.as_slice().cast::<u32>()?;"
        => "device.upload(&[[1_u16, 2]])?.as_slice().cast::<u32>()?;";
    bytes_written_into_flags: "device.upload(&[true])?.as_slice_mut().cast_mut::<u8>()?;"
        => "device.upload(&[1_i8])?.as_slice_mut().cast_mut::<u8>()?;";
    cells_of_flags: "device.upload(&[true])?.capture_cells();" => "device.upload(&[1_u8])?.capture_cells();";
    one_buffer_in_two_fields: "kernels.get(members::forward)?.cover(1).launch(&b, network!(b, &mut a, Some(&mut a)), 0)?;"
        => "kernels.get(members::forward)?.cover(1).launch(&b, network!(b, &mut a, None), 0)?;";
    output_field_without_mut: "kernels.get(members::forward)?.cover(1).launch(&b, network!(b, &a, None), 0)?;"
        => "kernels.get(members::forward)?.cover(1).launch(&b, network!(b, &mut a, None), 0)?;";
    outputs_shared_by_reference: "kernels.get(members::forward)?.cover(1).launch(&b, &network!(b, &mut a, None), 0)?;"
        => "kernels.get(members::forward)?.cover(1).launch(&b, &mut network!(b, &mut a, None), 0)?;";
    optional_output_shared_by_reference: "kernels.get(members::forward)?.cover(1).launch(&b, network!(b, &mut a, &Some(&mut device.zeros::<u32>(1)?)), 0)?;"
        => "kernels.get(members::forward)?.cover(1).launch(&b, network!(b, &mut a, &mut Some(&mut device.zeros::<u32>(1)?)), 0)?;";
    calling_a_kernel: "add(1, 2);" => "kernels.get(add)?;";
}

//! Floating-point arithmetic in every precision.

use super::{Amend, HALVES, List};

fn single(bits: u64) -> f32 {
    f32::from_bits(bits as u32)
}

pub(super) fn add(list: &mut List) {
    list.same("{add,sub,mul}{,.rn,.rz,.rm,.rp}{,.ftz}{,.sat}", "f32", 2);
    list.same("{fma,mad}.{rn,rz,rm,rp}{,.ftz}{,.sat}", "f32", 3);
    list.same("div.{rn,rz,rm,rp}{,.ftz}", "f32", 2);
    list.same("{rcp,sqrt}.{rn,rz,rm,rp}{,.ftz}", "f32", 1);
    list.same("{abs,neg}{,.ftz}", "f32", 1);
    list.same("{min,max}{,.ftz}{,.NaN}{,.xorsign.abs}", "f32", 2);
    list.same("{add,sub,mul}{,.rn,.rz,.rm,.rp}", "f64", 2);
    list.same("{fma,mad}.{rn,rz,rm,rp}", "f64", 3);
    list.same("{div.rn,div.rz,div.rm,div.rp,min,max}", "f64", 2);
    list.same("{rcp,sqrt}.{rn,rz,rm,rp}", "f64", 1);
    list.plain("{abs,neg}", "f64", "b64", &["f64"]);
    for (ty, bits) in [("f32", "b32"), ("f64", "b64")] {
        list.plain("copysign", ty, bits, &[ty, ty]);
        list.plain("testp.{finite,infinite,number,notanumber,normal,subnormal}", ty, "pred", &[ty]);
    }
    halves(list);
    underflows(list);
    approximations(list);
}

/// Results just below the least normal number, where `.ftz` and rounding meet.
fn underflows(list: &mut List) {
    let mut near = |pattern, ty, output, code: &str| {
        let code = format!("and.b32 %a, %a, 7; and.b32 %b, %b, 15; {code}");
        list.with(pattern, ty, &code, &[output], &["count"; 2]).named("underflow");
    };
    let factors = "add.u32 %a, %a, 0x800000; sub.u32 %b, 0x3F800000, %b;";
    near("mul.{rn,rz,rm,rp}.ftz", "f32", "f32", &format!("{factors} OP %w, %a, %b;"));
    let small = "mul.lo.u32 %a, %a, 0x400000; sub.u32 %b, 0xB3800000, %a; mov.b32 %a, 0x800000;";
    near("fma.{rn,rz,rm,rp}.ftz", "f32", "f32", &format!("{small} OP %w, %a, %b, %a;"));
    let ratio = "sub.u32 %a, 0xFFFFFF, %a; sub.u32 %b, 0x40000002, %b; OP %w, %a, %b;";
    near("div.{rn,rz,rm,rp}.ftz", "f32", "f32", ratio);
    near("rcp.{rn,rz,rm,rp}.ftz", "f32", "f32", "add.u32 %a, %a, 0x7E7FFFFE; OP %w, %a;");
    let wide = ".reg .b64 %v; mad.wide.s32 %v, %b, -0x4000000, 0x3810000000000000; OP %w, %v;";
    near("cvt.{rn,rz,rm,rp}.ftz.f32", "f64", "f32", wide);
    let halves = "add.u32 %a, %a, 0x400; sub.u32 %b, 0x3C00, %b; OP %w, %a, %b;";
    near("mul.ftz", "f16x2", "f16x2", halves);
}

fn halves(list: &mut List) {
    for ty in HALVES {
        let (ftz, sat) = if ty.starts_with('f') { ("{,.ftz}", "{,.sat}") } else { ("", "") };
        list.same(&format!("{{add,sub,mul}}{{,.rn}}{ftz}{sat}"), ty, 2);
        list.same(&format!("fma.rn{ftz}{sat}"), ty, 3);
        list.same(&format!("fma.rn{ftz}.relu"), ty, 3);
        list.same(&format!("{{abs,neg}}{ftz}"), ty, 1);
        list.same(&format!("{{min,max}}{ftz}{{,.NaN}}{{,.xorsign.abs}}"), ty, 2);
    }
}

/// The emulator rounds these correctly or nearly so, and the bounds allow for the GPU's error.
fn approximations(list: &mut List) {
    list.same("div.{approx,full}{,.ftz}", "f32", 2).within(3, 0.0);
    list.same("{rcp,sqrt,rsqrt,ex2}.approx{,.ftz}", "f32", 1).within(3, 0.0);
    list.same("lg2.approx{,.ftz}", "f32", 1).within(4, 2f64.powi(-22));
    list.same("{sin,cos}.approx{,.ftz}", "f32", 1)
        .within(0, 2f64.powf(-14.7))
        .only(|[a, ..]| !single(a).is_finite() || single(a).abs() <= 100.0 * std::f32::consts::PI);
    list.same("tanh.approx", "f32", 1).within(1 << 13, 0.0);
    list.same("rsqrt.approx", "f64", 1).within(3, 0.0);
    // These compute only the upper half of the result.
    list.same("{rcp,rsqrt}.approx.ftz", "f64", 1).within(2 << 32, 0.0);
    for ty in HALVES {
        let ftz = if ty.starts_with('b') { ".ftz" } else { "" };
        list.same(&format!("{{tanh.approx,ex2.approx{ftz}}}"), ty, 1).within(2, 0.0);
    }
}

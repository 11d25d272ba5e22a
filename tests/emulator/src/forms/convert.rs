//! `cvt`.

use super::{Amend, List};
use crate::inputs::{Kind, bits};

const WHOLE: [Kind; 8] = ["u8", "u16", "u32", "u64", "s8", "s16", "s32", "s64"];
const FLOATS: [Kind; 4] = ["f16", "bf16", "f32", "f64"];
const TO_FLOAT: &str = "{.rn,.rz,.rm,.rp}";
const TO_WHOLE: &str = "{.rni,.rzi,.rmi,.rpi}";

/// Whether `to` holds every value of `from`, so that `.sat` is not allowed.
fn holds(to: Kind, from: Kind) -> bool {
    match (to.starts_with('s'), from.starts_with('s')) {
        (false, true) => false,
        (true, false) => bits(to) > bits(from),
        _ => bits(to) >= bits(from),
    }
}

pub(super) fn add(list: &mut List) {
    let mut cvt = |rounding: &str, to: Kind, from: Kind, sat: bool| {
        let ftz = if to == "f32" || from == "f32" { "{,.ftz}" } else { "" };
        let sat = if sat && to != "bf16" && from != "bf16" { "{,.sat}" } else { "" };
        // A byte fills its 16-bit register.
        let output = if bits(to) == 8 { "b16" } else { to };
        list.plain(&format!("cvt{rounding}{ftz}{sat}.{to}"), from, output, &[from]);
    };
    for whole in WHOLE {
        WHOLE.into_iter().for_each(|from| cvt("", whole, from, !holds(whole, from)));
        for float in FLOATS.into_iter().filter(|&float| float != "bf16" || bits(whole) > 8) {
            cvt(TO_WHOLE, whole, float, float == "f32");
            cvt(TO_FLOAT, float, whole, true);
        }
    }
    for (to, from) in FLOATS.into_iter().flat_map(|to| FLOATS.map(|from| (to, from))) {
        match bits(to).cmp(&bits(from)) {
            std::cmp::Ordering::Greater => cvt("", to, from, true),
            _ if to == from => cvt("{,.rni,.rzi,.rmi,.rpi}", to, from, true),
            _ => cvt(TO_FLOAT, to, from, true),
        }
    }
    narrow(list);
    for (pattern, from) in [("cvt.{s8,u8,s16,u16}", "s32"), ("cvt.rzi.{s8,u8,s16,u16}", "f32")] {
        list.plain(pattern, from, "b32", &[from]).named("into 32 bits");
    }
    list.plain("cvt.{s32,u32,s16}", "s64", "b64", &["s64"]).named("into 64 bits");
    for from in ["s8", "u16", "s32"] {
        list.plain("cvt.{s64,u32,rn.f32}", from, "b64", &["b64"]).named("from 64 bits");
    }
}

fn narrow(list: &mut List) {
    for (ty, pair) in [("f16", "f16x2"), ("bf16", "bf16x2")] {
        let pattern = |to| format!("cvt.{{rn,rz}}{{.relu,.satfinite,.relu.satfinite}}.{to}");
        list.plain(&pattern(ty), "f32", ty, &["f32"]);
        list.plain(&pattern(pair), "f32", pair, &["f32"; 2]);
        list.plain(&format!("cvt.{{rn,rz}}.{pair}"), "f32", pair, &["f32"; 2]);
    }
    list.plain("cvt.{rn,rz}{,.relu}.tf32", "f32", "b32", &["f32"]);
    // The GPU drops a NaN's low bits, which can leave a number. The emulator gives a NaN.
    list.plain("cvt.rna{,.satfinite}.tf32", "f32", "b32", &["f32"])
        .only(|[a, ..]| !f32::from_bits(a as u32).is_nan());
    for ty in ["e4m3x2", "e5m2x2"] {
        let pattern = format!("cvt.rn.satfinite{{,.relu}}.{ty}");
        list.plain(&pattern, "f32", ty, &["f32"; 2]);
        list.plain(&pattern, "f16x2", ty, &["f16x2"]);
        list.plain("cvt.rn{,.relu}.f16x2", ty, "f16x2", &[ty]);
    }
    list.plain("cvt.pack.sat.{u16,s16}", "s32", "b32", &["s32"; 2]);
    list.plain("cvt.pack.sat.{u8,s8,u4,s4,u2,s2}.s32", "b32", "b32", &["s32"; 3]);
}

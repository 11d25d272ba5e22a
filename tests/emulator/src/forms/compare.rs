//! Comparison and selection.

use super::{HALVES, INTEGERS, List};

const ORDERED: &str = "{eq,ne,lt,le,gt,ge}";
const FLOATING: &str = "{eq,ne,lt,le,gt,ge,equ,neu,ltu,leu,gtu,geu,num,nan}";

pub(super) fn add(list: &mut List) {
    let mut setp = |relations: &str, ty: &'static str| {
        let (pattern, inputs) = (format!("setp.{relations}"), [ty, ty]);
        match ty {
            "f16" | "bf16" => list.plain(&pattern, ty, "pred", &inputs),
            _ => list.with(&pattern, ty, "OP %w|%x, %a, %b;", &["pred"; 2], &inputs),
        };
    };
    ["b16", "b32", "b64"].into_iter().for_each(|ty| setp("{eq,ne}", ty));
    INTEGERS.into_iter().for_each(|ty| setp(ORDERED, ty));
    ["u16", "u32", "u64"].into_iter().for_each(|ty| setp("{lo,ls,hi,hs}", ty));
    HALVES.into_iter().chain(["f32", "f64"]).for_each(|ty| setp(FLOATING, ty));
    ["f16", "f16x2", "f32"].into_iter().for_each(|ty| setp(&format!("{FLOATING}.ftz"), ty));
    for ty in ["s32", "f32", "f16x2"] {
        let code = "OP %w|%x, %a, %b, !%c;";
        list.with("setp.{lt,ne}.{and,or,xor}", ty, code, &["pred"; 2], &[ty, ty, "pred"]);
    }
    set(list);
    for ty in ["b16", "s32", "u64", "f32", "f64"] {
        let bits = match ty {
            "f32" => "b32",
            "f64" => "b64",
            _ => ty,
        };
        list.plain("selp", ty, bits, &[ty, ty, "pred"]);
        list.plain(&format!("slct.{ty}"), "s32", bits, &[ty, ty, "s32"]);
        list.plain(&format!("slct{{,.ftz}}.{ty}"), "f32", bits, &[ty, ty, "f32"]);
    }
}

fn set(list: &mut List) {
    for to in ["u32", "s32", "f32", "f16", "bf16"] {
        for from in ["s16", "u32", "s64", "f32", "f64"] {
            list.plain(&format!("set.{{eq,lt}}.{to}"), from, to, &[from; 2]);
        }
        list.plain(&format!("set.geu.{{and,or,xor}}.{to}"), "f32", to, &["f32", "f32", "pred"]);
    }
    list.plain("set.{eq,gtu}.ftz.u32", "f32", "u32", &["f32"; 2]);
    for from in HALVES {
        let narrow: &[_] = if from.ends_with("x2") { &[] } else { &["u16", "s16"] };
        for &to in ["u32", "s32"].iter().chain(narrow).chain(&[from]).filter(|&&to| to != "bf16") {
            list.plain(&format!("set.{{eq,ltu}}.{to}"), from, to, &[from; 2]);
        }
    }
    list.plain("set.{eq,ltu}.ftz.f16x2", "f16x2", "f16x2", &["f16x2"; 2]);
}

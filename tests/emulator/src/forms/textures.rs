//! Textures and surfaces.

use super::{Amend, List};
use crate::form::Form;
use crate::inputs::Kind;
use crate::texture::{Storage, Texture};
use cudarc::driver::sys::CUaddress_mode::*;
use cudarc::driver::sys::CUarray_format::*;
use cudarc::driver::sys::CUfilter_mode::*;
use cudarc::driver::sys::{CU_TRSF_NORMALIZED_COORDINATES, CU_TRSF_READ_AS_INTEGER};

const BASE: Texture = Texture {
    storage: Storage::Array,
    size: [7, 5, 0],
    format: CU_AD_FORMAT_FLOAT,
    channels: 1,
    address: CU_TR_ADDRESS_MODE_CLAMP,
    filter: CU_TR_FILTER_MODE_POINT,
    flags: 0,
    border: [0.0; 4],
};

/// A geometry, its size, and its coordinates, where `%d` is the layer.
const GEOMETRIES: [(&str, [usize; 3], &str); 5] = [
    ("1d", [7, 0, 0], "%a"),
    ("2d", [7, 5, 0], "%a, %b"),
    ("3d", [7, 4, 3], "%a, %b, %c, %c"),
    ("a1d", [7, 0, 3], "%d, %a"),
    ("a2d", [7, 5, 3], "%d, %a, %b, %b"),
];

/// Adds `tex` or `tld4`. With one channel filtered, only that channel is kept.
fn read<'l>(
    list: &'l mut List,
    pattern: &str,
    at: &str,
    kind: Kind,
    texture: Texture,
    note: &str,
) -> &'l mut [Form] {
    let filtered = texture.filter == CU_TR_FILTER_MODE_LINEAR;
    let (spare, outputs) =
        if filtered { (".reg .b32 %x, %y, %z;", &["f32"][..]) } else { ("", &["b32"; 4][..]) };
    let code = format!("{spare} OP {{%w, %x, %y, %z}}, [%texture, {{{at}}}];");
    let ty = if kind == "index" { "s32" } else { "f32" };
    let forms = list.with(pattern, ty, &code, outputs, &[kind, kind, kind, "index"]).named(note);
    forms.iter_mut().for_each(|form| form.texture = Some(texture));
    // The programming guide fixes the weights of each axis, and not the precision of the blend.
    let error = match texture.format {
        CU_AD_FORMAT_FLOAT => -23,
        CU_AD_FORMAT_HALF => -10,
        CU_AD_FORMAT_SIGNED_INT8 => -7,
        _ => -14,
    };
    if filtered { forms.within(0, 2f64.powi(error)) } else { forms }
}

pub(super) fn add(list: &mut List) {
    sampling(list);
    formats(list);
    surfaces(list);
}

fn sampling(list: &mut List) {
    let modes = [
        ("clamp", CU_TR_ADDRESS_MODE_CLAMP),
        ("border", CU_TR_ADDRESS_MODE_BORDER),
        ("wrap", CU_TR_ADDRESS_MODE_WRAP),
        ("mirror", CU_TR_ADDRESS_MODE_MIRROR),
    ];
    for (geometry, size, at) in GEOMETRIES {
        let storage = if geometry.starts_with('a') { Storage::Layers } else { Storage::Array };
        let (tex, base) = (format!("tex.{geometry}.v4.f32"), Texture { storage, size, ..BASE });
        for (mode, address) in modes.into_iter().take(if storage == Storage::Array { 4 } else { 2 })
        {
            for (kind, flags) in [("coordinate", 0), ("fraction", CU_TRSF_NORMALIZED_COORDINATES)] {
                let texture = Texture { address, flags, ..base };
                read(list, &tex, at, kind, texture, &format!("{mode} {kind}"));
                let filtered = Texture { filter: CU_TR_FILTER_MODE_LINEAR, ..texture };
                read(list, &tex, at, kind, filtered, &format!("{mode} {kind} filtered"));
                if geometry == "2d" {
                    let texture = Texture { channels: 4, ..texture };
                    read(
                        list,
                        "tld4.{r,a}.2d.v4.f32",
                        at,
                        kind,
                        texture,
                        &format!("{mode} {kind}"),
                    );
                }
            }
            // In 1-D, whole coordinates are for linear memory alone.
            if !geometry.ends_with("1d") {
                read(list, &tex, at, "index", Texture { address, ..base }, mode);
            }
        }
    }
    let (tex, at) = ("tex.2d.v4.f32", "%a, %b");
    for channels in [1, 4] {
        let (address, border) = (CU_TR_ADDRESS_MODE_BORDER, [0.25, 0.5, -1.0, 3.0]);
        let note = format!("coloured border of {channels}");
        read(list, tex, at, "coordinate", Texture { channels, address, border, ..BASE }, &note);
    }
    read(list, tex, at, "coordinate", Texture { storage: Storage::Pitched, ..BASE }, "pitched");
    for (pattern, more) in
        [("tex.level.2d.v4.f32", "%c"), ("tex.grad.2d.v4.f32", "{%c, %a}, {%b, %c}")]
    {
        let code = format!("OP {{%w, %x, %y, %z}}, [%texture, {{%a, %b}}], {more};");
        list.with(pattern, "f32", &code, &["b32"; 4], &["coordinate"; 3])[0].texture = Some(BASE);
    }
}

fn formats(list: &mut List) {
    for (name, format) in [
        ("u8", CU_AD_FORMAT_UNSIGNED_INT8),
        ("s8", CU_AD_FORMAT_SIGNED_INT8),
        ("u16", CU_AD_FORMAT_UNSIGNED_INT16),
        ("s16", CU_AD_FORMAT_SIGNED_INT16),
        ("u32", CU_AD_FORMAT_UNSIGNED_INT32),
        ("s32", CU_AD_FORMAT_SIGNED_INT32),
        ("f16", CU_AD_FORMAT_HALF),
        ("f32", CU_AD_FORMAT_FLOAT),
    ] {
        for channels in [1, 2, 4] {
            let (texture, note) =
                (Texture { format, channels, ..BASE }, format!("{name} x{channels}"));
            let ty = format!("{}32", &name[..1]);
            let raw = Texture { flags: CU_TRSF_READ_AS_INTEGER, ..texture };
            let linear = Texture { storage: Storage::Linear, size: [7, 0, 0], ..raw };
            read(
                list,
                &format!("tex.1d.v4.{ty}"),
                "%a",
                "index",
                linear,
                &format!("{note} linear"),
            );
            read(
                list,
                &format!("tex.2d.v4.{ty}"),
                "%a, %b",
                "coordinate",
                raw,
                &format!("{note} raw"),
            );
            if !matches!(name, "u32" | "s32") {
                let filtered = Texture { filter: CU_TR_FILTER_MODE_LINEAR, ..texture };
                read(list, "tex.2d.v4.f32", "%a, %b", "coordinate", texture, &note);
                read(
                    list,
                    "tex.2d.v4.f32",
                    "%a, %b",
                    "coordinate",
                    filtered,
                    &format!("{note} filtered"),
                );
            }
        }
    }
}

fn surfaces(list: &mut List) {
    for (geometry, size, at) in GEOMETRIES {
        let storage =
            if geometry.starts_with('a') { Storage::LayeredSurface } else { Storage::Surface };
        for (ty, format, channels, bytes, outputs) in [
            ("b8", CU_AD_FORMAT_UNSIGNED_INT8, 1, 1, &["u8"][..]),
            ("b32", CU_AD_FORMAT_FLOAT, 1, 4, &["b32"]),
            ("v4.b16", CU_AD_FORMAT_UNSIGNED_INT16, 4, 8, &["b16"; 4]),
        ] {
            let results = ["%w", "%x", "%y", "%z"][..outputs.len()].join(", ");
            let code =
                format!("mul.lo.s32 %a, %a, {bytes}; OP {{{results}}}, [%texture, {{{at}}}];");
            for outside in ["clamp", "zero"] {
                let forms = list.with(
                    &format!("suld.b.{geometry}.{ty}"),
                    outside,
                    &code,
                    outputs,
                    &["index"; 4],
                );
                forms[0].texture = Some(Texture { storage, size, format, channels, ..BASE });
            }
        }
    }
}

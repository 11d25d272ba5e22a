//! A kernel to compare, and what counts as the same result.

use crate::inputs::{self, Kind, bits, format, half_of, ones};
use crate::texture::Texture;
use std::collections::HashMap;
use std::fmt::Write;
use std::sync::{Arc, LazyLock, Mutex};

pub(crate) type Case = [u64; 4];

#[derive(Clone)]
pub(crate) enum Code {
    /// Statements that read `%a` `%b` `%c` `%d` and write `%w` `%x` `%y` `%z`. `%in` and `%out` point
    /// to the case, `%texture` is the texture, `%lane` the lane and `%own` 32 bytes of shared memory.
    Statements(String),
    /// A module, and the name of a kernel in it.
    Kernel(Arc<str>, String),
}

/// How far an approximate result may be from the GPU's: either bound suffices.
#[derive(Clone, Copy)]
pub(crate) struct Tolerance {
    pub(crate) ulps: u64,
    pub(crate) absolute: f64,
}

/// A kernel whose threads each take a case.
#[derive(Clone)]
pub struct Form {
    /// Unique among forms.
    pub name: String,
    pub(crate) code: Code,
    pub(crate) inputs: Vec<Kind>,
    /// Any NaN of `f32` or `f64` equals any other. Where the bits matter, the kind is `b32` or `b64`.
    pub(crate) outputs: Vec<Kind>,
    pub(crate) texture: Option<Texture>,
    /// Whether the ISA says what a case gives.
    pub(crate) defined: fn(Case) -> bool,
    pub(crate) tolerance: Option<Tolerance>,
}

impl Form {
    pub(crate) fn new(name: String, code: Code, outputs: &[Kind], inputs: &[Kind]) -> Self {
        let (inputs, outputs) = (inputs.to_vec(), outputs.to_vec());
        Self { name, code, inputs, outputs, texture: None, defined: |_| true, tolerance: None }
    }

    /// The inputs of each thread.
    pub fn cases(&self) -> Arc<[Case]> {
        type Made = HashMap<(Vec<Kind>, usize), Arc<[Case]>>;
        static MADE: LazyLock<Mutex<Made>> = LazyLock::new(Mutex::default);
        let count = if self.texture.is_some() { 512 } else { 2048 };
        let make = || inputs::cases(&self.inputs, count).into();
        MADE.lock().unwrap().entry((self.inputs.clone(), count)).or_insert_with(make).clone()
    }

    /// The outputs with no gaps between them.
    pub(crate) fn pack(&self, results: &[Case]) -> Vec<u8> {
        let mut bytes = Vec::new();
        for (index, &kind) in self.outputs.iter().enumerate() {
            let len = self.width(kind);
            results
                .iter()
                .for_each(|case| bytes.extend_from_slice(&case[index].to_le_bytes()[..len]));
        }
        bytes
    }

    fn width(&self, kind: Kind) -> usize {
        bits(kind).div_ceil(8) as usize
    }

    /// Calls `f` with the case, kind and value of each packed output that the ISA defines.
    pub(crate) fn visit(&self, mut packed: &[u8], mut f: impl FnMut(usize, Kind, u64)) {
        let cases = self.cases();
        for &kind in &self.outputs {
            let len = self.width(kind);
            let column = packed.split_off(..len * cases.len()).expect("too few results");
            let any_nan =
                format(kind).filter(|_| len >= 4).map(|(e, f)| (ones(e + f), ones(e) << f));
            for (index, bytes) in column.chunks(len).enumerate() {
                let mut word = [0; 8];
                word[..len].copy_from_slice(bytes);
                let value = match (u64::from_le_bytes(word), any_nan) {
                    (value, Some((nan, infinity))) if value & nan > infinity => nan,
                    (value, _) => value,
                };
                if (self.defined)(cases[index]) {
                    f(index, kind, value);
                }
            }
        }
    }

    /// Describes each result that differs from the GPU's by more than the form allows.
    pub fn differences(&self, gpu: &[u8], emulator: &[u8]) -> Vec<String> {
        let (mut expected, mut found, cases) = (Vec::new(), Vec::new(), self.cases());
        self.visit(gpu, |_, _, value| expected.push(value));
        let mut expected = expected.into_iter();
        self.visit(emulator, |index, kind, value| {
            let gpu = expected.next().unwrap_or_default();
            if gpu != value && !self.tolerance.is_some_and(|near| near.allows(kind, gpu, value)) {
                let inputs = &cases[index][..self.inputs.len()];
                found.push(format!("case {index} {inputs:x?}: GPU {gpu:x}, emulator {value:x}"));
            }
        });
        found
    }

    fn write_kernel(&self, ptx: &mut String, name: &str, statements: &str) {
        let (mut loads, mut stores) = (String::new(), String::new());
        let register = |kind: Kind| {
            if kind == "pred" { kind.into() } else { format!("b{}", bits(kind).max(16)) }
        };
        for ((at, name), &kind) in (0..).step_by(8).zip("abcd".chars()).zip(&self.inputs) {
            loads += &match register(kind) {
                ty if kind == "pred" => {
                    format!(
                        ".reg .{ty} %{name}; ld.global.u32 %t, [%in+{at}]; setp.ne.u32 %{name}, %t, 0; "
                    )
                }
                ty => format!(".reg .{ty} %{name}; ld.global.{ty} %{name}, [%in+{at}]; "),
            };
        }
        for ((at, name), &kind) in (0..).step_by(8).zip("wxyz".chars()).zip(&self.outputs) {
            let ty = register(kind);
            loads += &format!(".reg .{ty} %{name}; ");
            stores += &match kind {
                "pred" => format!("selp.u32 %t, 1, 0, %{name}; st.global.u32 [%out+{at}], %t; "),
                _ => format!("st.global.{ty} [%out+{at}], %{name}; "),
            };
        }
        let _ = writeln!(
            ptx,
            ".visible .entry {name}(.param .u64 in, .param .u64 out, .param .u64 texture) {{ \
             .reg .b32 %t, %lane, %own; .reg .b64 %in, %out, %texture; ld.param.u64 %in, [in]; \
             ld.param.u64 %out, [out]; ld.param.u64 %texture, [texture]; mov.u32 %lane, %tid.x; \
             mov.u32 %own, scratch; mad.lo.u32 %own, %lane, 32, %own; mov.u32 %t, %ctaid.x; \
             mad.lo.u32 %t, %t, 256, %lane; mad.wide.u32 %in, %t, 32, %in; \
             mad.wide.u32 %out, %t, 32, %out; mov.u32 %lane, %laneid; {loads}{statements} {stores}ret; }}"
        );
    }
}

impl Tolerance {
    /// A NaN must meet a NaN, and a zero one of its own sign or a small number.
    fn allows(self, kind: Kind, a: u64, b: u64) -> bool {
        if let Some(half) = half_of(kind) {
            return [0, 16].iter().all(|at| self.allows(half, a >> at & 0xFFFF, b >> at & 0xFFFF));
        }
        let Some((exponent, fraction)) = format(kind) else { return false };
        let (sign, infinity) = (1 << (exponent + fraction), ones(exponent) << fraction);
        let value = |bits: u64| {
            let scale = (bits & !sign) >> fraction;
            let steps = bits & ones(fraction) | u64::from(scale > 0) << fraction;
            let power = scale.max(1) as i32 - ones(exponent - 1) as i32;
            steps as f64 / (1u64 << fraction) as f64
                * 2f64.powi(power)
                * if bits & sign != 0 { -1.0 } else { 1.0 }
        };
        match [a, b].map(|bits| bits & !sign > infinity) {
            [false, false] => {
                a.abs_diff(b) <= self.ulps || (value(a) - value(b)).abs() < self.absolute
            }
            nans => nans == [true; 2],
        }
    }
}

/// Groups forms into those that share a module.
pub fn batches(forms: &[Form]) -> impl Iterator<Item = &[Form]> {
    let groups = forms.chunk_by(|a, b| match (&a.code, &b.code) {
        (Code::Kernel(a, _), Code::Kernel(b, _)) => Arc::ptr_eq(a, b),
        (a, b) => matches!((a, b), (Code::Statements(_), Code::Statements(_))),
    });
    groups.flat_map(|group| {
        group.chunks(if matches!(group[0].code, Code::Kernel(..)) { 512 } else { 64 })
    })
}

/// The PTX of one of the [`batches`], and the name of each form's kernel.
pub(crate) fn module(batch: &[Form]) -> (String, Vec<String>) {
    let mut ptx =
        ".version 8.3 .target sm_90 .address_size 64 .shared .align 16 .b8 scratch[8192];\n"
            .to_owned();
    let name = |(index, form): (usize, &Form)| match &form.code {
        Code::Statements(statements) => {
            let name = format!("form{index}");
            form.write_kernel(&mut ptx, &name, statements);
            name
        }
        Code::Kernel(module, name) => {
            if index == 0 {
                ptx = module.to_string();
            }
            name.clone()
        }
    };
    let names = batch.iter().enumerate().map(name).collect();
    (ptx, names)
}

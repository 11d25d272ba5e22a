//! Without this, the device crate would need an `asm!` of up to 134 operands for each of the 384
//! forms of `wgmma`, which every kernel crate would wait for rustc to check; and LLVM could not fold
//! the 32-bit addresses that the tensor instructions take.

use std::fmt::Write;

use crate::Error;
use crate::analysis::calls::CallGraph;
use crate::llvm::{Module, Value};
use crate::markers::{SHARED_ADDRESS, WGMMA};

/// The bits of a form, above the number of sums that each thread holds.
const BF16: u64 = 1 << 8;
const A_IN_REGISTERS: u64 = 1 << 9;
const A_TRANSPOSED: u64 = 1 << 10;
const B_TRANSPOSED: u64 = 1 << 11;

pub(crate) fn run(module: &Module) -> Result<(), Error> {
    if module.function(SHARED_ADDRESS).is_some() {
        module.link(module.context.parse(&format!(
            "define i32 @{SHARED_ADDRESS}(ptr %pointer) alwaysinline {{
                %shared = addrspacecast ptr %pointer to ptr addrspace(3)
                %address = ptrtoint ptr addrspace(3) %shared to i32
                ret i32 %address
            }}"
        ))?)?;
    }
    for call in module.calls(WGMMA) {
        let form = call.operand(0).as_int().ok_or(Error::Mismatch)?;
        let symbol = format!("{WGMMA}_{form}");
        if module.function(&symbol).is_none() {
            module.link(module.context.parse(&wgmma(&symbol, form))?)?;
        }
        // A call's last operand is its callee.
        call.set_operand(call.arguments().len(), module.function(&symbol).ok_or(Error::Mismatch)?);
    }
    if module.function(WGMMA).is_some() {
        // Outside a kernel's own body, `ptxas` waits for each product before it starts the next.
        let multiplies = |call: Value| call.assembly().is_some_and(|text| text.contains("wgmma."));
        let users = CallGraph::new(module).reaching(multiplies).into_iter();
        users.filter(|function| !function.is_kernel()).for_each(Value::force_inline);
    }
    Ok(())
}

/// A function with the marker's signature that runs one form.
fn wgmma(symbol: &str, form: u64) -> String {
    let count = (form & 0xff) as usize;
    let bit = |bit: u64| u8::from(form & bit != 0);
    let (mut loads, mut stores, mut inputs) = (String::new(), String::new(), String::new());
    let (a_count, a_type, a_class) = match form & A_IN_REGISTERS {
        0 => (1, "i64", "l,"),
        _ => (4, "i32", "r,r,r,r,"),
    };
    let mut load = |array: &str, ty: &str, count: usize| {
        for index in 0..count {
            _ = writeln!(
                loads,
                "%{array}.at{index} = getelementptr {ty}, ptr %{array}, i64 {index}"
            );
            _ = writeln!(loads, "%{array}.{index} = load {ty}, ptr %{array}.at{index}");
            _ = write!(inputs, ", {ty} %{array}.{index}");
        }
    };
    load("a", a_type, a_count);
    load("sums", "float", count);
    let results = format!("{{ {} }}", vec!["float"; count].join(", "));
    for index in 0..count {
        _ = writeln!(stores, "%new.{index} = extractvalue {results} %new, {index}");
        _ = writeln!(stores, "store float %new.{index}, ptr %sums.at{index}");
    }

    // The operands are the new sums, `add`, `b`, `a` and the old sums.
    let list = |first: usize, count: usize| {
        (first..first + count).map(|index| format!("${index}")).collect::<Vec<_>>().join(", ")
    };
    let (sums, b, a) = (list(0, count), list(count + 1, 1), list(count + 2, a_count));
    let (a, transposed) = match form & A_IN_REGISTERS {
        0 => (a, format!("{}, {}", bit(A_TRANSPOSED), bit(B_TRANSPOSED))),
        _ => (format!("{{{a}}}"), bit(B_TRANSPOSED).to_string()),
    };
    let (width, ty) = (2 * count, if form & BF16 == 0 { "f16" } else { "bf16" });
    let text = format!(
        "{{ .reg .pred p; setp.ne.b32 p, ${count}, 0; \
         wgmma.mma_async.sync.aligned.m64n{width}k16.f32.{ty}.{ty} {{{sums}}}, {a}, {b}, p, 1, 1, {transposed}; }}"
    );
    let tied: String = (0..count).map(|index| format!("{index},")).collect();
    let constraints = format!("{}r,l,{a_class}{tied}~{{memory}}", "=r,".repeat(count));
    format!(
        "define void @{symbol}(i32 %form, ptr %sums, ptr %a, i64 %b, i32 %add) alwaysinline nounwind {{
            {loads}
            %new = call {results} asm sideeffect \"{text}\", \"{constraints}\"(i32 %add, i64 %b{inputs})
            {stores}
            ret void
        }}"
    )
}

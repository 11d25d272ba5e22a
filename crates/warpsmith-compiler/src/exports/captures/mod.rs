//! Checks what a closure captures, and makes a parameter of each reference and buffer among that.
//!
//! No bound of Rust's keeps a pointer out of a closure, but the debug information lists every field of
//! every type. A closure is accepted only if each byte of it, and of what it refers to, is accounted for:
//! as plain data, as a shared reference, or as a handle to a buffer. Anything unknown is refused.

mod refusal;

use std::collections::HashSet;

use warpsmith_abi::{Class, Kind, Part, symbol};
use warpsmith_manifest::{Capture, Element, Param, short_type_name};

use self::refusal::{Reason, Variable};
use super::plain;
use crate::diagnostic::Diagnostic;
use crate::kernel::{Input, Kernel};
use crate::llvm::{DebugType, Location, Shape, Value};
use crate::rustc::closures;

/// The most references and buffers that one kernel's closures may capture.
const MOST: usize = 128;

/// The most bytes that a kernel's parameters may have.
const MOST_BYTES: u64 = 4 << 10;

pub(super) type Launch<'a> = &'a dyn Fn() -> Option<Location>;

/// Adds what the kernel's last parameter captures, if that is a closure, and otherwise checks that it has
/// no pointer. `type_name` is the instance of that function for its type.
/// `launch` finds the place to blame for an argument that is no closure.
pub(super) fn add(
    kernel: &mut Kernel,
    type_name: Value,
    launch: Launch<'_>,
) -> Result<(), Diagnostic> {
    let name = kernel.params.last().map(|param| param.name.clone()).unwrap_or_default();
    if kernel.params.last().is_some_and(|param| param.kind != Kind::Closure.name()) {
        return check_plain(type_name.type_argument(), &name, launch);
    }
    let Some(closure) = type_name.type_argument() else {
        let message = format!("rustc does not say what `{name}` captures");
        return Err(Diagnostic::new(
            message,
            "use a release of Rust that Warpsmith was tested with",
        ));
    };
    let spot = Spot { param: kernel.params.len() - 1, input: kernel.inputs.len() - 1, offset: 0 };
    let mut walk = Walk { kernel, launch, plain: HashSet::new() };
    walk.visit(closure, Some(spot), &Variable { name, ty: closure, closure: None })
}

fn check_plain(ty: Option<DebugType>, name: &str, launch: Launch<'_>) -> Result<(), Diagnostic> {
    let Some(error) = plain::check(ty, &format!("in `{name}`, a kernel cannot take")) else {
        return Ok(());
    };
    Err(error.requested_at(launch()))
}

/// A place in the bytes of a parameter.
#[derive(Clone, Copy)]
struct Spot {
    param: usize,
    input: usize,
    offset: u64,
}

struct Walk<'a> {
    kernel: &'a mut Kernel,
    launch: Launch<'a>,
    /// The types that have been seen to hold only plain data.
    plain: HashSet<DebugType>,
}

impl Walk<'_> {
    /// Checks a value of type `ty` that is part of `variable`. It has no `spot` inside an enum or a union,
    /// where its bytes may be something else.
    fn visit(
        &mut self,
        ty: DebugType,
        spot: Option<Spot>,
        variable: &Variable,
    ) -> Result<(), Diagnostic> {
        if ty.size() == 0 || self.plain.contains(&ty) {
            return Ok(());
        }
        let (before, launch) = (self.kernel.params.len(), self.launch);
        let refuse = |reason| Err(variable.refuse(reason, launch));
        if let Some(reason) = Reason::of(ty) {
            return refuse(reason);
        }
        let further = |by: u64| spot.map(|spot| Spot { offset: spot.offset + by, ..spot });
        let is_handle = ty.scope() == symbol!(captured_module)
            && ty.size() == 24
            && ["Captured<", "CapturedMut<", "CapturedRaw<"]
                .iter()
                .any(|name| ty.name().starts_with(name));
        match (ty.shape(), spot) {
            (Shape::Scalar, _) => {}
            (Shape::Pointer(_), None) => return refuse(Reason::InEnum),
            (_, None) if is_handle => return refuse(Reason::InEnum),
            (Shape::Pointer(Some(target)), Some(spot)) => self.reference(target, spot, variable)?,
            (_, Some(spot)) if is_handle => self.handle(ty, spot, variable)?,
            (Shape::Array(element), _) => {
                for offset in (0..ty.size()).step_by(element.size().max(1) as usize) {
                    self.visit(element, further(offset), variable)?;
                    if self.plain.contains(&element) {
                        break;
                    }
                }
            }
            (Shape::Struct(fields), _) => {
                for (name, offset, field) in fields {
                    let captured = closures::variable(ty, &name).map(|name| Variable {
                        name,
                        ty: field,
                        closure: Some(ty),
                    });
                    if let Some(captured) =
                        captured.as_ref().filter(|_| offset + field.size() > MOST_BYTES)
                    {
                        return Err(captured.refuse(Reason::TooLarge, launch));
                    }
                    self.visit(field, further(offset), captured.as_ref().unwrap_or(variable))?;
                }
            }
            (Shape::OneOf(choices), _) => {
                choices.into_iter().try_for_each(|choice| self.visit(choice, None, variable))?;
            }
            (Shape::Pointer(None) | Shape::Unknown, _) => return refuse(Reason::Unknown),
        }
        if self.kernel.params.len() == before {
            self.plain.insert(ty);
        }
        Ok(())
    }

    /// The host passes a copy of what a shared reference leads to.
    fn reference(
        &mut self,
        target: DebugType,
        spot: Spot,
        variable: &Variable,
    ) -> Result<(), Diagnostic> {
        let copy =
            Spot { param: self.kernel.params.len(), input: self.kernel.inputs.len(), offset: 0 };
        self.push(Kind::Value, Class::Value, target, spot, variable)?;
        self.visit(target, Some(copy), variable)
    }

    /// The host passes a buffer as it would a slice.
    fn handle(&mut self, ty: DebugType, spot: Spot, variable: &Variable) -> Result<(), Diagnostic> {
        let element =
            ty.type_argument().ok_or_else(|| variable.refuse(Reason::Unknown, self.launch))?;
        check_plain(Some(element), &variable.name, self.launch)?;
        match ty.name().starts_with("Captured<") {
            true => self.push(Kind::Slice, Class::ReadOnly, element, spot, variable)?,
            false => self.push(Kind::MutableSlice, Class::Pointer, element, spot, variable)?,
        }
        let (name, held) = (variable.name.clone(), Some((spot.input, spot.offset + 8)));
        self.kernel.inputs.push(Input { name, part: Part::USIZE, is_size: true, held });
        Ok(())
    }

    fn push(
        &mut self,
        kind: Kind,
        class: Class,
        ty: DebugType,
        spot: Spot,
        variable: &Variable,
    ) -> Result<(), Diagnostic> {
        if self.kernel.params.iter().filter(|param| param.captured.is_some()).count() == MOST {
            return Err(variable.refuse(Reason::TooMany, self.launch));
        }
        let values = self.kernel.inputs.iter().filter(|input| input.part.class == Class::Value);
        if class == Class::Value
            && ty.size() + values.map(|it| it.part.size as u64).sum::<u64>() > MOST_BYTES
        {
            return Err(variable.refuse(Reason::TooLarge, self.launch));
        }
        let (name, size, align) = (variable.name.clone(), ty.size(), ty.align());
        let part = Part { class, size: size as usize, align: align as usize };
        let held = Some((spot.input, spot.offset));
        self.kernel.inputs.push(Input { name: name.clone(), part, is_size: false, held });
        self.kernel.params.push(Param {
            name,
            kind: kind.name().to_owned(),
            rank: 0,
            element: Element {
                name: short_type_name(&ty.name()),
                size,
                align,
                ..Element::default()
            },
            captured: Some(Capture { within: spot.param, offset: spot.offset as usize }),
        });
        Ok(())
    }
}

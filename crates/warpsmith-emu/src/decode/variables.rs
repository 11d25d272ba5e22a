//! `.global` and `.const` variables: their memory and initial values.

use super::{Decoded, Linker, Symbol, at, shared};
use crate::memory::Origin;
use crate::program::function_address;
use crate::properties::CONSTANT_BYTES;
use crate::{Device, Result};
use std::collections::HashMap;
use warpsmith_ptx::{Initializer, Literal, Space, Type, Variable};

/// The memory of a module's variables, which is freed on drop.
pub(crate) struct Variables {
    pub(crate) device: Device,
    pub(crate) named: HashMap<String, (u64, usize)>,
    owned: Vec<(u64, Origin)>,
    constant_bytes: usize,
    /// The variables and initialised rows so far, each of which takes a page of the host.
    pieces: usize,
}

const MAX_PIECES: usize = 1 << 17;

impl Variables {
    pub(super) fn new(device: &Device) -> Self {
        Self {
            device: device.clone(),
            named: HashMap::new(),
            owned: Vec::new(),
            constant_bytes: 0,
            pieces: 0,
        }
    }

    fn count_piece(&mut self) -> Decoded {
        self.pieces += 1;
        if self.pieces > MAX_PIECES {
            return Err(format!("the module exceeds {MAX_PIECES} variables and initialised rows"));
        }
        Ok(())
    }
}

impl Drop for Variables {
    fn drop(&mut self) {
        for &(address, origin) in &self.owned {
            // Nothing else can free memory of this origin, so this cannot fail.
            let _ = self.device.0.memory.free(address, origin);
        }
    }
}

/// The extents of a variable, with `[]` filled in from its initialiser and `.vN` as the last.
fn extents(variable: &Variable) -> Vec<u64> {
    let mut extents = variable.dimensions.clone();
    if let (Some(open @ 0), Some(Initializer::List(items))) =
        (extents.first_mut(), &variable.initializer)
    {
        *open = items.len() as u64;
    }
    extents.extend((variable.vector > 1).then_some(u64::from(variable.vector)));
    extents
}

/// The size and alignment of a variable in memory.
pub(super) fn size_and_align(variable: &Variable) -> Decoded<(usize, usize)> {
    const MAX_BYTES: u64 = 1 << 40;
    const MAX_ALIGN: u64 = 1 << 16;
    let Variable { name, ty, .. } = variable;
    if variable.range.is_some() || *ty == Type::Pred && variable.space != Space::Reg {
        return Err(format!("`{name}` can be declared like this only as a register"));
    }
    if variable.initializer.is_some() && !matches!(variable.space, Space::Global | Space::Const) {
        return Err(format!("`{name}` cannot have an initial value in this state space"));
    }
    let scalar = ty.bytes() as u64;
    let size = extents(variable).into_iter().fold(scalar, u64::saturating_mul);
    let align = variable.align.unwrap_or(1).max(scalar * u64::from(variable.vector));
    if size > MAX_BYTES || align > MAX_ALIGN {
        return Err(format!("the size or alignment of `{name}` is too large"));
    }
    Ok((size as usize, align as usize))
}

/// The bits of a literal where a value of `ty` is wanted.
pub(super) fn literal_bits(literal: Literal, ty: Type) -> Decoded<u64> {
    use Type::*;
    Ok(match (literal, ty) {
        (Literal::Int(value), F32) => (value as f32).to_bits().into(),
        (Literal::Int(value), F64) => (value as f64).to_bits(),
        (Literal::Int(value), _) => value as u64,
        (Literal::F32(bits), F32 | B32) => bits.into(),
        (Literal::F32(bits), F64) => f64::from(f32::from_bits(bits)).to_bits(),
        (Literal::F64(bits), F32) => (f64::from_bits(bits) as f32).to_bits().into(),
        (Literal::F64(bits), F64 | B64) => bits,
        _ => return Err(format!("a floating-point literal cannot have type `.{}`", ty.name())),
    })
}

impl<'a> Linker<'a> {
    pub(super) fn define_variables(&mut self, variables: &'a [Variable<'a>]) -> Result<()> {
        let mut placed = Vec::new();
        for variable in variables {
            if variable.external && variable.space != Space::Shared {
                self.symbols.entry(variable.name).or_insert(Symbol::Undefined);
                continue;
            }
            let symbol = self.place(variable)?;
            self.define(variable.name, symbol).map_err(at(variable.line))?;
            if let Symbol::Global { address, size } = symbol {
                self.variables.named.insert(variable.name.into(), (address, size));
            }
            placed.push((variable, symbol));
        }
        // Initialise the variables only after all are placed, since an initialiser may point to a
        // later one.
        placed.into_iter().try_for_each(|(variable, symbol)| self.initialize(variable, symbol))
    }

    /// Finds room for a variable that outlives any call.
    pub(super) fn place(&mut self, variable: &Variable<'a>) -> Result<Symbol<'a>> {
        let invalid = at(variable.line);
        let (size, align) = size_and_align(variable).map_err(&invalid)?;
        let origin = match variable.space {
            Space::Shared => {
                let (name, dynamic) = (variable.name.into(), variable.external);
                self.shared.push(shared::Variable { name, size, align, dynamic });
                return Ok(Symbol::Shared(self.shared.len() - 1));
            }
            Space::Global => Origin::Global,
            Space::Const => {
                self.variables.constant_bytes += size;
                if self.variables.constant_bytes > CONSTANT_BYTES {
                    return Err(invalid(format!("`.const` data exceeds {CONSTANT_BYTES} bytes")));
                }
                Origin::Const
            }
            space => return Err(invalid(format!("`.{}` belongs in a function", space.name()))),
        };
        self.variables.count_piece().map_err(&invalid)?;
        let address = self.variables.device.0.memory.alloc(size, origin)?;
        self.variables.owned.push((address, origin));
        self.program.variable_names.insert(address, variable.name.into());
        Ok(Symbol::Global { address, size })
    }

    pub(super) fn initialize(&mut self, variable: &Variable, symbol: Symbol) -> Result<()> {
        let (Some(initializer), Symbol::Global { address, .. }) = (&variable.initializer, symbol)
        else {
            return Ok(());
        };
        self.write(address, variable.ty, &extents(variable), initializer).map_err(at(variable.line))
    }

    fn write(&mut self, address: u64, ty: Type, extents: &[u64], value: &Initializer) -> Decoded {
        let bytes = match (value, extents) {
            (Initializer::List(items), [extent, inner @ ..]) if items.len() as u64 <= *extent => {
                let stride = inner.iter().copied().fold(ty.bytes() as u64, u64::saturating_mul);
                if inner.is_empty() {
                    let mut bytes = Vec::with_capacity(items.len() * ty.bytes());
                    for item in items {
                        bytes.extend_from_slice(&self.scalar(ty, item)?[..ty.bytes()]);
                    }
                    bytes
                } else {
                    return (0..).zip(items).try_for_each(|(index, item)| {
                        self.variables.count_piece()?;
                        self.write(address + index * stride, ty, inner, item)
                    });
                }
            }
            (_, []) => self.scalar(ty, value)?[..ty.bytes()].to_vec(),
            _ => return Err("the initialiser does not fit the variable's shape".into()),
        };
        self.variables.device.0.memory.write(address, &bytes).map_err(|error| error.to_string())
    }

    fn scalar(&mut self, ty: Type, value: &Initializer) -> Decoded<[u8; 16]> {
        let bits = match *value {
            Initializer::Literal(literal) => literal_bits(literal, ty)?,
            // Global and constant addresses are already generic.
            Initializer::Address { symbol, offset, byte, .. } => {
                let address = match self.symbol(symbol)? {
                    Symbol::Global { address, .. } => address,
                    Symbol::Function { index, .. } => {
                        self.address_taken.insert(index);
                        function_address(index)
                    }
                    _ => return Err(format!("`{symbol}` has no address before a launch")),
                };
                let address = address.wrapping_add_signed(offset);
                match byte {
                    Some(byte) => address >> (8 * byte) & 0xFF,
                    None if ty.bits() == 64 => address,
                    None => return Err("an address needs 64 bits or a byte mask".into()),
                }
            }
            _ => return Err("expected a number or an address in the initialiser".into()),
        };
        Ok(u128::from(bits).to_le_bytes())
    }
}

//! Reads Rust constants out of global variables' initialisers.

use std::collections::HashMap;
use std::rc::Rc;

use super::enums::ValueKind as Kind;
use super::ffi::{copy_bytes, llvm};
use super::{Context, Value};
use crate::rustc::layout::SECOND_WORD;

#[derive(Default)]
struct Image {
    bytes: Vec<u8>,
    pointers: HashMap<usize, Value>,
}

/// Read-only memory, from some address on.
#[derive(Clone)]
pub(crate) struct Memory {
    pub(crate) context: Context,
    image: Rc<Image>,
    start: usize,
}

impl Memory {
    /// The memory at `address`, if that is a constant address in a constant.
    pub(crate) fn at(context: Context, address: Value) -> Option<Self> {
        if address.is_constant() && address.is_byte_offset() {
            let offset = address.operand(1).as_int()?;
            return Self::at(context, address.operand(0))
                .map(|memory| memory.skip(offset as usize));
        }
        (address.is_variable() && address.is_read_only())
            .then(|| Self::initial(context, address))?
    }

    /// What a `variable` holds when the program starts.
    pub(crate) fn initial(context: Context, variable: Value) -> Option<Self> {
        let mut image = Image::default();
        image.append(context, variable.initializer()?)?;
        Some(Self { context, image: Rc::new(image), start: 0 })
    }

    pub(crate) fn skip(&self, bytes: usize) -> Self {
        Self { start: self.start.saturating_add(bytes), ..self.clone() }
    }

    /// All the bytes to the variable's end.
    pub(crate) fn bytes(&self) -> &[u8] {
        self.image.bytes.get(self.start..).unwrap_or_default()
    }

    pub(crate) fn flag(&self, offset: usize) -> Option<bool> {
        self.bytes().get(offset).map(|&byte| byte != 0)
    }

    pub(crate) fn u32(&self, offset: usize) -> Option<u32> {
        self.bytes().get(offset..)?.first_chunk().copied().map(u32::from_le_bytes)
    }

    pub(crate) fn u64(&self, offset: usize) -> Option<u64> {
        self.bytes().get(offset..)?.first_chunk().copied().map(u64::from_le_bytes)
    }

    pub(crate) fn pointer(&self, offset: usize) -> Option<Value> {
        self.image.pointers.get(&(self.start + offset)).copied()
    }

    pub(crate) fn follow(&self, offset: usize) -> Option<Self> {
        Self::at(self.context, self.pointer(offset)?)
    }

    /// The elements of a `&[T]`, where `T` has this size.
    pub(crate) fn slice(&self, offset: usize, size: usize) -> Option<Vec<Self>> {
        match self.length(offset)? as usize {
            0 => Some(Vec::new()),
            count => self
                .follow(offset)
                .map(|first| (0..count).map(|index| first.skip(index * size)).collect()),
        }
    }

    /// A `&str`.
    pub(crate) fn str(&self, offset: usize) -> Option<String> {
        match self.length(offset)? {
            0 => Some(String::new()),
            length => self.follow(offset)?.text(length),
        }
    }

    /// The length of a slice or a `&str`.
    pub(crate) fn length(&self, offset: usize) -> Option<u64> {
        self.u64(offset + SECOND_WORD as usize)
    }

    /// The text that starts here.
    pub(crate) fn text(&self, length: u64) -> Option<String> {
        String::from_utf8(self.bytes().get(..length as usize)?.to_vec()).ok()
    }
}

impl Value {
    /// The contents of a constant array of bytes that are not all zero.
    pub(crate) fn as_bytes(self) -> Option<Vec<u8>> {
        let is_bytes =
            self.kind() == Some(Kind::DataArray) && llvm!(core::LLVMIsConstantString(self.0)) != 0;
        is_bytes.then(|| copy_bytes(|length| llvm!(core::LLVMGetAsString(self.0, length))))
    }
}

impl Context {
    pub(crate) fn constant_bytes(self, bytes: &[u8]) -> Value {
        Value(llvm!(core::LLVMConstStringInContext2(
            self.raw,
            bytes.as_ptr().cast(),
            bytes.len(),
            1
        )))
    }
}

impl Image {
    /// rustc writes constants as packed structs of byte arrays and pointers.
    fn append(&mut self, context: Context, constant: Value) -> Option<()> {
        let end = self.bytes.len() + context.size_of(constant.ty()) as usize;
        match constant.kind() {
            _ if constant.ty().is_pointer() => _ = self.pointers.insert(self.bytes.len(), constant),
            Some(Kind::Struct) if llvm!(core::LLVMIsPackedStruct(constant.ty().0)) != 0 => {
                constant
                    .operands()
                    .into_iter()
                    .try_for_each(|field| self.append(context, field))?;
            }
            Some(Kind::DataArray) => self.bytes.extend(constant.as_bytes()?),
            Some(Kind::Zeros | Kind::Undefined) => {}
            _ => return None,
        }
        self.bytes.resize(end, 0);
        Some(())
    }
}

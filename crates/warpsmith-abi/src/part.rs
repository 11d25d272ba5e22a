//! The inputs from which a kernel's entry function builds its parameters.

/// One input of a kernel's entry function, which gets a pointer for each.
#[derive(Clone, Copy, Debug)]
#[repr(C)]
pub struct Part {
    /// What the pointer is.
    pub class: Class,
    /// The size of what it points to, or of one element, in bytes.
    pub size: usize,
    /// The alignment of that.
    pub align: usize,
}

/// What the pointer for a [`Part`] is.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[repr(u32)]
pub enum Class {
    /// The address of a PTX parameter's value, or of a copy of it.
    Value,
    /// A pointer to memory that other threads may write.
    Pointer,
    /// A pointer to memory that nothing writes during the launch.
    ReadOnly,
    /// A pointer to memory of which each byte is used by one thread, through this pointer.
    Exclusive,
    /// The address of a new variable in shared memory.
    StaticShared,
    /// The start of dynamic shared memory.
    DynamicShared,
    /// The address of a PTX parameter itself.
    InPlace,
}

impl Class {
    /// Every class, in the order of their numbers.
    pub const ALL: &[Self] = &[
        Self::Value,
        Self::Pointer,
        Self::ReadOnly,
        Self::Exclusive,
        Self::StaticShared,
        Self::DynamicShared,
        Self::InPlace,
    ];
}

impl Part {
    /// A length, an extent or a stride.
    pub const USIZE: Self = Self::value::<usize>();
    /// A pointer to memory that other threads may write.
    pub const POINTER: Self = Self::of::<u8>(Class::Pointer);
    /// A tensor map.
    pub const TENSOR_MAP: Self = Self { class: Class::InPlace, size: 128, align: 64 };

    const fn of<T>(class: Class) -> Self {
        Self { class, size: size_of::<T>(), align: align_of::<T>() }
    }

    /// A part of [`Class::Value`].
    pub const fn value<T>() -> Self {
        Self::of::<T>(Class::Value)
    }

    /// A part of [`Class::ReadOnly`].
    pub const fn read_only<T>() -> Self {
        Self::of::<T>(Class::ReadOnly)
    }

    /// A part of [`Class::Exclusive`].
    pub const fn exclusive<T>() -> Self {
        Self::of::<T>(Class::Exclusive)
    }

    /// A part of [`Class::StaticShared`].
    pub const fn static_shared<T>() -> Self {
        Self::of::<T>(Class::StaticShared)
    }

    /// A part of [`Class::DynamicShared`].
    pub const fn dynamic_shared<T>() -> Self {
        Self::of::<T>(Class::DynamicShared)
    }

    /// Whether a PTX parameter carries it.
    pub const fn is_passed(&self) -> bool {
        match self.class {
            Class::StaticShared | Class::DynamicShared => false,
            Class::Value => self.size > 0,
            _ => true,
        }
    }
}

//! Asks the CUDA driver what it has. The runtime could, but would bring the whole emulator with it.

use std::error::Error;
use std::ffi::{CStr, c_char, c_int};

use libloading::Library;

const LIBRARY: &str = "libcuda.so.1";

const STUB_LIBRARY: c_int = 34;
const NO_DEVICE: c_int = 100;
const CAPABILITY_MAJOR: c_int = 75;
const CAPABILITY_MINOR: c_int = 76;

pub(crate) struct Driver {
    /// The newest CUDA version that it supports, as in 12040 for 12.4.
    pub(crate) version: u32,
    pub(crate) gpus: Vec<Gpu>,
}

pub(crate) struct Gpu {
    pub(crate) name: String,
    /// As in 75 for `sm_75`.
    pub(crate) sm: u32,
}

/// Why there is no driver to use.
pub(crate) enum Trouble {
    Absent(&'static str),
    Broken(String),
}

impl From<libloading::Error> for Trouble {
    fn from(error: libloading::Error) -> Self {
        let detail = error.source().map_or(error.to_string(), ToString::to_string);
        // The loader starts with the name that it searched for only when it found no such file.
        if detail.starts_with(&format!("{LIBRARY}: ")) {
            Self::Absent("libcuda.so.1 is not installed")
        } else {
            Self::Broken(detail)
        }
    }
}

pub(crate) fn probe() -> Result<Driver, Trouble> {
    // SAFETY: the driver's initialisers are safe to run at any time.
    let library = &*Box::leak(Box::new(unsafe { Library::new(LIBRARY) }?));
    macro_rules! call {
        ($name:ident($($value:expr => $type:ty),*) $(, or $allowed:pat)?) => {{
            // SAFETY: each use gives the function's declared types, and room for its results.
            let code = unsafe {
                library.get::<unsafe extern "C" fn($($type),*) -> c_int>(stringify!($name))?($($value),*)
            };
            match code {
                0 $(| $allowed)? => code,
                STUB_LIBRARY => return Err(Trouble::Absent("libcuda.so.1 is only the CUDA toolkit's stub")),
                _ => return Err(Trouble::Broken(format!("{} gives error {code}", stringify!($name)))),
            }
        }};
    }
    let (mut version, mut count) = (0, 0);
    if call!(cuInit(0 => u32), or NO_DEVICE) == 0 {
        call!(cuDeviceGetCount(&raw mut count => *mut c_int));
    }
    call!(cuDriverGetVersion(&raw mut version => *mut c_int));

    let mut gpus = Vec::new();
    for ordinal in 0..count {
        let (mut device, mut name, mut digits) = (0, [0_u8; 256], [0; 2]);
        call!(cuDeviceGet(&raw mut device => *mut c_int, ordinal => c_int));
        call!(cuDeviceGetName(name.as_mut_ptr().cast() => *mut c_char, 255 => c_int, device => c_int));
        for (digit, attribute) in digits.iter_mut().zip([CAPABILITY_MAJOR, CAPABILITY_MINOR]) {
            call!(cuDeviceGetAttribute(digit => *mut c_int, attribute => c_int, device => c_int));
        }
        let name = CStr::from_bytes_until_nul(&name).unwrap_or_default().to_string_lossy();
        gpus.push(Gpu { name: name.into_owned(), sm: (digits[0] * 10 + digits[1]) as u32 });
    }
    Ok(Driver { version: version as u32, gpus })
}

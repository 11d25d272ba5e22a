//! The code that both precisions share. It sees its parent's `F`, constants and functions.

mod bits;
mod erf;
mod exact;
mod exp;
mod hyperbolic;
mod inverse;
mod log;
mod pair;
mod pow;
mod reduce;
mod roots;
mod trig;

pub(crate) use self::{bits::*, erf::*, exact::*, exp::*, hyperbolic::*, inverse::*};
pub(crate) use self::{log::*, pair::*, pow::*, roots::*, trig::*};
use super::*;

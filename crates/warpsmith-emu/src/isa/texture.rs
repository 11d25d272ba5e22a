//! `tex` on texture objects.

use crate::FaultKind;
use crate::decode::{Decoded, Decoder};
use crate::exec::fault;
use crate::registers::{each, first};
use warpsmith_ptx::Operand;
use warpsmith_ptx::Type::*;

pub(super) fn fetch(d: &mut Decoder) -> Decoded {
    let geometry = d.required(&["1d", "2d", "3d"])?;
    d.required(&["v4"])?;
    let (ty, coordinate) = (d.ty(&[F32])?, d.ty(&[F32, S32])?);
    let [to, Operand::Texture(handle, at)] = d.operands()? else {
        return Err("expected `[texture, coordinates]`".into());
    };
    // A 3-D coordinate has a fourth element, which is ignored.
    let length = match geometry {
        "1d" => 1,
        "2d" => 2,
        _ => 4,
    };
    let (handle, at) =
        (d.register_of(handle, B64)?, d.elements(at, (coordinate, length), Decoder::input)?);
    let outputs = d.elements(to, (ty, 4), Decoder::output)?;
    d.emit_step(move |step, mut pending| {
        let (mask, handles) = (pending, step.registers.get(handle));
        let mut texels = [[0; 32]; 4];
        while pending != 0 {
            let handle = handles[first(pending)];
            let Some(texture) = step.grid.device.0.textures.get(handle) else {
                let problem = format!("{handle:#x} is not a texture of this device");
                return fault(first(pending), FaultKind::Illegal(problem));
            };
            for lane in each(pending).filter(|&lane| handles[lane] == handle) {
                let at = [0, 1, 2]
                    .map(|axis| at.get(axis).map_or(0, |&slot| step.registers.narrow(slot)[lane]));
                let texel = match coordinate {
                    F32 => texture.sample(at.map(f32::from_bits)),
                    _ => texture.fetch(at.map(u32::cast_signed)),
                };
                (0..4).for_each(|channel| texels[channel][lane] = texel[channel].to_bits());
                pending &= !(1 << lane);
            }
        }
        for (&output, values) in outputs.iter().zip(texels) {
            step.registers.set_narrow(output, mask, values);
        }
        Ok(())
    });
    Ok(())
}

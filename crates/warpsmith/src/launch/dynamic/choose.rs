//! Chooses the instance of a generic kernel that suits some arguments.

use smallvec::SmallVec;
use warpsmith_device::abi::Kind;

use super::check::placements;
use super::signature::Role;
use super::{Parameter, Signature, Value, Wrong};
use crate::{Error, Result};

impl Signature {
    /// The index of the one of `instances` that takes these `arguments`.
    ///
    /// If several do, it is the one that needs the fewest arrays flattened or regrouped. So 12 × 3 floats are
    /// `[f32; 3]`s, and 36 floats are `f32`s. A tie is an error.
    pub fn choose<'s>(
        instances: impl IntoIterator<Item = &'s Self>,
        arguments: &[Value<'_>],
    ) -> Result<usize> {
        let instances = SmallVec::<[_; 8]>::from_iter(instances);
        let fits = |(index, instance): (usize, &&'s Self)| {
            let checked = instance.may_take(arguments).then(|| instance.check(arguments))?.ok()?;
            Some((placements(&checked).filter(|it| it.is_reshaped).count(), index, *instance))
        };
        let mut fitting =
            SmallVec::<[_; 2]>::from_iter(instances.iter().enumerate().filter_map(fits));
        let least = fitting.iter().map(|it| it.0).min();
        fitting.retain(|it| Some(it.0) == least);
        match fitting[..] {
            [(_, index, _)] => Ok(index),
            [] => Err(none_fits(&instances, arguments)),
            _ => {
                let paths = Vec::from_iter(fitting.iter().map(|it| it.2.path())).join("`, `");
                Err(Error::WrongType {
                    reason: format!("the arguments suit each of `{paths}`; name one instance"),
                })
            }
        }
    }

    /// Whether no array has the wrong items. This rules out most instances, without the cost of wording why.
    fn may_take(&self, arguments: &[Value<'_>]) -> bool {
        self.parameters().iter().zip(arguments).all(|pair| match pair {
            (Parameter { role: Role::Single(single), .. }, Value::Array(array))
                if !matches!(single.kind, Kind::Bool | Kind::Char | Kind::Value) =>
            {
                single.element.count_of(&array.item).is_some()
            }
            _ => true,
        })
    }
}

#[cold]
fn none_fits(instances: &[&Signature], arguments: &[Value<'_>]) -> Error {
    let mut refusals =
        Vec::from_iter(instances.iter().filter_map(|it| Some((it, it.check(arguments).err()?))));
    // An instance that has the right types is likely the one that was meant.
    if let Some(index) = refusals.iter().position(|(_, wrong)| matches!(wrong, Wrong::Value(_))) {
        let (instance, wrong) = refusals.swap_remove(index);
        return wrong.in_launch(instance.path());
    }
    let lines = refusals
        .into_iter()
        .map(|(instance, wrong)| format!("\n  {}", wrong.in_launch(instance.path())));
    Error::WrongType {
        reason: format!("no instance takes these arguments:{}", String::from_iter(lines)),
    }
}

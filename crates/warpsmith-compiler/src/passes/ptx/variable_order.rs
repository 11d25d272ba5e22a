//! Without this, two builds of a table of strings differ: LLVM writes the variables that another one
//! points to in the order of their addresses in its own memory.

use std::collections::HashMap;

use warpsmith_ptx::tree::{Kind, Node, Tree};
use warpsmith_ptx::{Initializer, Space, Variable};

/// Sorts the variables by name, each after those that it points to. A name must be declared before it
/// is used, so no variable moves past a function or past a statement that is not understood.
pub(crate) fn run(module: &mut Tree<'_>) {
    let are_variables = |a: &Node<'_>, b: &Node<'_>| variable(a).and(variable(b)).is_some();
    module.nodes.chunk_by_mut(are_variables).for_each(sort);
}

/// The variable that `node` declares, if it declares just one.
fn variable<'n, 'a>(node: &'n Node<'a>) -> Option<&'n Variable<'a>> {
    match node.kind() {
        Kind::Variables(variables) if variables.len() == 1 => variables.first(),
        _ => None,
    }
}

fn sort(nodes: &mut [Node<'_>]) {
    let (mut depths, mut places, mut sorted) = (HashMap::new(), Vec::new(), Vec::new());
    for node in nodes {
        // Nothing points to shared memory, so LLVM's order for it is always the same.
        let is_movable = |it: &&Variable<'_>| matches!(it.space, Space::Global | Space::Const);
        let Some(variable) = variable(node).filter(is_movable) else { continue };
        // LLVM's order has what a variable points to first too, so those depths are known.
        let depth = variable.initializer.as_ref().map_or(0, |value| depth(value, &depths));
        depths.insert(variable.name, depth);
        sorted.push(((depth, variable.name), node.replace(Node::opaque(String::new()))));
        places.push(node);
    }
    sorted.sort_by_key(|(key, _)| *key);
    for (place, (_, node)) in places.into_iter().zip(sorted) {
        place.replace(node);
    }
}

/// The length of the longest chain of pointers from `value` through the variables in `depths`.
fn depth(value: &Initializer<'_>, depths: &HashMap<&str, usize>) -> usize {
    match value {
        Initializer::Address { symbol, .. } => depths.get(symbol).map_or(0, |depth| depth + 1),
        Initializer::List(items) => items.iter().map(|item| depth(item, depths)).max().unwrap_or(0),
        _ => 0,
    }
}

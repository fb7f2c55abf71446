//! The rule that no two globals share a built-in, a location or a binding.

use super::{Detail, Fault, Place, Violation};
use crate::csir::{Layouts, Module, Packing, Space};
use crate::mem::List;

/// A kind of numbers that globals take.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Pool {
    BuiltIns { output: bool },
    Locations { output: bool },
    Bindings { group: u32 },
}

/// Unless `is_linked`, clashing locations and bindings are the linker's to refuse.
pub(super) fn check(module: &Module, is_linked: bool) -> Result<(), Fault> {
    let slots = Layouts::new(module, Packing::Slots).map_err(|_| Violation::OutOfMemory)?;
    let mut claims = List::new(module.scratch());
    claims.extend(module.globals().filter_map(|id| {
        let global = module.global(id);
        let output = global.space == Space::Output;
        let (pool, first, count) = match (global.built_in, global.space) {
            (Some(built_in), _) => (Pool::BuiltIns { output }, built_in as u32, 1),
            _ if !is_linked => return None,
            (_, Space::Input | Space::Output) => {
                (Pool::Locations { output }, global.location?, slots.slots(module.interface_type(id)))
            }
            _ => (Pool::Bindings { group: global.group.unwrap_or(0) }, global.binding?, 1),
        };
        Some((pool, first, id, count))
    }))?;
    heap_sort(&mut claims);
    for &[(pool, first, earlier, count), (next_pool, next_first, id, _)] in claims.array_windows() {
        if pool == next_pool && next_first - first < count {
            let violation = if matches!(pool, Pool::Bindings { .. }) {
                Violation::SharedBinding
            } else {
                Violation::SharedLocation
            };
            return Err(violation.with(Detail::Clash(earlier)).at(Place::Global(id)));
        }
    }
    Ok(())
}

/// The library's sort recurses, with large frames.
fn heap_sort<T: Ord>(items: &mut [T]) {
    let sift_down = |heap: &mut [T], mut parent: usize| {
        let larger_child = |heap: &[T], at: usize| (2 * at + 1..heap.len().min(2 * at + 3)).max_by_key(|&i| &heap[i]);
        while let Some(child) = larger_child(heap, parent).filter(|&child| heap[child] > heap[parent]) {
            heap.swap(parent, child);
            parent = child;
        }
    };
    (0..items.len() / 2).rev().for_each(|parent| sift_down(items, parent));
    for end in (1..items.len()).rev() {
        items.swap(0, end);
        sift_down(&mut items[..end], 0);
    }
}

//! Rows for values and variables, by linear scan.

use super::forms::Place;
use super::graph::{Built, Id, Kind, VariableId};
use super::math::TEMPORARIES;
use super::schedule::{Part, Task};
use crate::mem::List;
use crate::soft::simd::Operands;

/// The rows that are never given out: one for results that nobody wants, one for each word that an instruction needs
/// as a row, and those for the temporaries of a function in machine code.
pub(super) const RESERVED_ROWS: u32 = (1 + Operands::MOST_ARGUMENTS + TEMPORARIES) as u32;

/// When a value or a variable needs its rows, as positions in the schedule, counted from 1.
#[derive(Clone, Copy, Default)]
struct Life {
    /// 0 for an input, which is there from the start.
    first: u32,
    /// `None` while nothing reads it from a row.
    last: Option<u32>,
    /// The element of a variable whose row it can use, as the two are equal for all its life.
    home: Option<(VariableId, u32)>,
}

/// A loop, as its first and last position.
type Span = [u32; 2];

/// The first row of each value and variable that has any.
pub(super) struct Allocation<'s> {
    /// By node, and then by variable.
    rows: List<'s, Option<u32>>,
    nodes: usize,
    pub count: u32,
}

impl<'s> Allocation<'s> {
    #[inline(never)]
    pub fn new(part: &Part<'_, 's>, tasks: &[Task]) -> Built<Self> {
        let (graph, nodes) = (part.graph, part.graph.nodes.len());
        let mut lives = lives(part, tasks)?;
        share_homes(part, tasks, &mut lives)?;

        // Each position has a chain of the lives that start there, and one of those that end there.
        let chains = || List::filled(graph.scratch(), tasks.len() + 2, None::<u32>);
        let (mut starting, mut ending) = (chains()?, chains()?);
        let mut links = List::filled(graph.scratch(), lives.len(), [None; 2])?;
        for (item, life) in (0..).zip(lives.iter()) {
            if let (Some(last), None) = (life.last, life.home) {
                links[item as usize] =
                    [starting[life.first as usize].replace(item), ending[last as usize].replace(item)];
            }
        }
        let links = &*links;
        let chain = |head, link: usize| core::iter::successors(head, move |&item| links[item as usize][link]);
        let length = |item: u32| (item as usize).checked_sub(nodes).map_or(1, |at| graph.variables[at].length);

        let mut allocation =
            Self { rows: List::filled(graph.scratch(), lives.len(), None)?, nodes, count: RESERVED_ROWS };
        let mut free = List::new(graph.scratch());
        for (&starting, &ending) in starting.iter().zip(ending.iter()) {
            // What starts here never takes the row of what ends here, because a routine writes while it reads.
            for item in chain(starting, 0) {
                let reused = if length(item) == 1 { free.pop() } else { None };
                allocation.rows[item as usize] = Some(reused.unwrap_or(allocation.count));
                allocation.count = allocation.count.saturating_add(if reused.is_some() { 0 } else { length(item) });
            }
            for item in chain(ending, 1) {
                let first = allocation.rows[item as usize].unwrap_or_default();
                free.extend(first..first.saturating_add(length(item)))?;
            }
        }
        for (item, life) in lives.iter().enumerate() {
            if let Some((variable, element)) = life.home {
                allocation.rows[item] = Some(allocation.variable(variable).saturating_add(element));
            }
        }
        Ok(allocation)
    }

    pub fn value(&self, id: Id) -> Option<u32> {
        self.rows[id.index()]
    }

    pub fn variable(&self, variable: VariableId) -> u32 {
        self.rows[self.nodes + variable.index()].unwrap_or_default()
    }
}

/// The life of each node, and then of each variable.
fn lives<'s>(part: &Part<'_, 's>, tasks: &[Task]) -> Built<List<'s, Life>> {
    let graph = part.graph;
    let mut loop_ends = List::filled(graph.scratch(), graph.regions.len(), None)?;
    for (position, task) in (1..).zip(tasks) {
        if let Kind::Repeat(region) = graph.kind(task.node) {
            loop_ends[region.index()] = Some(position);
        }
    }

    let mut lives = List::filled(graph.scratch(), graph.nodes.len() + graph.variables.len(), Life::default())?;
    let mut loops = List::<Span>::new(graph.scratch());
    for (position, task) in (1..).zip(tasks) {
        let kind = graph.kind(task.node);
        // What is used in a loop, but made before it, must last through every round.
        let use_here = |life: &mut Life| {
            let around = loops.get(loops.partition_point(|&[start, _]| start < life.first));
            life.last = life.last.max(Some(around.map_or(position, |&[_, end]| end)));
        };
        let arguments = if task.opcode.is_none() && kind != Kind::Result { graph.operands(task.node) } else { &[] };
        let operands = task.operands.iter().flatten().filter(|(place, _)| *place == Place::R).map(|(_, id)| id);
        for &id in operands.chain(&task.load).chain(arguments).filter(|&&id| !part.is_word(id)) {
            use_here(&mut lives[id.index()]);
        }
        if let Some(variable) = kind.read().or(kind.written()) {
            let life = &mut lives[graph.nodes.len() + variable.index()];
            if life.last.is_none() {
                life.first = loops.first().map_or(position, |&[start, _]| start);
            }
            use_here(life);
        }
        lives[task.node.index()].first = match kind {
            Kind::Input(..) | Kind::Active => 0,
            Kind::Result => lives[graph.operands(task.node)[0].index()].first,
            _ => position,
        };
        match kind {
            Kind::Start(region) if let Some(end) = loop_ends[region.index()] => loops.push([position, end])?,
            Kind::Repeat(_) => drop(loops.pop()),
            _ => {}
        }
    }
    part.results.iter().for_each(|result| lives[result.index()].last = Some(tasks.len() as u32 + 1));
    Ok(lives)
}

/// Lets a value that is read from a variable, or written to one, live in the variable's row where nothing can tell.
fn share_homes(part: &Part, tasks: &[Task], lives: &mut [Life]) -> Built<()> {
    let graph = part.graph;
    let (values, variables) = lives.split_at_mut(graph.nodes.len());
    // For each task that uses a variable, the last position before the next write. The instruction there may store
    // straight into the variable, but only once it has read its operands.
    let mut intact_until = List::filled(graph.scratch(), tasks.len(), u32::MAX)?;
    let mut bounds = List::filled(graph.scratch(), variables.len(), u32::MAX)?;
    for (index, task) in tasks.iter().enumerate().rev() {
        let kind = graph.kind(task.node);
        if let Some(variable) = kind.read().or(kind.written()) {
            intact_until[index] = bounds[variable.index()];
            if kind.written().is_some() {
                bounds[variable.index()] = index as u32;
            }
        }
    }

    // For each variable, the last position so far that needs what is in its rows.
    let busy_until = &mut bounds;
    busy_until.fill(0);
    for ((position, task), &intact_until) in (1..).zip(tasks).zip(intact_until.iter()) {
        let kind = graph.kind(task.node);
        let Some(variable) = kind.read().or(kind.written()) else { continue };
        let busy_until = &mut busy_until[variable.index()];
        let candidate = match (kind, graph.operands(task.node)) {
            (Kind::Read(_, element), _) => Some((task.node, element)),
            (Kind::Write(_, element), &[value])
                if matches!(graph.kind(value), Kind::Alu(_))
                    && !part.is_word(value)
                    && graph.node(value).block == graph.node(task.node).block
                    && values[value.index()].first >= *busy_until =>
            {
                Some((value, element))
            }
            _ => None,
        };
        *busy_until = position.max(*busy_until);
        if let Some((value, element)) = candidate
            && let life = &mut values[value.index()]
            && let Life { last: Some(last), home: None, .. } = *life
            && last <= intact_until
        {
            life.home = Some((variable, element));
            *busy_until = last.max(*busy_until);
            let variable = &mut variables[variable.index()];
            (variable.first, variable.last) = (variable.first.min(life.first), variable.last.max(Some(last)));
        }
    }
    Ok(())
}

//! A shader as scalar operations in a straight line, with masks for its branches.
//!
//! A node's id is its position. Equal operations are one node wherever the first is sure to have run.

use super::IoScalar;
use super::alu::Alu;
use super::routine::Routine;
use crate::csir::Run;
use crate::mem::{Index, List, OutOfMemory, Scratch, hash_of};

/// A node, and its value.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(super) struct Id(pub u32);

impl Id {
    pub fn index(self) -> usize {
        self.0 as usize
    }
}

/// A position in [`Graph::variables`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) struct VariableId(pub u32);

impl VariableId {
    pub fn index(self) -> usize {
        self.0 as usize
    }
}

/// A position in [`Graph::regions`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) struct RegionId(u32);

impl RegionId {
    const ROOT: Self = Self(0);

    pub fn index(self) -> usize {
        self.0 as usize
    }
}

/// One word of the loose uniforms, or of a bound block.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) struct UniformWord {
    pub block: Option<u8>,
    pub word: u32,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) enum Kind {
    Constant(u32),
    Uniform(UniformWord),
    /// An input, which has no row yet.
    Input(IoScalar),
    /// The mask of the lanes that count.
    Active,
    Alu(Alu),
    /// Has no value of its own: a `Result` follows for each of the routine's.
    Call(Routine, Option<VariableId>),
    Result,
    /// This element of a variable, as it is now.
    Read(VariableId, u32),
    /// Sets this element of a variable, in all lanes.
    Write(VariableId, u32),
    /// The start of a loop.
    Start(RegionId),
    /// Goes to the end of the region if its mask has no lane.
    Skip(RegionId),
    /// Goes to the start of the region if its mask has any lane.
    Repeat(RegionId),
    End(RegionId),
}

impl Kind {
    /// The variable that it changes.
    pub fn written(self) -> Option<VariableId> {
        match self {
            Self::Write(variable, _) | Self::Call(Routine::Store, Some(variable)) => Some(variable),
            _ => None,
        }
    }

    /// The variable that it depends on.
    pub fn read(self) -> Option<VariableId> {
        match self {
            Self::Read(variable, _) | Self::Call(Routine::Load, Some(variable)) => Some(variable),
            _ => None,
        }
    }

    /// The region whose jumps it is part of.
    pub fn controlled(self) -> Option<RegionId> {
        match self {
            Self::Start(region) | Self::Skip(region) | Self::Repeat(region) | Self::End(region) => Some(region),
            _ => None,
        }
    }

    pub fn is_leaf(self) -> bool {
        matches!(self, Self::Constant(_) | Self::Uniform(_))
    }
}

#[derive(Clone, Copy)]
pub(super) struct Node {
    pub kind: Kind,
    operands: Run,
    /// Whether it has one value for a whole draw.
    pub uniform: bool,
    /// Whether a later write replaces this one before anything can read it.
    pub superseded: bool,
    pub region: RegionId,
    /// Nodes with no jump or label between them share this number.
    pub block: u32,
}

/// One component of a variable, or of each element of an array.
#[derive(Clone, Copy)]
pub(super) struct Variable {
    pub length: u32,
    /// The last `Read` or `Write` of a variable that is no array.
    last_access: Option<Id>,
}

pub(super) struct Graph<'s> {
    pub nodes: List<'s, Node>,
    pub variables: List<'s, Variable>,
    /// For each stretch of code that may be skipped or repeated, whether nodes are still being added to it.
    pub regions: List<'s, bool>,
    /// Whether operations must be computed as written.
    pub exact: bool,
    operands: List<'s, Id>,
    index: Index<'s, Id>,
    region: RegionId,
    block: u32,
    /// The last block that a jump can lead to. Those since are reached only through it.
    joined_at: u32,
}

pub(super) type Built<T = Id> = Result<T, OutOfMemory>;

impl<'s> Graph<'s> {
    pub fn new(scratch: &'s Scratch<'s>) -> Built<Self> {
        Ok(Self {
            nodes: List::new(scratch),
            variables: List::new(scratch),
            regions: List::filled(scratch, 1, true)?,
            exact: false,
            operands: List::new(scratch),
            index: Index::new(scratch),
            region: RegionId::ROOT,
            block: 0,
            joined_at: 0,
        })
    }

    pub fn scratch(&self) -> &'s Scratch<'s> {
        self.nodes.source()
    }

    pub fn ids(&self) -> impl DoubleEndedIterator<Item = Id> + use<> {
        (0..self.nodes.len() as u32).map(Id)
    }

    pub fn node(&self, id: Id) -> &Node {
        &self.nodes[id.index()]
    }

    pub fn kind(&self, id: Id) -> Kind {
        self.node(id).kind
    }

    pub fn operands(&self, id: Id) -> &[Id] {
        &self.operands[self.node(id).operands.range()]
    }

    /// A table with `value` for each node.
    pub fn table<T: Copy>(&self, value: T) -> Built<List<'s, T>> {
        List::filled(self.scratch(), self.nodes.len(), value)
    }

    /// Adds a node, even if there is an equal one.
    pub fn push(&mut self, kind: Kind, operands: &[Id]) -> Built {
        let uniform = match kind {
            Kind::Constant(_) | Kind::Uniform(_) => true,
            Kind::Alu(Alu::Copy) | Kind::Call(Routine::Texture(_), _) => false,
            Kind::Alu(_) | Kind::Call(_, None) | Kind::Result => operands.iter().all(|&id| self.node(id).uniform),
            _ => false,
        };
        let everywhere = uniform || matches!(kind, Kind::Input(..) | Kind::Active);
        let region = if everywhere { RegionId::ROOT } else { self.region };
        let run = Run::new(self.operands.len(), operands.len());
        self.operands.extend_from_slice(operands)?;
        self.nodes.push(Node { kind, operands: run, uniform, superseded: false, region, block: self.block })?;
        self.block += u32::from(kind.controlled().is_some());
        if matches!(kind, Kind::Start(_) | Kind::End(_)) {
            self.joined_at = self.block;
        }
        Ok(Id(self.nodes.len() as u32 - 1))
    }

    /// A node whose value depends on its operands alone.
    pub fn intern(&mut self, kind: Kind, operands: &[Id]) -> Built {
        let hash = hash_of(&(kind, operands));
        let same = |id| self.kind(id) == kind && self.operands(id) == operands;
        match self.index.find(hash, same) {
            Some(first) if self.regions[self.node(first).region.index()] => Ok(first),
            Some(first) => self.intern_again(first, kind, operands),
            None => {
                let id = self.push(kind, operands)?;
                self.index.insert(hash, id).map(|()| id)
            }
        }
    }

    /// The twin in this region of a node whose own has ended.
    fn intern_again(&mut self, first: Id, kind: Kind, operands: &[Id]) -> Built {
        let hash = hash_of(&(first, self.region));
        let same = |id| self.node(id).region == self.region && self.kind(id) == kind && self.operands(id) == operands;
        if let Some(twin) = self.index.find(hash, same) {
            return Ok(twin);
        }
        let id = self.push(kind, operands)?;
        self.index.insert(hash, id).map(|()| id)
    }

    pub fn constant(&mut self, word: u32) -> Built {
        self.intern(Kind::Constant(word), &[])
    }

    pub fn float(&mut self, value: f32) -> Built {
        self.constant(value.to_bits())
    }

    /// Calls `routine`, and gives its first result, which the others follow.
    pub fn call(&mut self, routine: Routine, array: Option<VariableId>, arguments: &[Id]) -> Built {
        let (kind, next) = (Kind::Call(routine, array), self.nodes.len());
        let call = if array.is_some() { self.push(kind, arguments)? } else { self.intern(kind, arguments)? };
        if call.index() == next {
            for _ in 0..routine.results() {
                self.push(Kind::Result, &[call])?;
            }
        }
        Ok(Id(call.0 + 1))
    }

    pub fn add_variable(&mut self, length: u32) -> Built<VariableId> {
        self.variables.push(Variable { length, last_access: None })?;
        Ok(VariableId(self.variables.len() as u32 - 1))
    }

    fn access_in_block(&self, variable: VariableId) -> Option<Id> {
        self.variables[variable.index()].last_access.filter(|&id| self.node(id).block == self.block)
    }

    fn access(&mut self, variable: VariableId, kind: Kind, operands: &[Id]) -> Built {
        let id = self.push(kind, operands)?;
        let variable = &mut self.variables[variable.index()];
        variable.last_access = Some(id).filter(|_| variable.length == 1);
        Ok(id)
    }

    pub fn read(&mut self, variable: VariableId, element: u32) -> Built {
        let still_holds = |&id: &Id| matches!(self.kind(id), Kind::Read(..)) && self.node(id).block >= self.joined_at;
        match self.access_in_block(variable).or(self.variables[variable.index()].last_access.filter(still_holds)) {
            Some(access) => Ok(self.operands(access).first().copied().unwrap_or(access)),
            None => self.access(variable, Kind::Read(variable, element), &[]),
        }
    }

    pub fn write(&mut self, variable: VariableId, element: u32, value: Id) -> Built<()> {
        if let Some(access) = self.access_in_block(variable) {
            if access == value {
                return Ok(());
            }
            self.nodes[access.index()].superseded = matches!(self.kind(access), Kind::Write(..));
        }
        self.access(variable, Kind::Write(variable, element), &[value]).map(drop)
    }

    /// Starts a region. Gives it, and the one around it.
    pub fn open(&mut self) -> Built<[RegionId; 2]> {
        let inner = RegionId(self.regions.len() as u32);
        self.regions.push(true)?;
        Ok([inner, core::mem::replace(&mut self.region, inner)])
    }

    pub fn close(&mut self, [inner, outer]: [RegionId; 2]) -> Built<()> {
        self.regions[inner.index()] = false;
        self.region = outer;
        self.push(Kind::End(inner), &[]).map(drop)
    }

    /// Which nodes `results` depend on. A variable needs its writes, and a region with any live node its jumps.
    pub fn live(&self, results: &[Id]) -> Built<List<'s, bool>> {
        let group_of_region = |region: RegionId| self.variables.len() + region.index();
        let mut last_member = List::filled(self.scratch(), self.variables.len() + self.regions.len(), None)?;
        let mut member_before = self.table(None)?;
        for id in self.ids().filter(|&id| !self.node(id).superseded) {
            let kind = self.kind(id);
            if let Some(group) = kind.written().map(VariableId::index).or(kind.controlled().map(group_of_region)) {
                member_before[id.index()] = last_member[group].replace(id);
            }
        }

        let mut live = self.table(false)?;
        let mut pending = List::copied(self.scratch(), results)?;
        while let Some(id) = pending.pop() {
            if !core::mem::replace(&mut live[id.index()], true) {
                let node = self.node(id);
                pending.extend_from_slice(self.operands(id))?;
                for group in
                    [node.kind.read().map(VariableId::index), Some(group_of_region(node.region))].into_iter().flatten()
                {
                    pending
                        .extend(core::iter::successors(last_member[group].take(), |id| member_before[id.index()]))?;
                }
            }
        }
        Ok(live)
    }
}

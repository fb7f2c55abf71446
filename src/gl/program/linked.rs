//! One link of a program: its code on the device, its active uniforms, and their values.

use crate::backend::ProgramId;
use crate::csir::{Run, TextureType};
use crate::gl::limits;
use crate::mem::{HeapVec, OutOfMemory};
use crate::platform::Platform;
use crate::program::{PerStage, Reflection, Slot, Uniforms, split_subscript};

/// A sampler that code reads.
#[derive(Clone, Copy)]
pub(crate) struct SamplerUse {
    pub ty: TextureType,
    pub numbers: PerStage<Option<u8>>,
    pub unit: u8,
    /// Its index among the program's samplers.
    entry: u32,
}

#[derive(Clone, Copy)]
pub(crate) struct BlockUse {
    pub binding: u32,
    /// What its buffer must hold. 0 if no code reads it, and it needs none.
    pub bytes: u32,
}

/// What a draw needs of a program.
pub(crate) struct Installed<'a> {
    pub id: ProgramId,
    pub uniforms: PerStage<&'a [Slot]>,
    pub revisions: PerStage<u64>,
    pub samplers: &'a [SamplerUse],
    pub sampler_counts: PerStage<u32>,
    /// Whether samplers of two types read one unit.
    pub sampler_conflict: bool,
    /// By their index.
    pub blocks: &'a [BlockUse],
    /// A bit for each attribute location that it reads.
    pub inputs: u16,
    /// The bytes of a vertex in each transform feedback buffer.
    pub captured: &'a [u32],
}

#[derive(Clone, Copy)]
pub(super) struct ActiveUniform {
    /// In [`Linked::names`]. That of an array ends in `[0]`.
    name: Run,
    pub is_array: bool,
    pub elements: u32,
    /// The location of its first element, after which the others follow. Built-ins and members of blocks have none.
    pub location: Option<u32>,
    pub storage: Storage,
}

#[derive(Clone, Copy)]
pub(super) enum Storage {
    /// As this one of the reflection's uniforms says.
    Numbers(u32),
    /// The reflection's samplers from this one on.
    Samplers(u32),
}

pub(super) struct Linked {
    pub id: ProgramId,
    pub reflection: Reflection,
    pub values: Uniforms,
    pub tables: Tables,
}

pub(super) struct Tables {
    names: HeapVec<u8>,
    /// The reflection's uniforms in their order, and then the samplers.
    pub uniforms: HeapVec<ActiveUniform>,
    /// The index of the uniform at each location.
    pub locations: HeapVec<u32>,
    /// The unit of each of the reflection's samplers.
    pub units: HeapVec<u8>,
    samplers: HeapVec<SamplerUse>,
    sampler_conflict: bool,
    pub blocks: HeapVec<BlockUse>,
    inputs: u16,
    /// The index of `gl_DepthRange.near`, after which `far` and `diff` follow.
    pub depth_range: Option<u16>,
}

impl Linked {
    pub fn new(platform: &'static dyn Platform, id: ProgramId, reflection: Reflection) -> Result<Self, OutOfMemory> {
        let values = Uniforms::initial(platform, &reflection)?;
        let tables = Tables::new(platform, &reflection)?;
        Ok(Self { id, reflection, values, tables })
    }

    #[inline]
    pub fn installed(&self) -> Installed<'_> {
        let (executable, tables) = (self.reflection.executable(), &self.tables);
        let (stages, strides) = (&executable.stages, &executable.capture.strides);
        Installed {
            id: self.id,
            uniforms: self.values.slots(),
            revisions: self.values.revisions,
            samplers: &tables.samplers,
            sampler_counts: PerStage { vertex: stages.vertex.samplers, fragment: stages.fragment.samplers },
            sampler_conflict: tables.sampler_conflict,
            blocks: &tables.blocks,
            inputs: tables.inputs,
            captured: &strides[..strides.iter().take_while(|&&stride| stride > 0).count()],
        }
    }

    /// The index of the uniform whose name, without the `[0]` of an array, is `name`.
    pub fn find_uniform(&self, name: &str) -> Option<usize> {
        if let Some((index, _)) = self.reflection.find_uniform(name) {
            return Some(index.into());
        }
        let tables = &self.tables;
        (self.reflection.uniform_entries().len()..tables.uniforms.len()).find(|&index| {
            let listed = tables.name(&tables.uniforms[index]);
            listed.strip_suffix("[0]").unwrap_or(listed) == name
        })
    }
}

impl Tables {
    #[inline(never)]
    fn new(platform: &'static dyn Platform, reflection: &Reflection) -> Result<Self, OutOfMemory> {
        let mut tables = Self {
            names: HeapVec::new(platform),
            uniforms: HeapVec::new(platform),
            locations: HeapVec::new(platform),
            units: HeapVec::filled(platform, reflection.sampler_entries().len(), 0)?,
            samplers: HeapVec::new(platform),
            sampler_conflict: false,
            blocks: HeapVec::new(platform),
            inputs: reflection.vertex_inputs().iter().fold(0, |mask, input| mask | 1 << input.location),
            depth_range: reflection.find_uniform("gl_DepthRange.near").map(|(index, _)| index),
        };
        for (index, entry) in (0..).zip(reflection.uniform_entries()) {
            let name = reflection.name(entry.name);
            let has_location = entry.member.is_none() && !name.starts_with("gl_");
            tables.add(name, entry.is_array.then_some(entry.elements), has_location, Storage::Numbers(index))?;
        }
        tables.add_samplers(reflection)?;
        let read_bytes = &reflection.executable().block_bytes[..reflection.block_entries().len()];
        tables.blocks.extend(read_bytes.iter().map(|&bytes| BlockUse { binding: 0, bytes }))?;
        Ok(tables)
    }

    /// The compiler has taken arrays of samplers apart. One is active if any of its elements is.
    fn add_samplers(&mut self, reflection: &Reflection) -> Result<(), OutOfMemory> {
        let entries = reflection.sampler_entries();
        let split = |name| split_subscript(reflection.name(name)).unwrap_or_default();
        let mut first = 0;
        for array in entries.chunk_by(|a, b| split(a.name).0 == split(b.name).0) {
            if array.iter().any(|entry| entry.used) {
                let (name, subscript) = split(array[0].name);
                self.add(name, subscript.map(|_| array.len() as u32), true, Storage::Samplers(first))?;
            }
            first += array.len() as u32;
        }
        let used = (0..).zip(entries).filter(|(_, entry)| entry.used);
        self.samplers.extend(used.map(|(entry, it)| SamplerUse { ty: it.ty, numbers: it.numbers, unit: 0, entry }))?;
        self.follow_units();
        Ok(())
    }

    fn add(
        &mut self,
        name: &str,
        length: Option<u32>,
        has_location: bool,
        storage: Storage,
    ) -> Result<(), OutOfMemory> {
        let (start, elements) = (self.names.len(), length.unwrap_or(1));
        self.names.extend_from_slice(name.as_bytes())?;
        if length.is_some() {
            self.names.extend_from_slice(b"[0]")?;
        }
        let location = has_location.then_some(self.locations.len() as u32);
        if has_location {
            self.locations.resize(self.locations.len() + elements as usize, self.uniforms.len() as u32)?;
        }
        let name = Run::new(start, self.names.len() - start);
        self.uniforms.push(ActiveUniform { name, is_array: length.is_some(), elements, location, storage })
    }

    pub fn name(&self, uniform: &ActiveUniform) -> &str {
        str::from_utf8(&self.names[uniform.name.range()]).unwrap_or_default()
    }

    /// Brings what draws see up to date with [`units`](Self::units).
    pub fn follow_units(&mut self) {
        let mut types = [None; limits::TEXTURE_UNITS];
        self.sampler_conflict = false;
        for sampler in self.samplers.iter_mut() {
            sampler.unit = self.units[sampler.entry as usize];
            self.sampler_conflict |= *types[usize::from(sampler.unit)].get_or_insert(sampler.ty) != sampler.ty;
        }
    }
}

//! Sampler objects, which override the parameters of the textures on their unit.

use super::Gl;
use super::error::{Result, invalid_operation, invalid_value};
use super::sampling::Sampling;
use super::table::Id;

impl Gl<'_> {
    /// Unlike other names, a sampler's has its object from the start.
    pub fn generate_samplers(&mut self, names: &mut [u32]) -> Result {
        let samplers = &mut self.objects.samplers;
        samplers.generate(names)?;
        let made = names.iter().try_for_each(|&name| samplers.insert(name, Sampling::default()).map(drop));
        if made.is_err() {
            for name in names {
                self.delete_sampler(core::mem::take(name));
            }
        }
        Ok(made?)
    }

    pub fn delete_sampler(&mut self, name: u32) {
        let Some(id) = self.objects.samplers.unname(name) else { return };
        for unit in 0..self.state.units.len() {
            if self.state.units[unit].sampler == Some(id) {
                self.set_unit_sampler(unit, None);
            }
        }
        self.objects.samplers.release(id);
    }

    pub fn bind_sampler(&mut self, unit: u32, name: u32) -> Result {
        if unit as usize >= self.state.units.len() {
            return Err(invalid_value("the unit is not below GL_MAX_COMBINED_TEXTURE_IMAGE_UNITS"));
        }
        let id = (name != 0).then(|| self.sampler_id(name)).transpose()?;
        self.set_unit_sampler(unit as usize, id);
        Ok(())
    }

    pub(super) fn set_unit_sampler(&mut self, unit: usize, id: Option<Id<Sampling>>) {
        if let Some(id) = id {
            self.objects.samplers.retain(id);
        }
        if let Some(old) = core::mem::replace(&mut self.state.units[unit].sampler, id) {
            self.objects.samplers.release(old);
        }
    }

    pub fn sampler(&mut self, name: u32) -> Result<&mut Sampling> {
        let id = self.sampler_id(name)?;
        Ok(&mut self.objects.samplers[id])
    }

    fn sampler_id(&self, name: u32) -> Result<Id<Sampling>> {
        self.objects.samplers.find(name).ok_or(invalid_operation("no sampler has this name"))
    }
}

//! Queries: whether any sample passed, and how many primitives were captured.

use super::Gl;
use super::consts::*;
use super::enums::enums;
use super::error::{Result, UNKNOWN_PARAMETER, invalid_operation, require};
use super::table::{Id, Table};
use super::value::Value;
use crate::backend::{Object, QueryId};
use crate::platform::Platform;

enums! {
    pub(crate) enum Target: "the query target is unknown" {
        AnySamples = ANY_SAMPLES_PASSED,
        AnySamplesConservative = ANY_SAMPLES_PASSED_CONSERVATIVE,
        PrimitivesWritten = TRANSFORM_FEEDBACK_PRIMITIVES_WRITTEN,
    }
}

pub(crate) struct Query {
    target: Target,
    count: Count,
}

#[derive(Clone, Copy)]
enum Count {
    /// Each begin has a new one, so that it need not wait for the draws of the last.
    Samples(QueryId),
    Primitives(u32),
}

/// The queries of a context. An active one has a reference.
pub(crate) struct Queries {
    pub table: Table<Query>,
    /// For both targets that count samples.
    samples: Option<Id<Query>>,
    primitives: Option<Id<Query>>,
}

impl Queries {
    pub fn new(platform: &'static dyn Platform) -> Self {
        Self { table: Table::new(platform), samples: None, primitives: None }
    }

    /// What a draw counts into.
    #[inline]
    pub(super) fn occlusion(&self) -> Option<QueryId> {
        match self.table[self.samples?].count {
            Count::Samples(query) => Some(query),
            Count::Primitives(_) => None,
        }
    }

    pub(super) fn count_captured(&mut self, primitives: u32) {
        if let Some(Count::Primitives(count)) = self.primitives.map(|id| &mut self.table[id].count) {
            *count = count.saturating_add(primitives);
        }
    }

    fn slot(&mut self, target: Target) -> &mut Option<Id<Query>> {
        match target {
            Target::AnySamples | Target::AnySamplesConservative => &mut self.samples,
            Target::PrimitivesWritten => &mut self.primitives,
        }
    }

    fn active(&self, target: Target) -> Option<Id<Query>> {
        [self.samples, self.primitives].into_iter().flatten().find(|&id| self.table[id].target == target)
    }

    pub fn target_parameter(&self, target: Target, parameter: u32) -> Result<Value> {
        require(parameter == CURRENT_QUERY, UNKNOWN_PARAMETER)?;
        Ok(self.table.name_of(self.active(target)).into())
    }
}

impl Gl<'_> {
    pub fn begin_query(&mut self, target: Target, name: u32) -> Result {
        let queries = &mut self.state.queries;
        require(queries.slot(target).is_none(), invalid_operation("a query of this kind is already active"))?;
        require(queries.table.is_generated(name), invalid_operation("the name is not from glGenQueries"))?;
        let known = queries.table.find(name);
        let has_other_target = known.is_some_and(|id| queries.table[id].target != target);
        require(!has_other_target, invalid_operation("the query was made for another target"))?;

        let count = match target {
            Target::AnySamples | Target::AnySamplesConservative => Count::Samples(self.device.create_query()?),
            Target::PrimitivesWritten => Count::Primitives(0),
        };
        let new = Query { target, count: Count::Primitives(0) };
        let id = match queries.table.find(name).map_or_else(|| queries.table.insert(name, new), Ok) {
            Ok(id) => id,
            Err(error) => {
                self.destroy_count(count);
                return Err(error.into());
            }
        };
        let earlier = core::mem::replace(&mut queries.table[id].count, count);
        queries.table.retain(id);
        *queries.slot(target) = Some(id);
        self.destroy_count(earlier);
        Ok(())
    }

    pub fn end_query(&mut self, target: Target) -> Result {
        let id = self.state.queries.active(target).ok_or(invalid_operation("no query of this target is active"))?;
        *self.state.queries.slot(target) = None;
        self.release_query(id);
        Ok(())
    }

    /// An active query lives on without its name, until it ends.
    pub fn delete_query(&mut self, name: u32) {
        if let Some(id) = self.state.queries.table.unname(name) {
            self.release_query(id);
        }
    }

    /// Asking whether the result is there makes it so, since draws may wait until somebody asks.
    pub fn query_parameter(&mut self, name: u32, parameter: u32) -> Result<Value> {
        require(matches!(parameter, QUERY_RESULT | QUERY_RESULT_AVAILABLE), UNKNOWN_PARAMETER)?;
        let queries = &self.state.queries;
        let id = queries.table.find(name).ok_or(invalid_operation("no query has this name"))?;
        let Query { target, count } = queries.table[id];
        require(queries.active(target) != Some(id), invalid_operation("the query is still active"))?;
        let result = match count {
            Count::Samples(query) => self.device.query_result(query)?.into(),
            Count::Primitives(primitives) => primitives.into(),
        };
        Ok(if parameter == QUERY_RESULT { result } else { true.into() })
    }

    /// For the end of the context.
    pub(super) fn release_queries(&mut self) {
        while let Some(query) = self.state.queries.table.pop() {
            self.destroy_count(query.count);
        }
    }

    fn release_query(&mut self, id: Id<Query>) {
        if let Some(query) = self.state.queries.table.release(id) {
            self.destroy_count(query.count);
        }
    }

    fn destroy_count(&mut self, count: Count) {
        if let Count::Samples(query) = count {
            self.device.destroy(Object::Query(query));
        }
    }
}

//! Which messages the application wants.

use super::{Header, Kind, Severity, Source};
use crate::gl::error::{Result, invalid_operation, out_of_memory, require};
use crate::mem::HeapVec;
use crate::platform::Platform;

/// Every error is held against all rules.
const MOST_RULES: usize = 1024;

/// `None` is `GL_DONT_CARE`.
#[derive(Clone, Copy)]
pub(crate) struct Pattern {
    pub source: Option<Source>,
    pub kind: Option<Kind>,
    pub severity: Option<Severity>,
}

#[derive(Clone, Copy)]
struct Rule {
    pattern: Pattern,
    id: Option<u32>,
    enabled: bool,
}

impl Rule {
    /// Whether it applies wherever `pattern` and `id` do.
    fn covers(&self, pattern: Pattern, id: Option<u32>) -> bool {
        fn within<T: PartialEq>(wide: Option<T>, narrow: Option<T>) -> bool {
            wide.is_none() || wide == narrow
        }
        within(self.pattern.source, pattern.source)
            && within(self.pattern.kind, pattern.kind)
            && within(self.pattern.severity, pattern.severity)
            && within(self.id, id)
    }
}

/// The last rule that applies decides.
pub(super) struct Filter(HeapVec<Rule>);

impl Filter {
    pub fn new(platform: &'static dyn Platform) -> Self {
        Self(HeapVec::new(platform))
    }

    pub fn try_clone(&self) -> Result<Self> {
        Ok(Self(HeapVec::copied(self.0.source(), &self.0)?))
    }

    pub fn set(&mut self, pattern: Pattern, ids: &[u32], enabled: bool) -> Result {
        let suits_ids = pattern.source.is_some() && pattern.kind.is_some() && pattern.severity.is_none();
        require(ids.is_empty() || suits_ids, invalid_operation("ids need a source and a type, and no severity"))?;
        require(self.0.len() + ids.len() <= MOST_RULES || ids.is_empty(), out_of_memory("too many ids are filtered"))?;
        self.0.reserve(ids.len().max(1))?;
        for id in ids.iter().copied().map(Some).chain(ids.is_empty().then_some(None)) {
            let rule = Rule { pattern, id, enabled };
            self.0.retain(|earlier| !rule.covers(earlier.pattern, earlier.id));
            self.0.push(rule)?;
        }
        Ok(())
    }

    pub fn passes(&self, Header { source, kind, id, severity }: Header) -> bool {
        let exact = Pattern { source: Some(source), kind: Some(kind), severity: Some(severity) };
        let rule = self.0.iter().rfind(|rule| rule.covers(exact, Some(id)));
        rule.map_or(severity != Severity::Low, |rule| rule.enabled)
    }
}

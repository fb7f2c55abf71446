//! Qualifiers: their order, and which may stand where.

use super::{Checked, Checker, Fault};
use crate::csir::{Interpolation, Precision, Sampling};
use crate::glsl::BlockLayout;
use crate::glsl::language::Availability;
pub(super) use crate::glsl::layout::Layout;
use crate::glsl::layout::{self, LayoutQualifier};
use crate::glsl::source::Location;
use crate::glsl::spelling::Suggestion;
use crate::glsl::symbol::Symbol;
use crate::glsl::tree::Qualifier;

/// Qualifiers that exclude each other, in the order in which the kinds must be written.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Kind {
    Invariant,
    Interpolation,
    Centroid,
    Const,
    Storage,
    Precision,
}

impl Kind {
    const COUNT: usize = Self::Precision as usize + 1;

    fn of(qualifier: Qualifier) -> Self {
        use Qualifier as Q;
        match qualifier {
            Q::Invariant => Self::Invariant,
            Q::Flat | Q::Smooth | Q::NoPerspective => Self::Interpolation,
            Q::Centroid => Self::Centroid,
            Q::Const => Self::Const,
            Q::Attribute | Q::Varying | Q::Uniform | Q::In | Q::Out | Q::InOut => Self::Storage,
            Q::Lowp | Q::Mediump | Q::Highp => Self::Precision,
        }
    }
}

/// The qualifiers of one declaration.
#[derive(Clone, Copy)]
pub(super) struct Qualifiers {
    pub at: Location,
    written: [Option<Qualifier>; Kind::COUNT],
    pub layout: Layout,
    pub location: Option<u32>,
    pub binding: Option<u32>,
}

impl Qualifiers {
    pub fn new(at: Location) -> Self {
        Self { at, written: [None; Kind::COUNT], layout: Layout::NONE, location: None, binding: None }
    }

    pub fn get(&self, kind: Kind) -> Option<Qualifier> {
        self.written[kind as usize]
    }

    pub fn has(&self, kind: Kind) -> bool {
        self.get(kind).is_some()
    }

    pub fn storage(&self) -> Option<Qualifier> {
        self.get(Kind::Storage)
    }

    pub fn precision(&self) -> Option<Precision> {
        self.get(Kind::Precision)?.precision()
    }

    pub fn interpolation(&self) -> Interpolation {
        match self.get(Kind::Interpolation) {
            Some(Qualifier::Flat) => Interpolation::Flat,
            Some(Qualifier::NoPerspective) => Interpolation::Linear,
            _ => Interpolation::Perspective,
        }
    }

    pub fn sampling(&self) -> Sampling {
        if self.has(Kind::Centroid) { Sampling::Centroid } else { Sampling::Center }
    }

    /// Whether matrices are stored by rows, if the layout says.
    pub fn row_major(&self) -> Option<bool> {
        self.layout.intersects(Layout::MATRIX).then_some(self.layout.contains(Layout::ROW_MAJOR))
    }

    pub fn block_layout(&self) -> Option<BlockLayout> {
        match self.layout & Layout::PACKING {
            Layout::SHARED => Some(BlockLayout::Shared),
            Layout::PACKED => Some(BlockLayout::Packed),
            Layout::STD140 => Some(BlockLayout::Std140),
            _ => None,
        }
    }

    /// The first one written of `kind` or of a later kind.
    fn first_from(&self, kind: Kind) -> Option<Qualifier> {
        self.written[kind as usize..].iter().find_map(|&qualifier| qualifier)
    }
}

impl Checker<'_, '_, '_> {
    pub(super) fn current_qualifiers(&self) -> Qualifiers {
        self.qualifiers.last().copied().unwrap_or(Qualifiers::new(self.at))
    }

    pub(super) fn pop_qualifiers(&mut self) -> Qualifiers {
        self.qualifiers.pop().unwrap_or(Qualifiers::new(self.at))
    }

    #[inline(never)]
    pub(super) fn qualifier(&mut self, qualifier: Qualifier) -> Checked<()> {
        let (kind, word) = (Kind::of(qualifier), <&str>::from(qualifier));
        let qualifiers = self.qualifiers.last_mut().ok_or(Fault::Reported)?;
        let earlier = qualifiers.first_from(kind);
        qualifiers.written[kind as usize].get_or_insert(qualifier);
        match earlier.map(|earlier| (Kind::of(earlier), <&str>::from(earlier))) {
            Some((_, earlier)) if earlier == word => refuse!(self, "'{word}' is written twice"),
            Some((same, earlier)) if same == kind => refuse!(self, "'{word}' and '{earlier}' exclude each other"),
            Some((_, earlier)) if !self.has(Availability::QUALIFIERS_IN_ANY_ORDER) => {
                refuse!(self, "'{word}' must come before '{earlier}'")
            }
            _ => Ok(()),
        }
    }

    #[inline(never)]
    pub(super) fn layout(&mut self, name: Symbol, has_value: bool) -> Checked<()> {
        let value = has_value.then(|| self.pop()).and_then(|value| self.builder.integer_of(value.value?));
        self.qualifiers.last_mut().ok_or(Fault::Reported)?.layout |= Layout::WRITTEN;
        let name = self.text(name);
        let Some(&LayoutQualifier { name, flag: layout, availability }) = layout::named(name, self.log.language) else {
            let suggestion = Suggestion::among(name, &mut layout::QUALIFIERS.iter().map(|known| known.name));
            refuse!(self, "unknown layout qualifier '{name}'{suggestion}")
        };
        self.require(availability, format_args!("the layout qualifier '{name}'"))?;
        match value {
            None if Layout::WITH_VALUE.contains(layout) => refuse!(self, "'{name}' needs a value, as in '{name} = 0'"),
            Some(_) if !Layout::WITH_VALUE.contains(layout) => refuse!(self, "'{name}' takes no value"),
            Some(number) if number < 0 => refuse!(self, "'{name}' cannot be negative"),
            Some(1..) if layout == Layout::INDEX => {
                refuse!(self, "dual-source blending is not supported: 'index' is 0")
            }
            _ => {}
        }
        let takes_any_order = self.has(Availability::QUALIFIERS_IN_ANY_ORDER);
        let qualifiers = self.qualifiers.last_mut().ok_or(Fault::Reported)?;
        // Of layouts that exclude each other, the last one counts.
        if let Some(rivals) = [Layout::MATRIX, Layout::PACKING].into_iter().find(|rivals| rivals.contains(layout)) {
            qualifiers.layout -= rivals;
        }
        qualifiers.layout |= layout;
        if layout == Layout::LOCATION {
            qualifiers.location = value.map(|location| location as u32);
        } else if layout == Layout::BINDING {
            qualifiers.binding = value.map(|binding| binding as u32);
        }
        match qualifiers.first_from(Kind::Centroid).map(<&str>::from) {
            Some(earlier) if !takes_any_order => refuse!(self, "'layout' must come before '{earlier}'"),
            _ => Ok(()),
        }
    }

    /// Refuses any of `qualifiers` but those of these `kinds` and this `layout`. `what` is what they qualify.
    pub(super) fn permit(
        &mut self,
        qualifiers: &Qualifiers,
        kinds: &[Kind],
        layout: Layout,
        what: &str,
    ) -> Checked<()> {
        if self.has(Availability::LOOSE_DECLARATIONS) {
            return Ok(());
        }
        let mut written = qualifiers.written.iter().flatten();
        if let Some(&qualifier) = written.find(|&&qualifier| !kinds.contains(&Kind::of(qualifier))) {
            refuse!(self, qualifiers.at, "'{}' is not allowed on {what}", <&str>::from(qualifier));
        }
        let stray = qualifiers.layout - layout;
        if let Some(LayoutQualifier { name, .. }) = layout::QUALIFIERS.iter().find(|known| stray.contains(known.flag)) {
            refuse!(self, qualifiers.at, "the layout qualifier '{name}' is not allowed on {what}");
        }
        Ok(())
    }
}

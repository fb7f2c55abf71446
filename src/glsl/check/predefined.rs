//! Built-in variables and constants. Each comes into being when the shader first names it.

use super::operand::{Known, Operand};
use super::types::{Base, Length, Ty};
use super::variable::{Class, Home, Variable, VariableId};
use super::{Checked, Checker, Fault};
use crate::Limits;
use crate::csir::{BuiltIn, Global, Interpolation, Member, Op, Scalar, Shape, Space, Stage, TypeId, Value};
use crate::glsl::Refused;
use crate::glsl::language::{Availability, Language};
use crate::mem::List;

/// `gl_MaxTextureCoords` and `gl_MaxClipDistances`: the most elements of `gl_TexCoord` and `gl_ClipDistance`.
pub(super) const OPEN_ARRAY_ROOM: u32 = 8;

/// What a built-in variable becomes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Role {
    Input(BuiltIn),
    Output(BuiltIn),
    /// An ordinary input under its `gl_` name.
    NamedInput,
    /// An ordinary output under its `gl_` name.
    NamedOutput,
    /// A named output that is clamped to 0..1 when the shader ends.
    VertexColor,
    /// The named output at location 0.
    FragmentColor,
    /// An output for user clip planes or two-sided colour. Those are always off, so nothing reads it.
    Ignored,
    /// A uniform that holds the identity until it is set.
    Matrix,
    DepthRange,
    Constant,
}

type Names = &'static [&'static str];

/// Built-in variables that differ only in name.
struct Predefined {
    names: Names,
    stage: Option<Stage>,
    availability: Availability,
    ty: Ty,
    role: Role,
}

/// Where the fixed-function built-ins exist.
pub(super) const COMPATIBILITY: Availability =
    Availability::DESKTOP.difference(Availability::desktop(140)).union(Availability::COMPATIBILITY);

#[rustfmt::skip]
static VARIABLES: [Predefined; 30] = {
    use Availability as A;
    use BuiltIn as B;
    const fn entry(names: Names, stage: Option<Stage>, availability: A, ty: Ty, role: Role) -> Predefined {
        Predefined { names, stage, availability, ty, role }
    }
    const fn matrix(size: u8) -> Ty {
        Ty::of(Base::Numeric(Shape { scalar: Scalar::Float, columns: size, rows: size }))
    }
    let (vertex, fragment, both) = (Some(Stage::Vertex), Some(Stage::Fragment), None);
    let (old, old_color) = (COMPATIBILITY, A::DESKTOP.union(A::ES_100));
    let (coordinates, distances) = (Ty::VEC4.array(Length::Open), Ty::FLOAT.array(Length::Open));
    [
        entry(&["gl_Position"], vertex, A::EVERYWHERE, Ty::VEC4, Role::Output(B::Position)),
        entry(&["gl_PointSize"], vertex, A::GLSL, Ty::FLOAT, Role::Output(B::PointSize)),
        entry(&["gl_VertexID"], vertex, A::since(130, 300), Ty::INT, Role::Input(B::VertexIndex)),
        entry(&["gl_InstanceID"], vertex, A::since(140, 300), Ty::INT, Role::Input(B::InstanceIndex)),
        entry(&["gl_ClipDistance"], vertex, A::desktop(130), distances, Role::Ignored),
        entry(&["gl_FragCoord"], fragment, A::EVERYWHERE, Ty::VEC4, Role::Input(B::FragmentCoord)),
        entry(&["gl_FrontFacing"], fragment, A::GLSL, Ty::BOOL, Role::Input(B::FrontFacing)),
        entry(&["gl_PointCoord"], fragment, A::since(120, 100), Ty::VEC2, Role::Input(B::PointCoord)),
        entry(&["gl_PrimitiveID"], fragment, A::desktop(150), Ty::INT, Role::Input(B::PrimitiveId)),
        entry(&["gl_FragDepth"], fragment, A::since(110, 300), Ty::FLOAT, Role::Output(B::FragmentDepth)),
        entry(&["gl_FragDepthEXT"], fragment, A::EXT_FRAG_DEPTH, Ty::FLOAT, Role::Output(B::FragmentDepth)),
        entry(&["gl_FragColor"], fragment, old_color, Ty::VEC4, Role::FragmentColor),
        entry(&["gl_FragData"], fragment, old_color, coordinates, Role::FragmentColor),
        entry(&["gl_DepthRange"], both, A::GLSL, Ty::VOID, Role::DepthRange),
        entry(&["gl_Vertex"], vertex, old, Ty::VEC4, Role::NamedInput),
        entry(&["gl_Normal"], vertex, old, Ty::VEC3, Role::NamedInput),
        entry(&["gl_FogCoord"], vertex, old, Ty::FLOAT, Role::NamedInput),
        entry(&["gl_Color", "gl_SecondaryColor"], both, old, Ty::VEC4, Role::NamedInput),
        entry(&["gl_MultiTexCoord0", "gl_MultiTexCoord1", "gl_MultiTexCoord2", "gl_MultiTexCoord3", "gl_MultiTexCoord4",
                "gl_MultiTexCoord5", "gl_MultiTexCoord6", "gl_MultiTexCoord7"],
              vertex, old, Ty::VEC4, Role::NamedInput),
        entry(&["gl_FrontColor", "gl_FrontSecondaryColor"], vertex, old, Ty::VEC4, Role::VertexColor),
        entry(&["gl_BackColor", "gl_BackSecondaryColor"], vertex, old, Ty::VEC4, Role::Ignored),
        entry(&["gl_ClipVertex"], vertex, old, Ty::VEC4, Role::Ignored),
        entry(&["gl_TexCoord"], vertex, old, coordinates, Role::NamedOutput),
        entry(&["gl_TexCoord"], fragment, old, coordinates, Role::NamedInput),
        entry(&["gl_FogFragCoord"], vertex, old, Ty::FLOAT, Role::NamedOutput),
        entry(&["gl_FogFragCoord"], fragment, old, Ty::FLOAT, Role::NamedInput),
        entry(&["gl_ModelViewMatrix", "gl_ModelViewMatrixInverse", "gl_ModelViewMatrixTranspose",
                "gl_ModelViewMatrixInverseTranspose", "gl_ProjectionMatrix", "gl_ProjectionMatrixInverse",
                "gl_ProjectionMatrixTranspose", "gl_ProjectionMatrixInverseTranspose", "gl_ModelViewProjectionMatrix",
                "gl_ModelViewProjectionMatrixInverse", "gl_ModelViewProjectionMatrixTranspose",
                "gl_ModelViewProjectionMatrixInverseTranspose"], both, old, matrix(4), Role::Matrix),
        entry(&["gl_TextureMatrix", "gl_TextureMatrixInverse", "gl_TextureMatrixTranspose",
                "gl_TextureMatrixInverseTranspose"],
              both, old, matrix(4).array(Length::Fixed(OPEN_ARRAY_ROOM)), Role::Matrix),
        entry(&["gl_NormalMatrix"], both, old, matrix(3), Role::Matrix),
        entry(&["gl_NormalScale"], both, old, Ty::FLOAT, Role::Matrix),
    ]
};

/// The built-ins that need state which we do not keep.
#[rustfmt::skip]
const UNSUPPORTED: [&str; 21] = [
    "gl_LightSource", "gl_LightModel", "gl_FrontLightProduct", "gl_BackLightProduct", "gl_FrontLightModelProduct",
    "gl_BackLightModelProduct", "gl_FrontMaterial", "gl_BackMaterial", "gl_Fog", "gl_Point", "gl_TextureEnvColor",
    "gl_EyePlaneS", "gl_EyePlaneT", "gl_EyePlaneR", "gl_EyePlaneQ", "gl_ObjectPlaneS", "gl_ObjectPlaneT",
    "gl_ObjectPlaneR", "gl_ObjectPlaneQ", "gl_ClipPlane", "gl_ClipDistance",
];

/// The name of a constant, where it exists, and its value.
type Constant = (&'static str, Availability, fn(&Limits) -> u32);

/// Each scalar of a uniform array takes a slot, so the counts of uniforms promise no more scalars than there are slots.
#[rustfmt::skip]
static CONSTANTS: [Constant; 24] = {
    use Availability as A;
    [
        ("gl_MaxVertexAttribs", A::GLSL, |limits| limits.attributes),
        ("gl_MaxVertexUniformComponents", A::DESKTOP, |limits| limits.uniform_slots),
        ("gl_MaxFragmentUniformComponents", A::DESKTOP, |limits| limits.uniform_slots),
        ("gl_MaxVertexUniformVectors", A::ES, |limits| limits.uniform_slots / 4),
        ("gl_MaxFragmentUniformVectors", A::ES, |limits| limits.uniform_slots / 4),
        ("gl_MaxVaryingFloats", A::DESKTOP, |limits| 4 * limits.varyings),
        ("gl_MaxVaryingComponents", A::desktop(130), |limits| 4 * limits.varyings),
        ("gl_MaxVertexOutputComponents", A::desktop(150), |limits| 4 * limits.varyings),
        ("gl_MaxFragmentInputComponents", A::desktop(150), |limits| 4 * limits.varyings),
        ("gl_MaxVaryingVectors", A::ES_100, |limits| limits.varyings),
        ("gl_MaxVertexOutputVectors", A::ES_300, |limits| limits.varyings),
        ("gl_MaxFragmentInputVectors", A::ES_300, |limits| limits.varyings),
        ("gl_MaxTextureImageUnits", A::GLSL, |limits| limits.samplers),
        ("gl_MaxVertexTextureImageUnits", A::GLSL, |limits| limits.samplers),
        ("gl_MaxCombinedTextureImageUnits", A::GLSL, |limits| limits.samplers.saturating_mul(2)),
        ("gl_MaxDrawBuffers", A::since(110, 300).union(A::EXT_DRAW_BUFFERS).union(A::ES_3_CONTEXT),
         |limits| limits.color_outputs),
        ("gl_MaxDrawBuffers", A::ES_100, |_| 1),
        ("gl_MinProgramTexelOffset", A::since(130, 300), |_| (-8_i32).cast_unsigned()),
        ("gl_MaxProgramTexelOffset", A::since(130, 300), |_| 7),
        ("gl_MaxClipDistances", A::desktop(130), |_| OPEN_ARRAY_ROOM),
        ("gl_MaxClipPlanes", COMPATIBILITY, |_| OPEN_ARRAY_ROOM),
        ("gl_MaxTextureCoords", COMPATIBILITY, |_| OPEN_ARRAY_ROOM),
        ("gl_MaxTextureUnits", COMPATIBILITY, |_| OPEN_ARRAY_ROOM),
        ("gl_MaxLights", COMPATIBILITY, |_| 8),
    ]
};

impl Predefined {
    fn is_in(&self, stage: Stage) -> bool {
        self.stage.is_none_or(|own| own == stage)
    }
}

/// The built-in variables and constants that a shader may name.
pub(super) fn names(language: Language, stage: Stage) -> impl Iterator<Item = &'static str> {
    let variables = VARIABLES.iter().filter(move |entry| entry.is_in(stage) && language.has(entry.availability));
    let constants = CONSTANTS.iter().filter(move |(_, availability, _)| language.has(*availability));
    variables.flat_map(|entry| entry.names).copied().chain(constants.map(|&(name, ..)| name))
}

impl<'c> Checker<'c, '_, '_> {
    fn entry_of(&self, name: &str) -> Option<&'static Predefined> {
        VARIABLES
            .iter()
            .find(|entry| entry.is_in(self.stage()) && self.has(entry.availability) && entry.names.contains(&name))
    }

    /// What the built-in variable `name` would become, if this shader has one.
    pub(super) fn role_of(&self, name: &str) -> Option<Role> {
        self.entry_of(name).map(|entry| entry.role)
    }

    pub(super) fn declared_type_of(&self, name: &str) -> Option<Ty> {
        self.entry_of(name).map(|entry| entry.ty)
    }

    /// The built-in variables that have been named so far.
    pub(super) fn named_predefined(&self) -> impl Iterator<Item = &Variable<'c>> {
        self.predefined.iter().map(|&id| self.variable_at(id))
    }

    /// The built-in variable or constant `name`. `None` if this shader has none.
    #[inline(never)]
    pub(super) fn predefined(&mut self, name: &'c str) -> Checked<Option<VariableId>> {
        if let Some(&known) = self.predefined.iter().find(|&&id| self.variable_at(id).name == name) {
            return Ok(Some(known));
        }
        let variable = match (self.entry_of(name), self.constant_named(name)) {
            (Some(entry), _) => Variable { predefined: Some(entry.role), ..self.create_predefined(name, entry)? },
            (_, Some(number)) => {
                let home = Home::Value(self.builder.int(number.cast_signed())?);
                let constant = Variable::new(name, Ty::INT, Class::Const, home);
                Variable { known: Known::Now, predefined: Some(Role::Constant), ..constant }
            }
            _ => return Ok(None),
        };
        let id = self.add_variable(variable)?;
        self.predefined.push(id)?;
        Ok(Some(id))
    }

    fn constant_named(&self, name: &str) -> Option<u32> {
        let constant = CONSTANTS.iter().find(|&&(known, availability, _)| known == name && self.has(availability));
        constant.map(|(.., value)| value(&self.limits.capped()))
    }

    /// Refuses a built-in of another stage or version, or one that is not supported.
    #[cold]
    pub(super) fn explain_absence(&mut self, name: &str) -> Result<(), Refused> {
        let entries = || VARIABLES.iter().filter(|entry| entry.names.contains(&name));
        let here = entries().find(|entry| entry.is_in(self.stage())).map(|entry| entry.availability);
        let constant = CONSTANTS.iter().find(|(known, ..)| *known == name).map(|&(_, availability, _)| availability);
        if let Some(availability) = here.or(constant) {
            return self.log.require(self.at, availability, format_args!("unknown identifier '{name}': it"));
        }
        if UNSUPPORTED.contains(&name) && self.has(Availability::DESKTOP) {
            refuse!(self, "the built-in '{name}' is not supported; pass it as a uniform or an input of your own");
        }
        if let Some(stage) = entries().find_map(|entry| entry.stage) {
            refuse!(self, "'{name}' is only valid in a {} shader", <&str>::from(stage));
        }
        Ok(())
    }

    fn create_predefined(&mut self, name: &'c str, entry: &Predefined) -> Checked<Variable<'c>> {
        let (class, ty) = match entry.role {
            Role::Input(_) | Role::NamedInput => (Class::Input, entry.ty),
            Role::Matrix | Role::Constant => (Class::Uniform, entry.ty),
            Role::DepthRange => (Class::Uniform, self.depth_range_type()?),
            Role::FragmentColor if entry.ty.is_array() => {
                let buffers = self.constant_named("gl_MaxDrawBuffers").unwrap_or(1).max(1);
                (Class::Output, entry.ty.array(Length::Fixed(buffers)))
            }
            _ => (Class::Output, entry.ty),
        };
        if class == Class::Output {
            self.check_output_is_declared(name, entry.role)?;
        }
        let data = self.data_type(ty)?.ok_or(Fault::Reported)?;
        let mut global = Global::new(self.builder.intern_name(name)?, class.space(), data);
        if entry.role == Role::Input(BuiltIn::PrimitiveId) {
            global.interpolation = Interpolation::Flat;
        }
        match entry.role {
            Role::Input(built_in) | Role::Output(built_in) => global.built_in = Some(built_in),
            Role::FragmentColor => global.location = Some(0),
            Role::NamedInput if name == "gl_Vertex" => global.location = Some(0),
            Role::Ignored => global.space = Space::Private,
            Role::Matrix => global.initializer = self.identity(ty, data)?.as_constant(),
            Role::DepthRange => {
                global.initializer = self.builder.constant(data, &[0.0, 1.0, 1.0].map(f32::to_bits))?.as_constant()
            }
            _ => {}
        }
        Ok(Variable::new(name, ty, class, Home::Whole(self.builder.add_global(global)?.into())))
    }

    /// The constant of type `data` in which each matrix of `ty` is the identity.
    fn identity(&mut self, ty: Ty, data: TypeId) -> Checked<Value> {
        let size = ty.element().shape().map_or(1, |shape| u32::from(shape.rows));
        let mut words = List::new(self.builder.scratch());
        let on_diagonal = |component: u32| (component % (size * size)).is_multiple_of(size + 1);
        words.extend((0..self.types.scalars(ty)).map(|component| f32::from(on_diagonal(component)).to_bits()))?;
        Ok(self.builder.constant(data, &words)?)
    }

    /// `gl_DepthRangeParameters`. It has fields for those of its members that the shader spells anywhere.
    pub(super) fn depth_range_type(&mut self) -> Checked<Ty> {
        const NAME: &str = "gl_DepthRangeParameters";
        if let Some(record) = self.interface.depth_range {
            return Ok(Ty::of(Base::Record(record)));
        }
        let record = self.types.add_record(self.tree.symbols.find(NAME), false)?;
        let mut members = heapless::Vec::<Member, 3>::new();
        for (position, name) in (0..).zip(["near", "far", "diff"]) {
            members.extend([Member::new(self.builder.intern_name(name)?, TypeId::FLOAT)]);
            if let Some(symbol) = self.tree.symbols.find(name) {
                self.types.add_field(record, symbol, Ty::FLOAT, Some(position))?;
            }
        }
        let name = self.builder.intern_name(NAME)?;
        self.types.set_data(record, self.builder.add_struct(name, &members)?);
        self.interface.depth_range = Some(record);
        Ok(Ty::of(Base::Record(record)))
    }

    /// `ftransform()`, the one built-in function that reads built-in variables.
    pub(super) fn fixed_transform(&mut self) -> Checked<Operand> {
        self.require(COMPATIBILITY, "'ftransform'")?;
        let factors = [self.read_predefined("gl_ModelViewProjectionMatrix")?, self.read_predefined("gl_Vertex")?];
        let position = self.compute(Op::MatrixTimesVector, TypeId::VEC4, &factors)?;
        Ok(self.computed(Ty::VEC4, position, Known::AtRunTime))
    }

    fn read_predefined(&mut self, name: &'static str) -> Checked<Value> {
        let Some(id) = self.predefined(name)? else { refuse!(self, "'ftransform' is only valid in a vertex shader") };
        let operand = self.use_variable(id)?;
        self.read(&operand)
    }
}

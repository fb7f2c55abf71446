//! The two triangles that cover the picture, for shaders that come without a scene.

use anyhow::Result;
use chrisgfx::csir::Scalar;
use chrisgfx::gfx3d::{Clear, Client, Context, Element, Indices, Layout, Mesh, Target, Usage};
use chrisgfx::program::Reflection;
use zerocopy::IntoBytes;

use crate::input::Convention;

/// What a vertex of the quad has, in this order, as four floats each.
#[derive(Clone, Copy, PartialEq)]
enum Field {
    ClipPosition,
    FromBottomLeft,
    FromTopLeft,
    White,
    Normal,
}

const FIELD_BYTES: u32 = 16;

fn vertex([u, v]: [f32; 2]) -> [[f32; 4]; 5] {
    let position = [2.0 * u - 1.0, 2.0 * v - 1.0, 0.0, 1.0];
    [position, [u, v, 0.0, 1.0], [u, 1.0 - v, 0.0, 1.0], [1.0; 4], [0.0, 0.0, 1.0, 0.0]]
}

/// What an attribute's name asks for.
fn field_named(name: &str, convention: &Convention) -> Option<Field> {
    let is_retroarch = matches!(convention, Convention::RetroArch(_));
    let lower = name.to_lowercase();
    let has = |parts: &[&str]| parts.iter().any(|part| lower.contains(part));
    match name {
        "VertexCoord" if is_retroarch => Some(Field::FromBottomLeft),
        _ if is_retroarch && name.ends_with("TexCoord") => Some(Field::FromTopLeft),
        _ if has(&["pos"]) => Some(Field::ClipPosition),
        _ if has(&["colo"]) => Some(Field::White),
        _ if has(&["normal"]) => Some(Field::Normal),
        _ if lower.replace("vertex", "").contains("tex") || has(&["uv"]) => Some(Field::FromBottomLeft),
        _ if has(&["vert"]) => Some(Field::ClipPosition),
        _ => None,
    }
}

/// Feeds each attribute by its name. If none is named as a position, the first without a meaning is one.
pub fn upload(client: &mut Client, context: Context, reflection: &Reflection, convention: &Convention) -> Result<Mesh> {
    let is_position = |name| name == "VertexCoord" || field_named(name, convention) == Some(Field::ClipPosition);
    let mut spare = Some(Field::ClipPosition).filter(|_| !reflection.attributes().any(|input| is_position(input.name)));
    let mut elements = Vec::new();
    for input in reflection.attributes() {
        let takes_floats = input.shape.scalar == Scalar::Float && !input.shape.is_matrix();
        match takes_floats.then(|| field_named(input.name, convention).or_else(|| spare.take())).flatten() {
            Some(field) => elements.push(Element::floats(input.location.try_into()?, 4, field as u32 * FIELD_BYTES)),
            None if input.shape.is_matrix() => {
                for column in 0..u32::from(input.shape.columns) {
                    let identity = [0, 1, 2, 3].map(|row| f32::from(row == column));
                    client.set_attribute(context, input.location + column, Some(identity))?;
                }
            }
            None => client.set_attribute(context, input.location, Some([0.0, 0.0, 0.0, 1.0]))?,
        }
    }
    if elements.is_empty() {
        // A mesh needs an attribute, even for a shader that goes by `gl_VertexID`.
        elements.push(Element::floats(0, 4, 0));
    }
    let vertices = [[0.0, 0.0], [1.0, 0.0], [0.0, 1.0], [0.0, 1.0], [1.0, 0.0], [1.0, 1.0]].map(vertex);
    let layout = Layout { stride: size_of_val(&vertices[0]) as u32, elements: &elements };
    let mesh = client.create_mesh(Usage::Static)?;
    client.upload_mesh(mesh, &layout, vertices.as_bytes(), Indices::None)?;
    Ok(mesh)
}

/// One whole frame, with the program in use.
pub fn draw(client: &mut Client, context: Context, target: Target, quad: Mesh) -> Result<()> {
    client.state(context)?.depth_test = None;
    client.begin(context, target)?;
    client.clear(context, &Clear::all([0.0, 0.0, 0.0, 1.0]))?;
    client.draw(context, quad)?;
    Ok(client.end(context)?)
}

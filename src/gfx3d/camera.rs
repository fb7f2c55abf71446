//! The camera and the model matrix, for programs that name their uniforms as ChrisOS does.

use super::{Client, Context, Error};
use crate::csir::TypeId;
use crate::platform::DefaultFloatMode;

/// A perspective camera. Angles are in degrees.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Camera {
    /// Where it stands.
    pub position: [f32; 3],
    /// 0 faces -Z, and 90 faces +X.
    pub yaw: f32,
    /// Positive looks down.
    pub pitch: f32,
    /// From the bottom of the picture to its top.
    pub field_of_view: f32,
    /// The nearest distance that is drawn. One below 0.0001 counts as 0.1.
    pub near: f32,
    /// The farthest. One that is not beyond `near` counts as `near + 1`.
    pub far: f32,
}

impl Default for Camera {
    fn default() -> Self {
        Self { position: [0.0; 3], yaw: 0.0, pitch: 0.0, field_of_view: 60.0, near: 0.1, far: 200.0 }
    }
}

impl Camera {
    /// OpenGL's view matrix, by columns.
    pub fn view(&self) -> [[f32; 4]; 4] {
        let (sin_yaw, cos_yaw) = libm::sincosf(self.yaw.to_radians());
        let (sin_pitch, cos_pitch) = libm::sincosf(self.pitch.to_radians());
        let right = [cos_yaw, 0.0, sin_yaw];
        let up = [sin_yaw * sin_pitch, cos_pitch, -cos_yaw * sin_pitch];
        let back = [-sin_yaw * cos_pitch, sin_pitch, cos_yaw * cos_pitch];
        let column = |axis: usize| [right[axis], up[axis], back[axis], 0.0];
        let shift = |axis: [f32; 3]| -axis.iter().zip(self.position).map(|(a, p)| a * p).sum::<f32>();
        [column(0), column(1), column(2), [shift(right), shift(up), shift(back), 1.0]]
    }

    /// OpenGL's projection matrix for a picture `aspect` times as wide as high, by columns.
    pub fn projection(&self, aspect: f32) -> [[f32; 4]; 4] {
        let near = if self.near >= 1e-4 { self.near } else { 0.1 };
        let far = if self.far > near { self.far } else { near + 1.0 };
        let (sin, cos) = libm::sincosf(self.field_of_view.to_radians() / 2.0);
        [
            [cos / sin / aspect, 0.0, 0.0, 0.0],
            [0.0, cos / sin, 0.0, 0.0],
            [0.0, 0.0, (far + near) / (near - far), -1.0],
            [0.0, 0.0, 2.0 * far * near / (near - far), 0.0],
        ]
    }
}

/// The camera and the model.
impl Client<'_> {
    /// Sets the `mat4` uniforms `view` and `projection` of the program in use, where they exist. The aspect is that of
    /// the last target begun.
    pub fn set_camera(&mut self, context: Context, camera: &Camera) -> Result<(), Error> {
        let _mode = DefaultFloatMode::enter();
        let link = self.find(context)?;
        let tables = &self.objects(link.home())?.tables;
        let target = tables.get(link)?.target.and_then(|target| tables.get(target).ok());
        let aspect = target.map_or(1.0, |target| target.width as f32 / target.height as f32);
        self.offer(context, "view", TypeId::MAT4, camera.view().as_flattened());
        self.offer(context, "projection", TypeId::MAT4, camera.projection(aspect).as_flattened());
        Ok(())
    }

    /// Sets the `mat4` uniform `model` of the program in use, by columns, and the `mat3` `normalMatrix` to its upper
    /// left corner, where they exist.
    pub fn set_model(&mut self, context: Context, model: &[[f32; 4]; 4]) -> Result<(), Error> {
        self.get(context)?;
        let corner: [[f32; 3]; 3] = core::array::from_fn(|column| core::array::from_fn(|row| model[column][row]));
        self.offer(context, "model", TypeId::MAT4, model.as_flattened());
        self.offer(context, "normalMatrix", TypeId::MAT3, corner.as_flattened());
        Ok(())
    }

    fn offer(&self, context: Context, name: &str, ty: TypeId, values: &[f32]) {
        if let Ok(program) = self.program(context) {
            program.set_if_declared(name, ty, values);
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn transform(matrix: [[f32; 4]; 4], point: [f32; 4]) -> [f32; 4] {
        let exact: [f32; 4] =
            core::array::from_fn(|row| (0..4).map(|column| matrix[column][row] * point[column]).sum());
        exact.map(|value| (value * 1000.0).round() / 1000.0)
    }

    #[test]
    fn what_the_camera_faces_lies_along_negative_z() {
        let turned = Camera { position: [1.0, 2.0, 3.0], yaw: 90.0, ..Camera::default() };
        assert_eq!(transform(turned.view(), [6.0, 3.0, 5.0, 1.0]), [2.0, 1.0, -5.0, 1.0]);
        let looking_down = Camera { pitch: 90.0, ..Camera::default() };
        assert_eq!(transform(looking_down.view(), [0.0, -4.0, -1.0, 1.0]), [0.0, 1.0, -4.0, 1.0]);
    }

    #[test]
    fn the_near_and_far_planes_bound_clip_space() {
        let projection = Camera { field_of_view: 90.0, near: 1.0, far: 9.0, ..Camera::default() }.projection(2.0);
        assert_eq!(transform(projection, [2.0, 1.0, -1.0, 1.0]), [1.0, 1.0, -1.0, 1.0]);
        assert_eq!(transform(projection, [0.0, 0.0, -9.0, 1.0]), [0.0, 0.0, 9.0, 9.0]);
    }
}

//! Two triangles that are drawn as one rectangle must give what they give apart.

use chrisgfx::Limits;
use chrisgfx::gfx3d::Blend;

use crate::drawing::{Canvas, link};
use crate::rig::{HEIGHT, Random, VERTEX_SHADER, Vertex, WIDTH, levels};

/// Two halves, cut and wound either way. Some are not quite a rectangle, or have values that no one plane fits.
fn quad(random: &mut Random) -> [Vertex; 6] {
    let reach = random.pick(&[3.0, 12.0, 12.0, 90.0]);
    let [xs, ys] = [WIDTH, HEIGHT].map(|size| {
        let start = (random.between(0.0, size as f32) * 2.0).round() / 2.0;
        [start, start + (random.between(-reach, reach) * 2.0).round() / 2.0]
    });
    let [reds, greens, others] = [(); 3].map(|()| [(); 2].map(|()| random.between(0.0, 1.0)));
    let mut corners = [(0, 0), (1, 0), (1, 1), (0, 1)]
        .map(|(x, y)| Vertex::at(xs[x], ys[y], [reds[x], greens[y], others[0], others[1]]));
    corners.rotate_left(random.pick(&[0, 1, 2, 3]));
    let mut halves = [[0, 1, 2], random.pick(&[[0, 2, 3], [0, 2, 3], [0, 3, 2], [0, 1, 3]])];
    halves.iter_mut().for_each(|half| half.rotate_left(random.pick(&[0, 1, 2])));
    let mut vertices: [Vertex; 6] = std::array::from_fn(|at| corners[halves[at / 3][at % 3]]);
    let odd = &mut vertices[random.pick(&[0, 1, 2, 3, 4, 5])];
    match random.between(0.0, 10.0) as u32 {
        0 => odd.color[random.pick(&[0, 1, 2])] = 1.0,
        1 => odd.position[random.pick(&[0, 1, 2])] += 0.05,
        2 => odd.position = odd.position.map(|coordinate| coordinate * 4.0),
        _ => {}
    }
    vertices
}

#[test]
fn halves_give_the_same_together_as_apart() {
    let fragment = "#version 330
        in vec4 shade; flat in float blue; out vec4 color;
        void main() { color = vec4(shade.rg, gl_FrontFacing ? blue : shade.b / 2.0, shade.a) + gl_FragCoord.z - 0.5; }";
    let vertex = VERTEX_SHADER.replace("void main() {", "flat out float blue; void main() { blue = color.b;");
    let program = link(&vertex, fragment);
    for (host, blend) in levels().flat_map(|host| [(host, None), (host, Some(Blend::ALPHA))]) {
        let mut random = Random(70);
        let vertices: Vec<_> = (0..150).flat_map(|_| quad(&mut random)).collect();
        // Only an even triangle and the next are looked at, so one without area before them keeps all apart.
        let [together, apart] = [0, 3].map(|skipped| {
            let mut canvas = Canvas::standard(host, &Limits::GENERAL);
            canvas.use_program(&program).unwrap();
            canvas.change(|state| (state.blend, state.depth_write) = (blend, blend.is_none()));
            canvas.draw_triangles(&[&vec![vertices[0]; skipped], &vertices[..]].concat());
            canvas.pixels()
        });
        for (at, (together, apart)) in together.iter().zip(&apart).enumerate() {
            let mut channels = together.to_le_bytes().into_iter().zip(apart.to_le_bytes());
            assert!(channels.all(|(a, b)| a.abs_diff(b) <= 1), "{host:?}: pixel {at} is {together:#x}, not {apart:#x}");
        }
    }
}

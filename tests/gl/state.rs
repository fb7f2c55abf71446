//! Queries of state, strings and limits.

use crate::harness::*;

#[test]
fn state_is_converted_to_the_type_that_is_asked_for() {
    on_both(|gl| unsafe {
        let mut integers = [0; 4];
        gl.get_parameter_i32_slice(VIEWPORT, &mut integers);
        assert_eq!(integers, [0, 0, SIDE, SIDE]);
        gl.clear_color(1.0, 0.0, 0.5, 1.0);
        gl.get_parameter_i32_slice(COLOR_CLEAR_VALUE, &mut integers);
        assert_eq!(integers, [i32::MAX, 0, 1 << 30, i32::MAX]);
        gl.line_width(2.6);
        assert_eq!(gl.integer(LINE_WIDTH), 3);
        assert_eq!(gl.get_parameter_f32(DITHER), 1.0);
        assert_eq!(gl.get_parameter_f32(DEPTH_FUNC), LESS as f32);
    });
}

#[test]
fn the_manual_lists_exactly_our_extensions_and_limits() {
    let manual = include_str!("../../docs/opengl.md");
    let section = |title: &str| manual.split("\n## ").find(|section| section.starts_with(title)).unwrap();
    let registry = std::fs::read_to_string("/usr/share/khronos-api/gl.xml").unwrap();
    let number_of = |name: &str| {
        let line = registry.lines().find(|line| line.contains(&format!("name=\"{name}\"")) && line.contains("value="));
        u32::from_str_radix(line.unwrap().split('"').nth(1).unwrap().trim_start_matches("0x"), 16).unwrap()
    };
    on_both(|gl| {
        let mut listed: Vec<_> =
            section("Extensions").split('`').skip(1).step_by(2).filter(|it| it.starts_with("GL_")).collect();
        listed.sort();
        let string = unsafe { gl.get_parameter_string(EXTENSIONS) };
        assert_eq!(listed, string.split_whitespace().collect::<Vec<_>>());
        assert_eq!(listed.len(), gl.supported_extensions().len());

        let rows: Vec<_> = section("Limits").lines().filter(|line| line.starts_with("| `GL_")).collect();
        assert!(!rows.is_empty());
        for row in rows {
            let value: i32 = row.split('|').nth(2).unwrap().trim().replace(',', "").parse().unwrap();
            for name in row.split('|').nth(1).unwrap().split('`').skip(1).step_by(2) {
                assert_eq!(gl.integer(number_of(name)), value, "{name}");
            }
        }
    });
}

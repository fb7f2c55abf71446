//! What a shader, or a wrong call, cannot do.

use chrisgfx::Limits;
use chrisgfx::compute::{Binding, Kernel};
use chrisgfx::platform::Host;

use crate::{Kind, Memory, interpret, read, storage};

/// A shader of one invocation, with a buffer of two fixed words and an open array, and an image.
fn shader(functions: &str, body: &str) -> String {
    format!(
        "(:module :compute
           (:struct cells (fixed (:array :int 2)) (open (:array :int)))
           (:global data :storage cells :group 0 :binding 0)
           (:global picture :handle (:iimage2d :r32i) :group 0 :binding 1 :access :read-write)
           {functions}
           (:function main () :void {body})
           (:entry-point main :workgroup-size (1 1 1)))"
    )
}

fn run(source: &str, workgroups: [u32; 3], memories: &[Memory]) -> Result<Vec<Vec<u32>>, String> {
    let mut limits = Limits::default();
    (limits.loop_rounds, limits.frame_work) = (100, 1);
    interpret(&read(source), &limits, workgroups, memories).map_err(|error| error.to_string())
}

fn image(size: [u32; 2], words: usize) -> Memory {
    Memory { kind: Kind::Image { vk_format: 0, size }, words: vec![5; words] }
}

#[test]
fn accesses_stay_in_their_memory() {
    let source = shader(
        "",
        "(first (:access data (:int 1) (:int 0))) (index (:load first))
         (outside (:access data (:int 1) index)) (:store outside (:int 7)) (held (:atomic-add outside (:int 1)))
         (nothing (:load outside)) (i (:load picture)) (at (:construct :ivec2 index (:int 0)))
         (:image-store i at (:ivec4 7 7 7 7)) (texel (:image-load i at)) (red (:extract texel 0))
         (%1 (:add held nothing)) (sum (:add %1 red)) (clamped (:access data (:int 0) index)) (:store clamped sum)
         (:return)",
    );
    for (index, fixed) in [(2, [1, 0]), (i32::MAX, [1, 0]), (-1, [0, 1]), (i32::MIN, [0, 1])] {
        let index = index.cast_unsigned();
        let after = run(&source, [1; 3], &[storage([1, 1, index, 1]), image([2, 2], 4)]).unwrap();
        assert_eq!(after, [vec![fixed[0], fixed[1], index, 1], vec![5; 4]]);
    }
}

#[test]
fn loops_have_a_limit() {
    let source = shader(
        "",
        "(:loop
           (:body (:continue))
           (:continuing
             (at (:access data (:int 0) (:int 0))) (left (:atomic-subtract at (:int 1)))
             (done (:equal left (:int 0))) (:break-if done)))
         (:return)",
    );
    assert!(run(&source, [1; 3], &[storage([100, 0])]).is_ok());
    let refusal = run(&source, [1; 3], &[storage([101, 0])]).unwrap_err();
    assert_eq!(refusal, "the dispatch exceeds the loop_rounds limit of 100");
}

#[test]
fn work_has_a_limit() {
    let level = |n: u32| format!("(:function f{} () :void (:call f{n}) (:call f{n}) (:return))", n + 1);
    let functions = format!("(:function f0 () :void (:return)) {}", (0..60).map(level).collect::<String>());
    let expected = Err("the dispatch exceeds the frame_work limit of 1".into());
    assert_eq!(run(&shader(&functions, "(:call f60) (:return)"), [2, 1, 1], &[]), expected);
    assert_eq!(run(&shader("", "(:return)"), [u32::MAX; 3], &[]), expected);
    assert_eq!(run(&shader("", "(:return)"), [u32::MAX, 0, 1], &[]), Ok(Vec::new()));
}

#[test]
fn bindings_must_fit() {
    let source = shader("", "(i (:load picture)) (size (:image-size i)) (n (:array-length data)) (:return)");
    let refusal = |memories: &[Memory]| run(&source, [1; 3], memories).unwrap_err();
    let (buffer, picture) = (|| storage([0; 2]), || image([2, 2], 4));
    assert_eq!(refusal(&[buffer()]), "binding 1 of group 0 is missing");
    assert_eq!(refusal(&[buffer(), buffer()]), "binding 1 of group 0 must be an image");
    assert_eq!(refusal(&[picture(), picture()]), "binding 0 of group 0 must be a buffer");
    assert_eq!(refusal(&[storage([0]), picture()]), "binding 0 of group 0 is too short");
    assert_eq!(refusal(&[buffer(), image([u32::MAX; 2], 4)]), "binding 1 of group 0 is too short");
    let kernel = Kernel::new(Host::shared(), &read(&source), &Limits::default()).unwrap();
    let error = kernel.dispatch([1; 3], &[Binding::read_only(0, 0, &[0; 2]), Binding::image(0, 1, [1; 3], &mut [0])]);
    assert_eq!(error.unwrap_err().to_string(), "binding 0 of group 0 must be writable");
}

#[test]
fn modules_that_cannot_run_are_refused() {
    let refusal =
        |source: &str| Kernel::new(Host::shared(), &read(source), &Limits::default()).err().unwrap().to_string();
    assert!(
        refusal("(:module :vertex (:function main () :void (:return)) (:entry-point main))").contains("no compute")
    );
    assert!(refusal(&shader("", "(:call main) (:return)")).contains("itself"));
    assert!(refusal(&shader("", "(big (:var (:array :vec4 100000))) (:return)")).contains("registers limit"));
}

//! Buffers, workgroup memory, atomics, images and control flow, beside lavapipe.

use crate::{Kind, Memory, run_on_both, storage};

#[test]
fn a_workgroup_sums_between_barriers() {
    let after = run_on_both(include_str!("shaders/sum.csir"), [3, 1, 1], &[storage(1..=48), storage([0; 3])]);
    assert_eq!(after[1], [136, 392, 648]);
}

#[test]
fn buffers_follow_their_layouts() {
    // Word `n` of the block holds `n` as a float. Its second item starts at word 44.
    let words = [1].into_iter().chain((1..84).map(|word| (word as f32).to_bits())).collect();
    let memories = [Memory { kind: Kind::Uniform, words }, storage([0; 8 + 3 * 24])];
    let out = &run_on_both(include_str!("shaders/layouts.csir"), [1; 3], &memories)[1];
    let float = |word: usize| f32::from_bits(out[word]);
    assert_eq!([0, 1, 2, 3].map(float), [69.0, 61.0, 65.0, 69.0]);
    assert_eq!(out[4], 3);
    assert_eq!([32, 36, 39, 40, 42, 43, 44].map(float), [44.0, 48.0, 52.0, -1.0, 60.0, 61.0, 64.0]);
}

#[test]
fn control_flow_and_built_ins() {
    let out = &run_on_both(include_str!("shaders/control.csir"), [2, 1, 2], &[storage([0; 4 * 32])])[0];
    let row = |number: usize| &out[4 * (number - 1)..][..4];
    assert_eq!([row(1), row(7), row(27)], [[0, 20, 10, 20], [5, 20, 11, 20], [99, 20, 12, 20]]);
}

/// Each of 32 invocations uses each operation on a word of its own, on one of its workgroup, and on one of all.
fn atomics(ty: &str) -> String {
    let ops = ["add", "subtract", "min", "max", "and", "or", "xor", "exchange", "compare-exchange"];
    let mut body = String::new();
    for (n, op) in ops.iter().enumerate() {
        let operands = if *op == "compare-exchange" { format!("({ty} 6) value") } else { "value".into() };
        body += &format!(
            "(own{n} (:access data (:int 1) x (:int {n}) (:int 0))) (held{n} (:atomic-{op} own{n} {operands}))
             (old{n} (:access data (:int 1) x (:int {n}) (:int 1))) (:store old{n} held{n})"
        );
        // What an exchange leaves depends on the order of the invocations.
        if !op.contains("exchange") {
            body += &format!(
                "(all{n} (:access data (:int 0) (:int {n}))) (:atomic-{op} all{n} value)
                 (near{n} (:access shared (:int {n}))) (:atomic-{op} near{n} value)
                 (:group-memory-barrier) (:barrier) (seen{n} (:load near{n}))
                 (copy{n} (:access data (:int 1) x (:int {n}) (:int 2))) (:store copy{n} seen{n})"
            );
        }
    }
    format!(
        "(:module :compute
           (:struct cells (all (:array {ty} 9)) (each (:array (:array (:array {ty} 3) 9) 32)) (values (:array {ty})))
           (:global id :input :uvec3 :built-in :global-invocation-id)
           (:global data :storage cells :group 0 :binding 0)
           (:global shared :workgroup (:array {ty} 9))
           (:function main () :void
             (ids (:load id)) (x (:extract ids 0)) (from (:access data (:int 2) x)) (value (:load from))
             {body} (:memory-barrier) (:memory-barrier-buffer) (:return))
           (:entry-point main :workgroup-size (8 1 1)))"
    )
}

#[test]
fn atomics_of_both_signs() {
    let cells = (0..9 + 32 * 27).map(|word| 6 + word % 2);
    let memories = [storage(cells.chain((-10..22).map(i32::cast_unsigned)))];
    let [signed, unsigned] = [":int", ":uint"].map(|ty| run_on_both(&atomics(ty), [4, 1, 1], &memories).remove(0));
    assert_eq!(signed[..4], [182, -169, -10, 21].map(i32::cast_unsigned));
    assert_eq!(unsigned[2..4], [0, u32::MAX]);
}

#[test]
fn images_of_every_format() {
    // With its VkFormat, its words for a texel, and the prefix of its vectors.
    let formats = [
        ("rgba32f", 109, 4, ""),
        ("rgba16f", 97, 2, ""),
        ("r32f", 100, 1, ""),
        ("rgba8", 37, 1, ""),
        ("rgba8-snorm", 38, 1, ""),
        ("rgba32i", 108, 4, "i"),
        ("rgba16i", 96, 2, "i"),
        ("rgba8i", 42, 1, "i"),
        ("r32i", 99, 1, "i"),
        ("rgba32ui", 107, 4, "u"),
        ("rgba16ui", 95, 2, "u"),
        ("rgba8ui", 41, 1, "u"),
        ("r32ui", 98, 1, "u"),
    ];
    let (mut globals, mut body, mut memories) = (String::new(), String::new(), vec![storage([0; 2])]);
    for (n, (format, vk_format, words, prefix)) in (1..).zip(formats) {
        globals += &format!(
            "(:global image{n} :handle (:{prefix}image2d :{format}) :group 0 :binding {n} :access :read-write)"
        );
        body += &format!(
            "(i{n} (:load image{n})) (texel{n} (:image-load i{n} at))
             (turned{n} (:swizzle texel{n} 3 0 1 2)) (:image-store i{n} at turned{n})"
        );
        let words = (0..3 * 2 * words).map(|word| 0x3c92_b4e1 + word * 0x0013_0105).collect();
        memories.push(Memory { kind: Kind::Image { vk_format, size: [3, 2] }, words });
    }
    let source = format!(
        "(:module :compute
           (:struct sizes (first :ivec2))
           (:global id :input :uvec3 :built-in :global-invocation-id)
           (:global out :storage sizes :group 0 :binding 0) {globals}
           (:function main () :void
             (ids (:load id)) (xy (:swizzle ids 0 1)) (at (:convert :ivec2 xy)) {body} (:memory-barrier-image)
             (size (:image-size i1)) (to (:access out (:int 0))) (:store to size) (:return))
           (:entry-point main :workgroup-size (3 2 1)))"
    );
    let after = run_on_both(&source, [1; 3], &memories);
    assert_eq!(after[0], [3, 2]);
    assert_eq!([after[2][0], after[3][0], after[4][0], after[9][0]], [0xb4e1_3ca5, 1_f32.to_bits(), 0x92b4_e13c, 1]);
}

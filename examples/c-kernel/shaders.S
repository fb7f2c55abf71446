/* The shaders' files, as C strings. */

    .macro text name, file
    .global \name
\name:
    .incbin "\file"
    .byte 0
    .endm

    .section .rodata
    text cube_vert, shaders/cube.vert
    text cube_frag, shaders/cube.frag
    text counter_vert, shaders/counter.vert
    text counter_frag, shaders/counter.frag

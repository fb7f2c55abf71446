/* Places what ChrisOS's script places, and the boot note and the list of tests. */
ENTRY(entry)

HIGH = 0xffffffff80000000;

SECTIONS {
    . = HIGH + 1M;
    .text : AT(ADDR(.text) - HIGH) { *(.text*) }
    . = ALIGN(4K);
    .note : { *(.note.pvh) }
    .rodata : {
        *(.rodata*)
        . = ALIGN(16);
        first_test = .;
        *(.tests)
        end_of_tests = .;
    }
    . = ALIGN(4K);
    .data : { *(.data*) }
    .bss : { *(.bss*) *(COMMON) }
    . = ALIGN(4K);
    heap_start = .;

    /DISCARD/ : { *(.eh_frame*) *(.comment) *(.note.*) }
}

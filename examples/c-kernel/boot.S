/* From a Multiboot2 loader, in 32-bit protected mode, to `kernel_main` in long mode with SSE on. */

    .section .multiboot, "a"
    .balign 8
header:
    .long 0xe85250d6, 0, header_end - header, 0x100000000 - 0xe85250d6 - (header_end - header)
    .long 5, 20, 640, 480, 32, 0            /* a framebuffer, small enough for an emulated processor; padding */
    .long 0, 8                              /* no more tags */
header_end:

    .text
    .code32
    .global entry
entry:
    mov $top_table, %eax
    mov %eax, %cr3
    mov $(1 << 5 | 1 << 9 | 1 << 10), %eax  /* PAE, and for SSE: OSFXSR and OSXMMEXCPT */
    mov %eax, %cr4
    mov $0xc0000080, %ecx                   /* EFER */
    rdmsr
    or $(1 << 8), %eax                      /* long mode */
    wrmsr
    mov $(1 << 31 | 1 << 1 | 1), %eax       /* paging, MP and protection, and for SSE: no EM */
    mov %eax, %cr0
    lgdt gdt_pointer
    ljmp $8, $in_long_mode

    .code64
in_long_mode:
    xor %eax, %eax
    mov %eax, %ds
    mov %eax, %es
    mov %eax, %ss
    mov $stack_top, %rsp
    mov %ebx, %edi                          /* the boot information */
    call kernel_main

    .data
    .balign 4096
/* The first 4 GiB are mapped as they are, in pages of 2 MiB. */
    .global top_table
top_table:
    .quad pointer_table + 3
    .fill 511, 8, 0
pointer_table:
    .quad directories + 0x0003, directories + 0x1003, directories + 0x2003, directories + 0x3003
    .fill 508, 8, 0
directories:
    .set page, 0
    .rept 2048
    .quad page << 21 | 0x83
    .set page, page + 1
    .endr

gdt:
    .quad 0, 0x00af9b000000ffff             /* 64-bit code */
gdt_pointer:
    .word 15
    .long gdt

    .bss
    .balign 16
    .skip 16384                             /* chrisgfx takes 8 KiB at most */
stack_top:

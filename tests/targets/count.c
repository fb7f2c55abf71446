/* A plugin for qemu-user that prints how many instructions the program has run. Distributions leave out its header. */
#include <stdint.h>
#include <stdio.h>

size_t qemu_plugin_tb_n_insns(void *block);
void qemu_plugin_register_vcpu_tb_exec_cb(void *block, void (*run)(unsigned, void *), int flags, void *data);
void qemu_plugin_register_vcpu_tb_trans_cb(uint64_t plugin, void (*translate)(uint64_t, void *));
void qemu_plugin_register_atexit_cb(uint64_t plugin, void (*end)(uint64_t, void *), void *data);

int qemu_plugin_version = 1;
static uintptr_t instructions;

static void run(unsigned cpu, void *length) { instructions += (uintptr_t)length; }

static void translate(uint64_t plugin, void *block) {
    qemu_plugin_register_vcpu_tb_exec_cb(block, run, 0, (void *)qemu_plugin_tb_n_insns(block));
}

static void end(uint64_t plugin, void *data) { fprintf(stderr, "%ju\n", (uintmax_t)instructions); }

int qemu_plugin_install(uint64_t plugin, const void *info, int argc, char **argv) {
    qemu_plugin_register_vcpu_tb_trans_cb(plugin, translate);
    qemu_plugin_register_atexit_cb(plugin, end, NULL);
    return 0;
}

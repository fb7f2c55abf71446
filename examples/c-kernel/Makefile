# Khronos's EGL and GLES3 headers come from the host. They need nothing of its C library but <stdint.h>.
CFLAGS = -std=gnu11 -O2 -Wall -Wextra -ffreestanding -fno-pic -fno-stack-protector -fno-asynchronous-unwind-tables \
	-mno-red-zone -Ilib -DEGL_NO_PLATFORM_SPECIFIC_TYPES -DEGL_NO_X11
OBJECTS = $(patsubst %,build/%.o,$(wildcard *.S *.c))

# GRUB's image starts from a CD or a USB stick, with a BIOS or with UEFI.
build/kernel.iso: build/kernel.elf grub.cfg
	install -D -t build/iso/boot/grub grub.cfg
	install -D -t build/iso/boot build/kernel.elf
	grub-mkrescue --fonts= --locales= --themes= -o $@ build/iso -quiet

build/kernel.elf: $(OBJECTS) kernel.ld lib/libchrisgfx.a
	$(LD) -nostdlib -static -z max-page-size=0x1000 -z noexecstack -T kernel.ld $(OBJECTS) lib/libchrisgfx.a -o $@

build/%.o: % kernel.h $(wildcard shaders/*) lib/libchrisgfx.a
	mkdir -p build
	$(CC) $(CFLAGS) -c $< -o $@

lib/libchrisgfx.a:
	$(error lib/libchrisgfx.a is missing: in a clone of chrisgfx, run tests/kernel/build-lib --gles $(CURDIR)/lib)

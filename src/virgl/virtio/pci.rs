//! Finding the device on the PCI bus.

use virtio_drivers::Hal;
use virtio_drivers::transport::DeviceType;
use virtio_drivers::transport::pci::bus::{Command, ConfigurationAccess, PciRoot};
use virtio_drivers::transport::pci::{PciTransport, virtio_device_type};

use super::VirtioGpu;
use crate::platform::Platform;
use crate::virgl::GpuError;

impl<H: Hal> VirtioGpu<H, PciTransport> {
    /// Starts the first virtio-gpu device on any bus. The firmware, or the kernel, has given it its addresses.
    /// Without one, the error is [`GpuError::Unsupported`].
    pub fn find(platform: &'static dyn Platform, access: impl ConfigurationAccess) -> Result<Self, GpuError> {
        let mut root = PciRoot::new(access);
        let mut functions = (0..=u8::MAX).flat_map(|bus| root.enumerate_bus(bus));
        let found = functions.find(|(_, info)| virtio_device_type(info) == Some(DeviceType::GPU));
        let (function, _) = found.ok_or(GpuError::Unsupported)?;
        drop(functions);
        // Firmware leaves bus mastering off.
        let (_, command) = root.get_status_command(function);
        root.set_command(function, command | Command::MEMORY_SPACE | Command::BUS_MASTER | Command::INTERRUPT_DISABLE);
        let transport = PciTransport::new::<H, _>(&mut root, function).map_err(|error| {
            log::warn!("virtio-gpu at {function}: {error}");
            GpuError::Unsupported
        })?;
        Self::new(platform, transport)
    }
}

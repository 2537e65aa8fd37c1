package runners

import (
	"net"

	"golang.org/x/sys/unix"
)

const descriptors = "/proc/self/fd"

// Any user may do this since Linux 5.7.
func bindToDevice(fd int, _ bool, device net.Interface) error {
	return unix.BindToDevice(fd, device.Name)
}

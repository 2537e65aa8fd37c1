package runners

import (
	"net"

	"golang.org/x/sys/unix"
)

const descriptors = "/dev/fd"

func bindToDevice(fd int, v6 bool, device net.Interface) error {
	if v6 {
		return unix.SetsockoptInt(fd, unix.IPPROTO_IPV6, unix.IPV6_BOUND_IF, device.Index)
	}
	return unix.SetsockoptInt(fd, unix.IPPROTO_IP, unix.IP_BOUND_IF, device.Index)
}

// isOfThisUser cannot be found out here, so no other process gets in.
func isOfThisUser(_, _ *net.TCPAddr) bool { return false }

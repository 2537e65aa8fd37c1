//go:build linux || darwin

package runners

import (
	"fmt"
	"net"
	"os"
	"strconv"

	"golang.org/x/sys/unix"
)

// confine ties the socket that listens on port to a device, and cuts off any
// other host that connected before that.
func confine(port int, device net.Interface) error {
	listeners := 0
	err := eachSocket(port, func(fd int, v6 bool, peer net.IP) error {
		if peer != nil {
			return nil
		}
		listeners++
		return bindToDevice(fd, v6, device)
	})
	if err != nil {
		return err
	}
	if listeners == 0 {
		return fmt.Errorf("no socket listens on port %d", port)
	}
	return eachSocket(port, func(fd int, _ bool, peer net.IP) error {
		if peer != nil && !peer.IsLoopback() {
			return unix.Shutdown(fd, unix.SHUT_RDWR)
		}
		return nil
	})
}

// eachSocket visits this process's TCP sockets on a local port. A listener has no peer.
func eachSocket(port int, visit func(fd int, v6 bool, peer net.IP) error) error {
	folder, err := os.Open(descriptors)
	if err != nil {
		return err
	}
	defer folder.Close()
	names, err := folder.Readdirnames(0)
	if err != nil {
		return err
	}
	for _, name := range names {
		fd, _ := strconv.Atoi(name)
		local, _ := unix.Getsockname(fd)
		kind, _ := unix.GetsockoptInt(fd, unix.SOL_SOCKET, unix.SO_TYPE)
		ip, localPort := address(local)
		if localPort != port || kind != unix.SOCK_STREAM {
			continue
		}
		remote, _ := unix.Getpeername(fd)
		peer, _ := address(remote)
		if err := visit(fd, len(ip) == net.IPv6len, peer); err != nil {
			return err
		}
	}
	return nil
}

func address(a unix.Sockaddr) (net.IP, int) {
	switch a := a.(type) {
	case *unix.SockaddrInet4:
		return a.Addr[:], a.Port
	case *unix.SockaddrInet6:
		return a.Addr[:], a.Port
	}
	return nil, 0
}

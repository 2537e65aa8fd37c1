//go:build linux || darwin

package runners

import (
	"fmt"
	"net"
	"os"
	"slices"
	"strconv"

	"golang.org/x/sys/unix"
)

// confine ties the socket that listens on port to a device.
func confine(port int, device net.Interface) error {
	all, err := socketsOn(port)
	if err != nil {
		return err
	}
	listener := slices.IndexFunc(all, func(s socket) bool { return s.peer == nil })
	if listener < 0 {
		return fmt.Errorf("no socket listens on port %d", port)
	}
	return bindToDevice(all[listener].fd, len(all[listener].local.IP) == net.IPv6len, device)
}

// isOfThisProcess reports whether it holds the calling end of a connection.
func isOfThisProcess(from, to *net.TCPAddr) bool {
	own, _ := socketsOn(from.Port) // with none, the caller is refused
	return slices.ContainsFunc(own, func(s socket) bool {
		return s.peer != nil && s.local.IP.Equal(from.IP) && s.peer.IP.Equal(to.IP) && s.peer.Port == to.Port
	})
}

// A socket is one of this process's, for TCP. A listener has no peer.
type socket struct {
	fd          int
	local, peer *net.TCPAddr
}

func socketsOn(port int) (found []socket, _ error) {
	folder, err := os.Open(descriptors)
	if err != nil {
		return nil, err
	}
	defer folder.Close()
	names, err := folder.Readdirnames(0)
	for _, name := range names {
		fd, _ := strconv.Atoi(name)
		local, _ := unix.Getsockname(fd)
		kind, _ := unix.GetsockoptInt(fd, unix.SOL_SOCKET, unix.SO_TYPE)
		if own := address(local); own != nil && own.Port == port && kind == unix.SOCK_STREAM {
			remote, _ := unix.Getpeername(fd)
			found = append(found, socket{fd, own, address(remote)})
		}
	}
	return found, err
}

func address(a unix.Sockaddr) *net.TCPAddr {
	switch a := a.(type) {
	case *unix.SockaddrInet4:
		return &net.TCPAddr{IP: a.Addr[:], Port: a.Port}
	case *unix.SockaddrInet6:
		return &net.TCPAddr{IP: a.Addr[:], Port: a.Port}
	}
	return nil
}

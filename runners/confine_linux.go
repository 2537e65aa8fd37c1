package runners

import (
	"encoding/binary"
	"encoding/hex"
	"fmt"
	"net"
	"os"
	"slices"
	"strconv"
	"strings"

	"golang.org/x/sys/unix"
)

const descriptors = "/proc/self/fd"

// Any user may do this since Linux 5.7.
func bindToDevice(fd int, _ bool, device net.Interface) error {
	return unix.BindToDevice(fd, device.Name)
}

// isOfThisUser looks up the owner of the calling end of a connection, in the kernel's tables.
func isOfThisUser(from, to *net.TCPAddr) bool {
	const local, remote, state, user = 1, 2, 3, 7
	const established = "01"
	for _, table := range []string{"/proc/net/tcp", "/proc/net/tcp6"} {
		data, _ := os.ReadFile(table) // with none, the caller is refused
		for line := range strings.Lines(string(data)) {
			f := strings.Fields(line)
			if len(f) > user && f[state] == established && isAddress(f[local], from) && isAddress(f[remote], to) {
				return f[user] == strconv.Itoa(os.Geteuid())
			}
		}
	}
	return false
}

// isAddress reads one as those tables have it: in hex, with each four bytes in the machine's order.
func isAddress(field string, want *net.TCPAddr) bool {
	host, port, _ := strings.Cut(field, ":")
	words, _ := hex.DecodeString(host)
	var ip net.IP
	for word := range slices.Chunk(words, 4) {
		ip = binary.NativeEndian.AppendUint32(ip, binary.BigEndian.Uint32(word))
	}
	return ip.Equal(want.IP) && port == fmt.Sprintf("%04X", want.Port)
}

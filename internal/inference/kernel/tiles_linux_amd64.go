//go:build !purego

package kernel

import "golang.org/x/sys/unix"

// mayUseTiles asks Linux to save the tile registers, which it does only for a process that has asked.
func mayUseTiles() bool {
	const requestPermission, tileData = 0x1023, 18
	_, _, errno := unix.Syscall(unix.SYS_ARCH_PRCTL, requestPermission, tileData, 0)
	return errno == 0
}

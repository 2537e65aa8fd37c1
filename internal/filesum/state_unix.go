//go:build unix

package filesum

import (
	"os"

	"golang.org/x/sys/unix"
)

func stateOf(file *os.File) (_ state, isKnown bool) {
	var s unix.Stat_t
	err := unix.Fstat(int(file.Fd()), &s)
	return state{s.Ino, s.Size, s.Mtim.Nano(), s.Ctim.Nano()}, err == nil && s.Ctim.Sec > 0
}

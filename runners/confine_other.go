//go:build !linux && !darwin

package runners

import (
	"errors"
	"net"
)

func confine(int, net.Interface) error {
	return errors.New("that is possible only on Linux and macOS; on Windows, use WSL")
}

func isOfThisProcess(_, _ *net.TCPAddr) bool { return false }

func isOfThisUser(_, _ *net.TCPAddr) bool { return false }

//go:build !linux && !darwin

package runners

import (
	"errors"
	"net"
)

func confine(int, net.Interface) error {
	return errors.New("that is possible only on Linux and macOS; on Windows, use WSL")
}

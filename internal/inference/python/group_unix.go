//go:build unix

package python

import (
	"errors"
	"os"
	"os/exec"
	"syscall"
)

// startGroup starts a command in a process group of its own, which a Ctrl-C does not reach. The host watches
// a pipe, and kills that group when the pipe closes. It does so on end, or when this process dies in any way.
func startGroup(command *exec.Cmd) (end func(), _ error) {
	theirEnd, lifeline, err := os.Pipe()
	if err != nil {
		return nil, err
	}
	defer theirEnd.Close()
	command.ExtraFiles = []*os.File{theirEnd}
	command.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	if err := command.Start(); err != nil {
		return nil, errors.Join(err, lifeline.Close())
	}
	return func() { _ = lifeline.Close() }, nil
}

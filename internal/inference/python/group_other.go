//go:build !unix

package python

import "os/exec"

// startGroup has no process groups here. The host ends when its input does.
func startGroup(command *exec.Cmd) (end func(), _ error) { return func() {}, command.Start() }

//go:build !purego

package kernel

import "golang.org/x/sys/cpu"

func available() []*path {
	if !cpu.ARM64.HasASIMDDP {
		neon.integers = plain.integers
	}
	return []*path{neon, plain}
}

//go:build !purego

package kernel

import "golang.org/x/sys/cpu"

// available lists the paths that this CPU runs, the default first.
func available() []*path {
	switch {
	case !cpu.X86.HasAVX2 || !cpu.X86.HasFMA:
		return []*path{plain}
	case cpu.X86.HasAVX512F:
		if !cpu.X86.HasAVX512VNNI {
			avx512.integers = avx2.integers
		}
		return []*path{avx512, avx2, plain}
	default:
		return []*path{avx2, plain}
	}
}

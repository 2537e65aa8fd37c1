//go:build !purego

package kernel

import "golang.org/x/sys/cpu"

// available lists the paths that this CPU runs, the default first.
func available() (paths []*path) {
	if !cpu.X86.HasAVX2 || !cpu.X86.HasFMA {
		return []*path{plain}
	}
	if cpu.X86.HasAVX512F {
		if !cpu.X86.HasAVX512VNNI {
			avx512.integers = avx2.integers
		}
		paths = append(paths, avx512)
	}
	if cpu.X86.HasAVXVNNI {
		paths = append(paths, &avxVNNI)
	}
	return append(paths, avx2, plain)
}

var avxVNNI = func() path {
	p := *avx2
	p.name = "avxvnni"
	p.integers = integersAVXVNNI
	return p
}()

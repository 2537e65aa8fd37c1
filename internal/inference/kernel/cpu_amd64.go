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
		if cpu.X86.HasAVX512VNNI && cpu.X86.HasAMXInt8 && mayUseTiles() {
			paths = append(paths, &amx)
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

var amx = func() path {
	p := *avx512
	p.name = "amx"
	tilers := []integerTiler{{8, bytesAMXx8}, {2, bytesAMXx2}, {1, bytesAVX512}}
	p.integers = integers{limited: tilers, free: tilers, height: 32, depth: 64, inPairs: true}
	return p
}()

// tileShapes makes each of the eight tiles 16 rows of 64 bytes.
var tileShapes = struct { //nolint:unused // the assembly reads it
	palette uint8
	_       [15]byte
	bytes   [16]uint16
	rows    [16]uint8
}{palette: 1, bytes: [16]uint16{64, 64, 64, 64, 64, 64, 64, 64}, rows: [16]uint8{16, 16, 16, 16, 16, 16, 16, 16}}

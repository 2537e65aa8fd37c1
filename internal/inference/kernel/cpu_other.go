//go:build purego || !(amd64 || arm64)

package kernel

func available() []*path { return []*path{plain} }

//go:build !purego

package kernel

func available() []*path { return []*path{neon, plain} }

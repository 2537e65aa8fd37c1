//go:build !unix

package filesum

import "os"

func stateOf(*os.File) (_ state, isKnown bool) { return state{}, false }

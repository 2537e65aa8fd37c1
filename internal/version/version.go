// Package version says which drivel this is, in its own command or in another program.
package version

import "runtime/debug"

const module = "github.com/drivel-go/drivel"

// String is the module's version, which Go takes from the tag or commit that it was built at.
func String() string {
	if info, ok := debug.ReadBuildInfo(); ok {
		for _, m := range append(info.Deps, &info.Main) {
			if m.Path == module && m.Version != "" {
				return m.Version
			}
		}
	}
	return "(devel)"
}

package checkpoint

import (
	"os"
	"testing"

	"github.com/drivel-go/drivel/internal/fixture"
)

// readsWhole checks that a parser promises no tensor that it cannot deliver.
func readsWhole(parse parser) func(*testing.T, []byte) {
	return func(t *testing.T, data []byte) {
		tensors, _ := parse(data)
		for name, tensor := range tensors {
			want := 1
			for _, n := range tensor.Shape {
				want *= n
			}
			if values, err := tensor.Read(); err == nil && (len(values) != want || want > len(data)) {
				t.Fatalf("%s has the shape %v and %d values", name, tensor.Shape, len(values))
			}
		}
	}
}

func FuzzSafetensors(f *testing.F) {
	const header = `{"a":{"dtype":"F32","shape":[1,2],"data_offsets":[0,8]},"b":{"dtype":"BF16","shape":[2],"data_offsets":[8,12]}}`
	f.Add(append([]byte{byte(len(header)), 7: 0}, header+"123456789012"...))
	f.Fuzz(readsWhole(parseSafetensors))
}

func FuzzTorch(f *testing.F) {
	for _, name := range []string{"legacy.bin", "zip.bin"} {
		data, err := os.ReadFile(fixture.Path("testdata/torch/" + name))
		fixture.Must(f, err)
		f.Add(data)
	}
	f.Fuzz(readsWhole(parseTorch))
}

package checkpoint

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/drivel-go/drivel/internal/fixture"
)

func openFiles(t *testing.T, files map[string]string) error {
	t.Helper()
	folder := fixture.Write(t, files)
	c, err := Open(func(name string) (string, error) {
		_, err := os.Stat(filepath.Join(folder, name))
		return filepath.Join(folder, name), err
	})
	if err != nil {
		return err
	}
	return c.Close()
}

func read(t *testing.T, name string) string {
	t.Helper()
	data, err := os.ReadFile(fixture.Model(name))
	fixture.Must(t, err)
	return string(data)
}

func TestBadFilesAreNamed(t *testing.T) {
	const safe, bin = "model.safetensors", "pytorch_model.bin"
	for want, files := range map[string]map[string]string{
		"model.safetensors is cut short or damaged (it ends within the tensor bert.":   {safe: read(t, "bert/"+safe)[:30_000]},
		"pytorch_model.bin is cut short or damaged (it lacks some of the tensor":       {bin: read(t, "roberta/"+bin)[:30_000]},
		"pytorch_model.bin is cut short or damaged (zip":                               {bin: read(t, "albert/"+bin)[:30_000]},
		"pytorch_model.bin: it needs the Python object builtins.print, and drivel run": {bin: "\x80\x02cbuiltins\nprint\n)R."},
		"fails its checksum":         {bin: strings.Replace(read(t, "albert/"+bin), "pooler", "cooler", 1)},
		"unexpected EOF":             {bin: "\x80\x02X\xff\xff\xff\xffabc."},
		"not a pickle of tensors":    {bin: "\x80\x04\x8e\xff\xff\xff\xff\xff\xff\x00\x00."},
		"Git LFS pointer":            {safe: "version https://git-lfs.github.com/spec/v1\n"},
		"its shard b.bin is missing": {bin + ".index.json": `{"weight_map": {"a": "b.bin"}}`},
		"outside the model's folder": {safe + ".index.json": `{"weight_map": {"a": "../b"}}`},
		"cut short":                  {safe: ""},
	} {
		fixture.Invalid(t, openFiles(t, files), want)
	}
}

func TestDamageNeverPanicsOrInflates(t *testing.T) {
	for _, name := range []string{"bert/model.safetensors", "roberta/pytorch_model.bin", "albert/pytorch_model.bin"} {
		whole, parse := read(t, name), parser(parseTorch)
		if strings.HasSuffix(name, "safetensors") {
			parse = parseSafetensors
		}
		fixture.Property(t, func(t *rapid.T) {
			data := []byte(whole)
			for range rapid.IntRange(1, 3).Draw(t, "changes") {
				data[rapid.Uint64().Draw(t, "at")*2654435761%5000] = rapid.Byte().Draw(t, "to")
			}
			tensors, _ := parse(data)
			for name, tensor := range tensors {
				if values, _ := tensor.Read(); len(values) > len(data) {
					t.Fatalf("%s has %d values", name, len(values))
				}
			}
		})
	}
}

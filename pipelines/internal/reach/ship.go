package reach

import (
	"context"
	"errors"
	"io"
	"io/fs"
	"os"
	"strings"

	"github.com/drivel-go/drivel/internal/store"
	"github.com/drivel-go/drivel/models"
	"github.com/drivel-go/drivel/pipelines/internal/workdir"
)

// Shipped has workers elsewhere take the file of a model in Python from the run's folder. The file
// is kept out of the graph, since it may hold a key.
func Shipped(spec models.Spec, output string) models.Spec {
	// The check of the output tells of any error.
	if folder, err := store.At(output); err == nil && spec.PythonFile() != "" {
		spec.Python.Copy = store.Join(folder.Location(), copyOf(spec))
	}
	return spec
}

func copyOf(spec models.Spec) string {
	_, digest, _ := strings.Cut(spec.Digest, ":")
	return workdir.ModelFile(digest)
}

// Ship puts those files there.
func Ship(ctx context.Context, specs []models.Spec, dir workdir.Dir) error {
	for _, spec := range specs {
		if spec.Python.Copy == "" {
			continue
		}
		source, err := os.ReadFile(spec.PythonFile())
		if err != nil {
			return err
		}
		folder, err := store.At(dir.Location)
		if err != nil {
			return err
		}
		err = folder.Create(ctx, copyOf(spec), func(w io.Writer) error {
			_, err := w.Write(source)
			return err
		})
		if err != nil && !errors.Is(err, fs.ErrExist) {
			return err
		}
	}
	return nil
}

//go:build onnx

// Package onnx runs exported classifiers on ONNX Runtime, in a build with cgo and the tag onnx.
package onnx

import (
	"cmp"
	"errors"
	"os"
	"path/filepath"
	"sync"

	ort "github.com/yalue/onnxruntime_go"

	"github.com/drivel-go/drivel/internal/fault"
)

var start = sync.OnceValue(func() error {
	program, _ := os.Executable()
	beside, _ := filepath.Glob(filepath.Join(filepath.Dir(program), "onnxruntime", "libonnxruntime.*"))
	library := cmp.Or(append([]string{os.Getenv("DRIVEL_ONNXRUNTIME")}, beside...)...)
	if library == "" {
		return fault.Invalid("ONNX Runtime's library is not in the folder onnxruntime beside this program; run make build-onnx, or name it in DRIVEL_ONNXRUNTIME")
	}
	ort.SetSharedLibraryPath(library)
	if err := ort.InitializeEnvironment(ort.WithLogLevelFatal()); err != nil {
		return fault.Invalid("cannot load %s: %w", library, err)
	}
	return ort.DisableTelemetry()
})

func newOptions(device string) (*ort.SessionOptions, error) {
	if _, isKnown := Devices[device]; !isKnown {
		return nil, fault.Flag("device", "is %q; it must be cpu or cuda", device)
	}
	if err := start(); err != nil {
		return nil, err
	}
	options, err := ort.NewSessionOptions()
	if err != nil {
		return nil, err
	}
	// Batches run side by side, each on one core of the process's pool.
	if err = options.SetIntraOpNumThreads(1); err == nil && device == "cuda" {
		if err = useCUDA(options); err != nil {
			err = fault.Flag("device", "cuda needs an NVIDIA GPU, CUDA and cuDNN, and make build-onnx ONNXRUNTIME=onnxruntime-gpu: %w", err)
		}
	}
	if err != nil {
		return nil, errors.Join(err, options.Destroy())
	}
	return options, nil
}

func useCUDA(options *ort.SessionOptions) error {
	cuda, err := ort.NewCUDAProviderOptions()
	if err != nil {
		return err
	}
	// TF32 keeps only ten bits of each factor.
	err = cuda.Update(map[string]string{"use_tf32": "0"})
	if err == nil {
		err = options.AppendExecutionProviderCUDA(cuda)
	}
	return errors.Join(err, cuda.Destroy())
}

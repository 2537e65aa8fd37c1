package fasttext

import (
	"errors"
	"io"
	"os"
	"runtime"
	"runtime/debug"

	"github.com/edsrzf/mmap-go"

	"github.com/drivel-go/drivel/internal/fault"
)

// A File is a model whose bytes are mapped, so all threads and processes share one copy of them.
type File struct {
	model  *Model
	file   *os.File
	opened os.FileInfo
}

// Open maps a .bin or .ftz file, until the File is no longer reachable.
func Open(path string) (*File, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	f, err := mapFile(file)
	if err != nil {
		return nil, errors.Join(err, file.Close())
	}
	return f, nil
}

func mapFile(file *os.File) (*File, error) {
	info, err := file.Stat()
	if err != nil {
		return nil, err
	}
	if info.Size() == 0 {
		return nil, fault.Invalid("it is empty")
	}
	data, err := mmap.Map(file, mmap.RDONLY, 0)
	if err != nil {
		return nil, err
	}
	model, err := Parse(data)
	if err != nil {
		return nil, errors.Join(err, data.Unmap())
	}
	f := &File{model, file, info}
	runtime.AddCleanup(f, func(data mmap.MMap) { _ = data.Unmap() }, data) // nothing could be done about a failure
	return f, nil
}

var errRewritten = fault.Invalid("the model's file was written over while it was in use; save a new model under a new name, or rename it into place")

// Use lends the model to work, which must not keep it. It fails if the file has been written over, as saving a model in place does.
func (f *File) Use(work func(*Model)) (err error) {
	// Reading past the end of a file that has shrunk would otherwise kill the process.
	before := debug.SetPanicOnFault(true)
	defer debug.SetPanicOnFault(before)
	defer func() {
		if f.rewritten() {
			_ = recover()
			err = errRewritten
		}
	}()
	work(f.model)
	return nil
}

func (f *File) rewritten() bool {
	now, err := f.file.Stat()
	return err != nil || now.Size() != f.opened.Size() || !now.ModTime().Equal(f.opened.ModTime())
}

// IsFile reports whether there is a plain file at path that starts as fastText's do.
func IsFile(path string) bool {
	if info, err := os.Stat(path); err != nil || !info.Mode().IsRegular() {
		return false
	}
	file, err := os.Open(path)
	if err != nil {
		return false
	}
	defer file.Close()
	head := make([]byte, 4)
	_, err = io.ReadFull(file, head)
	return err == nil && hasMagic(head)
}

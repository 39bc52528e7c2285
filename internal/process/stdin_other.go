//go:build !linux

package process

import "os"

// growPipe does nothing: only Linux can resize a pipe.
func growPipe(uintptr, int) {}

func unnamedFile() (*os.File, error) {
	file, err := os.CreateTemp("", "belfry-stdin")
	if err != nil {
		return nil, err
	}
	if err := os.Remove(file.Name()); err != nil {
		_ = file.Close()
		return nil, err
	}
	return file, nil
}

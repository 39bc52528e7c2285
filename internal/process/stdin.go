package process

import (
	"fmt"
	"io"
	"os"
	"syscall"
)

// Stdin returns a file that already holds all of input, so that Belfry's death
// cannot leave a process with a part of it. It is a pipe unless input is too
// long for one.
func Stdin(input []byte) (*os.File, error) {
	p, err := newPipe()
	if err != nil {
		return nil, err
	}
	if p.fill(input) {
		_ = p.w.Close()
		return p.r, nil
	}
	p.close()
	file, err := fileOf(input)
	if err != nil {
		return nil, fmt.Errorf("store its input: %w", err)
	}
	return file, nil
}

// fill writes to an empty pipe without waiting for a reader, and reports whether all of input fitted.
func (p pipe) fill(input []byte) (fitted bool) {
	raw, err := p.w.SyscallConn()
	if err != nil {
		return false
	}
	_ = raw.Control(func(fd uintptr) {
		growPipe(fd, len(input))
		n, _ := syscall.Write(int(fd), input) // os.Pipe has made it non-blocking
		fitted = n == len(input)
	})
	return fitted
}

func fileOf(input []byte) (*os.File, error) {
	file, err := unnamedFile()
	if err != nil {
		return nil, err
	}
	if _, err := file.Write(input); err != nil {
		_ = file.Close()
		return nil, err
	}
	if _, err := file.Seek(0, io.SeekStart); err != nil {
		_ = file.Close()
		return nil, err
	}
	return file, nil
}

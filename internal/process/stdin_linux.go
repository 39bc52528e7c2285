package process

import (
	"os"

	"golang.org/x/sys/unix"
)

// growPipe makes room for size bytes if the system allows it.
func growPipe(fd uintptr, size int) {
	const usual = 64 << 10
	if size > usual && size <= maxPipe {
		_, _ = unix.FcntlInt(fd, unix.F_SETPIPE_SZ, size)
	}
}

// unnamedFile is in memory, since a container may have no folder to write to.
func unnamedFile() (*os.File, error) {
	fd, err := unix.MemfdCreate("belfry-stdin", unix.MFD_CLOEXEC)
	if err != nil {
		return nil, err
	}
	return os.NewFile(uintptr(fd), "stdin"), nil
}

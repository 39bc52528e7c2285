package process

import (
	"errors"
	"io"
	"os"
	"sync"
	"syscall"
)

// maxPipe is the most that a pipe can be made to hold on Linux.
const maxPipe = 1 << 20

// A stream copies a script's stdout or stderr to a writer.
type stream struct {
	pipe
	to io.Writer

	// mu is held from a read until its bytes are written, so that flush cannot overtake copy.
	mu     sync.Mutex
	buffer [16 << 10]byte
}

// copy reads, once the script has started, until every writer has closed
// the pipe or the read deadline has passed.
func (s *stream) copy() {
	_ = s.w.Close()
	raw, err := s.r.SyscallConn()
	for open := true; open && err == nil; {
		err = raw.Read(func(fd uintptr) (done bool) {
			var n int
			n, open = s.copyOnce(fd)
			return n > 0 || !open
		})
	}
	// On a busy machine the deadline must not cost a script its last line.
	if errors.Is(err, os.ErrDeadlineExceeded) && s.flush() {
		s.abandon()
	}
}

// flush copies what is in the pipe now, and reports whether a writer is left.
func (s *stream) flush() (open bool) {
	raw, err := s.r.SyscallConn()
	if err != nil {
		return false
	}
	_ = raw.Control(func(fd uintptr) {
		for total := 0; total <= maxPipe; {
			var n int
			if n, open = s.copyOnce(fd); n == 0 {
				return
			}
			total += n
		}
	})
	return open
}

// copyOnce does not wait, since os.Pipe has made fd non-blocking.
func (s *stream) copyOnce(fd uintptr) (n int, open bool) {
	s.mu.Lock()
	defer s.mu.Unlock()
	n, err := syscall.Read(int(fd), s.buffer[:])
	if n <= 0 {
		return 0, errors.Is(err, syscall.EAGAIN)
	}
	_, _ = s.to.Write(s.buffer[:n])
	return n, true
}

package process

import (
	"errors"
	"io"
	"os"
	"os/exec"
	"syscall"
)

// maxPipe is the most that a pipe can be made to hold on Linux.
const maxPipe = 1 << 20

// A pipe carries a command's stdout or stderr.
type pipe struct{ r, w *os.File }

func newPipe() (pipe, error) {
	r, w, err := os.Pipe()
	return pipe{r, w}, err
}

func (p pipe) close() {
	_ = p.r.Close()
	_ = p.w.Close()
}

// copyTo reads, once the command has started, until every writer has closed
// the pipe or the read deadline has passed.
func (p pipe) copyTo(w io.Writer) {
	_ = p.w.Close()
	if _, err := io.Copy(w, p.r); errors.Is(err, os.ErrDeadlineExceeded) && p.flush(w) {
		p.abandon()
	}
}

// flush copies what is in the pipe now, so that on a busy machine the deadline
// cannot cost a command its last line. It reports whether a writer is left.
func (p pipe) flush(w io.Writer) (open bool) {
	raw, err := p.r.SyscallConn()
	if err != nil {
		return false
	}
	buf := make([]byte, 64<<10)
	_ = raw.Control(func(fd uintptr) {
		for total := 0; total <= maxPipe; {
			n, err := syscall.Read(int(fd), buf) // os.Pipe has made it non-blocking
			open = n > 0 || err != nil
			if n <= 0 {
				return
			}
			_, _ = w.Write(buf[:n])
			total += n
		}
	})
	return open
}

// abandon leaves the pipe to a /bin/cat that lives as long as the background child
// that holds it. With no reader that child would die of SIGPIPE at its next
// write, and it may outlive Belfry.
func (p pipe) abandon() {
	_ = detach(exec.Command("/bin/cat"), p.r) // it must outlive the run
}

// detach starts a process that ends by itself when stdin does. Signals for
// Belfry's process group, such as Ctrl-C, do not reach it.
func detach(cmd *exec.Cmd, stdin *os.File) error {
	cmd.Stdin = stdin
	cmd.Dir = "/"
	cmd.Env = []string{"PATH=" + os.Getenv("PATH") + ":/usr/bin:/bin"}
	cmd.SysProcAttr = &syscall.SysProcAttr{Setsid: true}
	if err := cmd.Start(); err != nil {
		return err
	}
	go func() { _ = cmd.Wait() }() // only so that it leaves no zombie
	return nil
}

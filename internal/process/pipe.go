package process

import (
	"os"
	"os/exec"
	"syscall"
)

type pipe struct{ r, w *os.File }

func newPipe() (pipe, error) {
	r, w, err := os.Pipe()
	return pipe{r, w}, err
}

func (p pipe) close() {
	_ = p.r.Close()
	_ = p.w.Close()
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
	if err := startDetached(cmd, stdin); err != nil {
		return err
	}
	go func() { _ = cmd.Wait() }() // only so that it leaves no zombie
	return nil
}

// startDetached is detach for a caller that waits for the process.
func startDetached(cmd *exec.Cmd, stdin *os.File) error {
	cmd.Stdin = stdin
	cmd.Dir = "/"
	cmd.Env = []string{"PATH=" + os.Getenv("PATH") + ":/usr/bin:/bin"}
	cmd.SysProcAttr = &syscall.SysProcAttr{Setsid: true}
	return cmd.Start()
}

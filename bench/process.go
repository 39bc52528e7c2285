package main

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strconv"
	"syscall"
	"time"
)

const processConfig = `listen: 127.0.0.1:0
cron_token: ` + token + `
api_token: ` + token + `
pools:
  php: {command: php worker.php, max_age: none, max_memory: none}
tasks:
  nothing: {command: "true"}
  nightly: {command: "true", schedule: "0 3 * * *"}
jobs:
  nothing: {command: "true"}
  pooled: {pool: php}
`

// A process is a running `belfry serve` on a database of its own.
type process struct {
	url, dir string
	pid      int
}

var listening = regexp.MustCompile(`listening on (http://[\d.:]+)`)

// withProcess runs the built binary for as long as use takes. Its log goes to a file.
func withProcess(ctx context.Context, s settings, e engine, use func(process) (float64, error)) (_ float64, err error) {
	address, drop, err := e.create(ctx, s)
	if err != nil {
		return 0, err
	}
	defer func() { err = errors.Join(err, drop()) }()
	dir, err := os.MkdirTemp(s.dir, "serve")
	if err != nil {
		return 0, err
	}
	defer os.RemoveAll(dir)
	config := filepath.Join(dir, "belfry.yaml")
	if err := os.WriteFile(config, []byte(processConfig), 0o600); err != nil {
		return 0, err
	}
	log, err := os.Create(filepath.Join(dir, "log"))
	if err != nil {
		return 0, err
	}
	defer log.Close()

	cmd := exec.CommandContext(ctx, s.binary, "serve", "--config", config)
	cmd.Env = append(os.Environ(), "BELFRY_DATABASE="+address, "BELFRY_ADMIN_PASSWORD="+token)
	cmd.Stdout, cmd.Stderr = log, log
	if err := cmd.Start(); err != nil {
		return 0, err
	}
	defer func() { err = errors.Join(err, cmd.Process.Signal(syscall.SIGTERM), cmd.Wait()) }()
	var text []byte
	for range 500 {
		if text, err = os.ReadFile(log.Name()); err != nil {
			return 0, err
		}
		if match := listening.FindSubmatch(text); match != nil {
			return use(process{string(match[1]), dir, cmd.Process.Pid})
		}
		time.Sleep(20 * time.Millisecond)
	}
	return 0, fmt.Errorf("belfry serve did not listen:\n%s", text)
}

// residentMiB counts the pages of the binary too.
func (p process) residentMiB() (float64, error) {
	status, err := os.Open("/proc/" + strconv.Itoa(p.pid) + "/status")
	if err != nil {
		return 0, err
	}
	defer status.Close()
	for lines := bufio.NewScanner(status); lines.Scan(); {
		var kib float64
		if _, err := fmt.Sscanf(lines.Text(), "VmRSS: %f kB", &kib); err == nil {
			return kib / 1024, nil
		}
	}
	return 0, errors.New(status.Name() + " has no VmRSS")
}

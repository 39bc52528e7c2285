package config

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"

	"github.com/belfry-cron/belfry/runner/action"
)

// commandFaults says what would keep a command from starting.
func commandFaults(c action.Command) (faults []string) {
	if info, err := os.Stat(c.Dir); err != nil || !info.IsDir() {
		faults = append(faults, "its dir, "+c.Dir+", is not a folder")
	}
	if words := strings.Fields(c.Shell); len(words) > 0 {
		shell := words[0]
		if strings.Contains(shell, "/") && !filepath.IsAbs(shell) {
			shell = filepath.Join(c.Dir, shell)
		}
		if _, err := exec.LookPath(shell); err != nil {
			faults = append(faults, "its shell, "+words[0]+", is not a program on this host")
		}
	}
	return faults
}

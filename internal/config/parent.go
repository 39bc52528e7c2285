package config

import (
	"fmt"
	"os"
	"strconv"
	"strings"
)

// parentVariable names the belfry process whose command started this one, and its file, as PID:PATH.
//
// A command does not inherit the variables that hold Belfry's secrets, so that
// it cannot print them by accident. A belfry that it starts with the same file
// needs them, and looks them up in its parent's environment.
const parentVariable = "BELFRY_PARENT"

// parent is the zero value in a process that no command started.
type parent struct {
	pid  int
	path string
}

// startedBy is read once, since NameAsParent changes the variable.
var startedBy = parseParent(os.Getenv(parentVariable))

func parseParent(text string) parent {
	pid, path, _ := strings.Cut(text, ":")
	number, err := strconv.Atoi(pid)
	if err != nil {
		return parent{}
	}
	return parent{pid: number, path: path}
}

// defaultPath is the file in the current folder or, if there is none, the parent's.
func (p parent) defaultPath() string {
	if _, err := os.Stat(FileName); err != nil && p.path != "" {
		return p.path
	}
	return FileName
}

func (p parent) has(path string) bool {
	own, ownErr := os.Stat(path)
	theirs, theirErr := os.Stat(p.path)
	return ownErr == nil && theirErr == nil && os.SameFile(own, theirs)
}

// variablesFor returns the parent's environment, if the parent has the file at path.
// The system shows it only to the same user, and only on Linux.
func (p parent) variablesFor(path string) map[string]string {
	if !p.has(path) {
		return nil
	}
	environment, err := os.ReadFile(fmt.Sprintf("/proc/%d/environ", p.pid))
	if err != nil {
		return nil
	}
	variables := map[string]string{}
	for variable := range strings.SplitSeq(string(environment), "\x00") {
		name, value, _ := strings.Cut(variable, "=")
		variables[name] = value
	}
	return variables
}

// NameAsParent lets the commands that this process starts call belfry with c's file.
func (c *Config) NameAsParent() error {
	if startedBy.has(c.Path) {
		return nil // the outer process has variables that this one lacks
	}
	return os.Setenv(parentVariable, fmt.Sprintf("%d:%s", os.Getpid(), c.AbsolutePath()))
}

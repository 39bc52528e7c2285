package config

import (
	"fmt"
	"os"
	"slices"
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

// defaultPath is the file in the current folder. It is the parent's if there is none, or if the parent's includes it.
func (p parent) defaultPath() string {
	if _, err := os.Stat(FileName); p.path != "" && (err != nil || p.includes(FileName)) {
		return p.path
	}
	return FileName
}

// includes reads no more of the parent's file than it needs, so that a fault elsewhere does not change the answer.
func (p parent) includes(path string) bool {
	if p.has(path) {
		return false
	}
	r := newReader(p.path, nil, nil)
	root, err := r.readFile(p.path)
	if err != nil {
		return false
	}
	r.main = root.file
	var included []string
	root.fields([]field{{"env_file", value.envFile}, {"include", into(&included, value.include)}}, nil)
	return slices.ContainsFunc(included, func(other string) bool { return isSameFile(path, other) })
}

func (p parent) has(path string) bool { return isSameFile(path, p.path) }

func isSameFile(a, b string) bool {
	first, firstErr := os.Stat(a)
	second, secondErr := os.Stat(b)
	return firstErr == nil && secondErr == nil && os.SameFile(first, second)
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

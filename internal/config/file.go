package config

import (
	"fmt"
	"path/filepath"
	"time"
)

// file is one YAML file of the configuration, with what its values are read against.
type file struct {
	path      string              // as the user named it
	dir       string              // where its relative paths start
	variables map[string]variable // from its env_file
	envUnread bool                // env_file is there, but could not be read
	zone      *time.Location      // an included file's own timezone
}

// readFile parses a file, and returns its top level.
func (r *reader) readFile(path string) (value, error) {
	text, err := readText(path)
	if err != nil {
		return value{}, err
	}
	root, err := parse(path, text, &r.allowance)
	if err != nil && r.main != nil && r.allowance.isSpent() {
		return value{}, fmt.Errorf("%s (the limit is for %s and all that it includes together)", err.Error(), r.main.path)
	}
	if err != nil {
		return value{}, err
	}
	dir, err := filepath.Abs(filepath.Dir(path))
	if err != nil {
		return value{}, fmt.Errorf("find the folder of %s: %w", path, err)
	}
	return value{r: r, file: &file{path: path, dir: dir}, node: root, line: root.Line}, nil
}

// resolve makes name, if it is relative, start at the file's folder.
func (f *file) resolve(name string) string {
	if filepath.IsAbs(name) {
		return name
	}
	return filepath.Join(f.dir, name)
}

package config

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"syscall"
)

// foundFiles is what a path or a pattern stands for.
type foundFiles struct {
	paths []string
	// unreadable has the folders that a wildcard matched and that are closed to this user.
	unreadable []string
}

// findFiles expands a pattern that starts at the folder of mainFile, in the order of the names. A plain path is
// returned whether or not it exists. filepath.Glob would not do: it takes a folder that it cannot read for an empty one.
func findFiles(mainFile, pattern string) (found foundFiles, err error) {
	if pattern == "" {
		return found, errors.New("this is empty; write a path or a pattern, such as shops/*.yaml")
	}
	if strings.Contains(pattern, "**") {
		return found, errors.New("** is not supported; write one * for each level, as in shops/*/tasks.yaml")
	}
	start := filepath.Dir(mainFile)
	if filepath.IsAbs(pattern) {
		start = "/"
	}
	parts := strings.Split(filepath.Clean(pattern), "/")
	// A folder may have [ or * in its own name.
	for len(parts) > 0 && (!hasWildcard(parts[0]) || exists(filepath.Join(start, parts[0]))) {
		start = filepath.Join(start, parts[0])
		parts = parts[1:]
	}
	if len(parts) == 0 {
		return foundFiles{paths: []string{start}}, nil
	}
	for _, part := range parts {
		if _, err := filepath.Match(part, ""); err != nil {
			return found, fmt.Errorf(`%s is not a pattern; close the [, or write \[ for the character itself`, part)
		}
	}
	err = found.walk(start, parts)
	return found, err
}

func hasWildcard(part string) bool { return strings.ContainsAny(part, `*?[\`) }

func exists(path string) bool {
	_, err := os.Lstat(path)
	return err == nil
}

// walk adds the files below dir that parts match.
func (f *foundFiles) walk(dir string, parts []string) error {
	names, err := namesLike(dir, parts[0])
	if errors.Is(err, fs.ErrNotExist) || errors.Is(err, syscall.ENOTDIR) {
		return nil
	}
	if err != nil {
		return err
	}
	for _, name := range names {
		path := filepath.Join(dir, name)
		if len(parts) == 1 {
			// A broken link stays, to be reported.
			if info, err := os.Stat(path); err != nil || !info.IsDir() {
				f.paths = append(f.paths, path)
			}
			continue
		}
		err := f.walk(path, parts[1:])
		if errors.Is(err, fs.ErrPermission) {
			f.unreadable = append(f.unreadable, path)
		} else if err != nil {
			return err
		}
	}
	return nil
}

// backupName matches the copies that editors, patch and package managers leave.
var backupName = regexp.MustCompile(`^#.*#$|~$|\.(bak|orig|rej|swp|save|dpkg-\w+|rpmnew|rpmsave)$`)

// namesLike leaves out hidden files and backups, unless part itself is written like one.
func namesLike(dir, part string) (names []string, err error) {
	if !hasWildcard(part) {
		_, err := os.Lstat(filepath.Join(dir, part))
		return []string{part}, err
	}
	entries, err := os.ReadDir(dir)
	for _, entry := range entries {
		name := entry.Name()
		matches, _ := filepath.Match(part, name)
		isHidden := strings.HasPrefix(name, ".") && !strings.HasPrefix(part, ".")
		isBackup := backupName.MatchString(name) && !backupName.MatchString(part)
		if matches && !isHidden && !isBackup {
			names = append(names, name)
		}
	}
	return names, err
}

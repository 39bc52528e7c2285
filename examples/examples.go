// Package examples holds the configurations that `belfry init` writes: a
// starter file, and a small shop to try Belfry on. It is not API.
package examples

import (
	"crypto/rand"
	"embed"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"time"
)

//go:embed starter.yaml shop/belfry.yaml shop/README.md shop/shop.sql shop/*.jsonl shop/*.sh
var files embed.FS

// WriteStarter writes a belfry.yaml with fresh tokens and this host's time
// zone into dir, unless there is one.
func WriteStarter(dir string) error {
	text, err := files.ReadFile("starter.yaml")
	if err != nil {
		return err
	}
	filled := strings.NewReplacer("<timezone>", hostZone(), "<cron_token>", rand.Text(), "<api_token>", rand.Text()).
		Replace(string(text))
	return create(dir, []file{{"belfry.yaml", []byte(filled), 0o600}})
}

// hostZone finds the name of the local time zone, which Go calls only "Local".
func hostZone() string {
	link, _ := os.Readlink("/etc/localtime")
	debian, _ := os.ReadFile("/etc/timezone")
	for _, name := range []string{strings.TrimPrefix(os.Getenv("TZ"), ":"), link, strings.TrimSpace(string(debian))} {
		if _, below, ok := strings.Cut(name, "zoneinfo/"); ok {
			name = below
		}
		if _, err := time.LoadLocation(name); err == nil && name != "" && name != "Local" {
			return name
		}
	}
	return "UTC"
}

type file struct {
	name string
	data []byte
	mode fs.FileMode
}

// create writes all of the files into dir or none, and replaces nothing.
func create(dir string, all []file) error {
	if err := os.MkdirAll(dir, 0o777); err != nil {
		return err
	}
	for i, f := range all {
		if err := f.create(dir); err != nil {
			return errors.Join(err, remove(dir, all[:i]))
		}
	}
	return nil
}

func (f file) create(dir string) error {
	path := filepath.Join(dir, f.name)
	out, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, f.mode)
	if errors.Is(err, fs.ErrExist) {
		return fmt.Errorf("%s already exists, so nothing was written: name another folder", path)
	}
	if err != nil {
		return err
	}
	_, err = out.Write(f.data)
	if err = errors.Join(err, out.Close()); err != nil {
		return errors.Join(err, os.Remove(path))
	}
	return nil
}

func remove(dir string, all []file) (err error) {
	for _, f := range all {
		err = errors.Join(err, os.Remove(filepath.Join(dir, f.name)))
	}
	return err
}

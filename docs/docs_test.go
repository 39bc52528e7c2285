// Package docs tests the manual: its examples load, its links lead somewhere,
// and the tests that it cites exist.
package docs

import (
	"io/fs"
	"net/url"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/belfry-cron/belfry/internal/config"
)

func read(t *testing.T, path string) string {
	t.Helper()
	text, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	return string(text)
}

// files returns the repository's files whose path from its root matches pattern.
func files(t *testing.T, pattern string) (paths []string) {
	t.Helper()
	wanted := regexp.MustCompile(pattern)
	err := fs.WalkDir(os.DirFS(".."), ".", func(path string, entry fs.DirEntry, err error) error {
		if path != "." && strings.HasPrefix(path, ".") && entry.IsDir() {
			return fs.SkipDir
		}
		if wanted.MatchString(path) {
			paths = append(paths, filepath.Join("..", path))
		}
		return err
	})
	if err != nil || len(paths) == 0 {
		t.Fatalf("found no file like %s: %v", pattern, err)
	}
	return paths
}

const pages = `^(README\.md|docs/.*\.md|examples/(.*/)?README\.md)$`

var (
	codeBlock = regexp.MustCompile("(?ms)^ *```(\\w*)[^\n]*\n(.*?)^ *```")
	variable  = regexp.MustCompile(`\$\{(\w+)\}`)
	envFile   = regexp.MustCompile(`(?m)^env_file: *(\S+)`)
)

// A block fenced as yaml is a whole belfry.yaml. Other YAML is fenced as yml.
func TestEveryYAMLExampleLoads(t *testing.T) {
	examples := 0
	for _, page := range files(t, pages) {
		text := read(t, page)
		for _, at := range codeBlock.FindAllStringSubmatchIndex(text, -1) {
			if text[at[2]:at[3]] != "yaml" {
				continue
			}
			examples++
			// With these blank lines a fault has the line number that it has in the page.
			example := strings.Repeat("\n", strings.Count(text[:at[4]], "\n")) + text[at[4]:at[5]]
			t.Run(strings.TrimPrefix(page, "../"), func(t *testing.T) { load(t, example) })
		}
	}
	if examples == 0 {
		t.Error("found no example")
	}
}

func load(t *testing.T, example string) {
	t.Chdir(t.TempDir())
	for _, m := range variable.FindAllStringSubmatch(example, -1) {
		t.Setenv(m[1], valueFor(m[1]))
	}
	// The env_file may be anywhere on the reader's host, and the variables are set already.
	example = envFile.ReplaceAllString(example, "env_file: "+os.DevNull)
	if err := os.WriteFile("example", []byte(example), 0o600); err != nil {
		t.Fatal(err)
	}
	c, err := config.Load("example")
	if err == nil {
		err = c.Close()
	}
	if err != nil {
		t.Error(err)
	}
}

// valueFor guesses from a variable's name what a reader would put in it.
func valueFor(name string) string {
	has := func(part string) bool { return strings.Contains(name, part) }
	switch {
	case has("PASSWORD"), has("TOKEN"):
		return "secret-of-" + name
	case has("SMTP"):
		return "smtp://mail.example.com:587"
	case has("DATABASE"), has("DSN"), has("DB"):
		return "mysql://shop@db/shop"
	case has("URL"), has("HOOK"):
		return "https://example.com/hook"
	}
	return "value"
}

var (
	codeSpan    = regexp.MustCompile("`[^`\n]*`")
	link        = regexp.MustCompile(`(?m)\]\(([^)\s]+)|(?:src|srcset|href)="([^"]+)"|^\[[^\]]+\]: +(\S+)`)
	heading     = regexp.MustCompile(`(?m)^#+ +(.+)`)
	punctuation = regexp.MustCompile(`[^\pL\pN _-]`)
)

func prose(t *testing.T, page string) string { return codeBlock.ReplaceAllString(read(t, page), "") }

// anchors returns the ids that GitHub gives to a page's headings.
func anchors(t *testing.T, page string) (ids []string) {
	for _, m := range heading.FindAllStringSubmatch(prose(t, page), -1) {
		ids = append(ids, strings.ReplaceAll(punctuation.ReplaceAllString(strings.ToLower(m[1]), ""), " ", "-"))
	}
	return ids
}

func TestEveryLinkLeadsSomewhere(t *testing.T) {
	for _, page := range files(t, pages) {
		for _, m := range link.FindAllStringSubmatch(codeSpan.ReplaceAllString(prose(t, page), ""), -1) {
			to, err := url.Parse(m[1] + m[2] + m[3])
			if err != nil {
				t.Errorf("%s: %v", page, err)
				continue
			}
			if to.IsAbs() {
				continue
			}
			target := page
			if to.Path != "" {
				target = filepath.Join(filepath.Dir(page), to.Path)
			}
			if _, err := os.Stat(target); err != nil {
				t.Errorf("%s links to %s, which does not exist", page, to)
			} else if to.Fragment != "" && !slices.Contains(anchors(t, target), to.Fragment) {
				t.Errorf("%s links to %s, which is no heading", page, to)
			}
		}
	}
}

func TestEveryGuaranteeNamesATestThatExists(t *testing.T) {
	var source strings.Builder
	for _, file := range files(t, `_test\.go$`) {
		source.WriteString(read(t, file))
	}
	rows := regexp.MustCompile(`(?m)^\| [A-Z].*`).FindAllString(read(t, "guarantees.md"), -1)
	if len(rows) == 0 {
		t.Error("found no promise")
	}
	cited := regexp.MustCompile(`\bTest[A-Z]\w+`)
	for _, row := range rows {
		names := cited.FindAllString(row, -1)
		if len(names) == 0 {
			t.Errorf("no test is behind %s", row)
		}
		for _, name := range names {
			if !strings.Contains(source.String(), "\nfunc "+name+"(") {
				t.Errorf("there is no %s", name)
			}
		}
	}
}

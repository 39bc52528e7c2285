package config

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"slices"
	"strings"
)

const maxIncluded = 1000

// include reads the main file's `include`, and returns the files that it names, each once.
func (v value) include() (paths []string) {
	v.r.hasInclude = true
	var seen []fs.FileInfo
	if main, err := os.Stat(v.file.path); err == nil {
		seen = append(seen, main)
	}
	for _, member := range v.list() {
		for _, path := range member.includedPaths() {
			info, err := os.Stat(path)
			switch {
			case errors.Is(err, fs.ErrNotExist):
				member.fail("there is no %s; create it, or take it out of the list", path)
			case err != nil:
				member.fail("%v", err)
			case info.IsDir():
				member.fail("%s is a folder; add /*.yaml for the files in it", path)
			case !info.Mode().IsRegular():
				member.fail("%s is not an ordinary file", path)
			case slices.ContainsFunc(seen, func(other fs.FileInfo) bool { return os.SameFile(info, other) }):
			case len(paths) == maxIncluded:
				member.fail("this is over the limit of 1,000 files; write a narrower pattern")
				return nil
			default:
				seen = append(seen, info)
				paths = append(paths, path)
			}
		}
	}
	return paths
}

// includedPaths reads one path or pattern. A pattern may match nothing, since the first file may be yet to come.
func (v value) includedPaths() []string {
	text, ok := v.tryText()
	if !ok {
		return nil
	}
	found, err := findFiles(v.file.path, strings.TrimSpace(text))
	if err != nil {
		v.fail("%v", err)
		return nil
	}
	advise := func(format string, args ...any) {
		v.r.config.IncludeAdvice = append(v.r.config.IncludeAdvice, v.position().String()+": "+fmt.Sprintf(format, args...))
	}
	for _, folder := range found.unreadable {
		advise("`include` passes over %s, which this user may not read; allow that if it holds a file to include.", folder)
	}
	if len(found.paths) == 0 {
		advise("`include` finds no file like %s; check the pattern, which starts at this file's folder.", v.node.Value)
	}
	return found.paths
}

// readIncluded returns the sections of each file, and whether all of them could be parsed.
func (r *reader) readIncluded(paths []string, mainKeys []field) (all []sections, parsed bool) {
	elsewhere := r.notIncludedKeys(mainKeys)
	parsed = true
	for _, path := range paths {
		root, err := r.readFile(path)
		if err != nil {
			r.record(asFault(err))
			if r.gaveUp() || r.allowance.isSpent() {
				return nil, false
			}
			parsed = false
			continue
		}
		var s sections
		root.fields(append([]field{
			{"env_file", value.envFile},
			{"timezone", into(&root.file.zone, value.location)},
		}, s.fields()...), elsewhere)
		r.config.included = append(r.config.included, includedFile{path: path, misplaced: root.file.misplacedVariables()})
		all = append(all, s)
	}
	return all, parsed
}

// notIncludedKeys says where each key belongs that an included file does not take.
func (r *reader) notIncludedKeys(mainKeys []field) map[string]string {
	elsewhere := maps.Clone(notSettings)
	for _, f := range mainKeys {
		elsewhere[f.key] = "in " + r.main.path + "; an included file has only env_file, timezone, sources, pools, services, tasks and jobs"
	}
	elsewhere["include"] = "in " + r.main.path + ", since includes do not nest"
	elsewhere["alerts"] = "in " + r.main.path + "; `routes` there can give this file's alerts a channel of their own"
	return elsewhere
}

// includedFile is what Check tells of an included file.
type includedFile struct {
	path      string
	misplaced []string
}

// definition is the kind and the name of an entry, as messages write them: "task" and "shop.feed".
type definition struct{ kind, name string }

// countIn counts the entries of a kind that a file defines.
func (c *Config) countIn(path, kind string) (n int) {
	for d, at := range c.places {
		if d.kind == kind && at.path == path {
			n++
		}
	}
	return n
}

// withPlace puts the file and the line before a text such as "task shop.feed: …", if an included file defines its subject.
func (c *Config) withPlace(text string) string {
	subject, _, _ := strings.Cut(text, ": ")
	space := strings.LastIndexByte(subject, ' ')
	at := c.places[definition{subject[:max(space, 0)], subject[space+1:]}]
	if cmp.Or(at.path, c.Path) == c.Path {
		return text
	}
	return at.String() + ": " + text
}

package config

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"unicode"

	"github.com/belfry-cron/belfry/internal/naming"
	"github.com/belfry-cron/belfry/internal/node"
)

// labels reads a list, or labels with commas or spaces between them, as a variable holds them.
func (v value) labels() (labels []string) {
	if !v.given() {
		return nil
	}
	for _, member := range v.list() {
		for label := range strings.FieldsFuncSeq(member.text(), func(r rune) bool { return r == ',' || unicode.IsSpace(r) }) {
			if err := naming.CheckLabel(label); err != nil {
				member.fail("%v", err)
			}
			labels = append(labels, label)
		}
	}
	return labels
}

func (v value) runsOn() string {
	return convert(v, "a label or a host's name; write one, such as web1", func(label string) (string, bool) {
		return label, naming.CheckLabel(label) == nil
	})
}

// runsHere reports whether a node on this host would start work with this runs_on.
func (c *Config) runsHere(runsOn string) bool {
	host, _ := os.Hostname()
	return runsOn == "" || slices.Contains(node.LabelsOf(host, c.Labels), strings.ToLower(runsOn))
}

// AbsolutePath is the file's path. Links stay as they are, so that it is the same for each release of a deploy.
func (c *Config) AbsolutePath() string {
	path, err := filepath.Abs(c.Path)
	if err != nil {
		return c.Path
	}
	return path
}

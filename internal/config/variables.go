package config

import (
	"os"
	"regexp"

	"github.com/belfry-cron/belfry/internal/redact"
)

var (
	reference     = regexp.MustCompile(`\$\$\{|\$\{(?:([A-Za-z_]\w*)\})?`)
	bareReference = regexp.MustCompile(`^\s*\$([A-Za-z_]\w*|\(\w+\))\s*$`)
)

// text returns a scalar with each ${NAME} replaced.
func (v value) text() string {
	return reference.ReplaceAllStringFunc(v.written(), v.expand)
}

// tryText is text, and also reports whether there was no fault in it.
func (v value) tryText() (text string, ok bool) {
	ok = v.r.faultless(func() { text = v.text() })
	return text, ok
}

// expand returns what stands in place of one match of reference.
func (v value) expand(match string) string {
	if v.r.expanded > maxFileSize {
		v.r.failures++ // the fault is recorded already
		return ""
	}
	switch match {
	case "$${":
		return "${"
	case "${":
		v.fail("write a variable as ${NAME}, with no default, and a literal ${ as $${")
		return ""
	}
	name := match[2 : len(match)-1]
	found, set := v.lookup(name)
	if !set && v.file.envUnread {
		v.r.failures++ // it may well be in env_file, whose fault is recorded
	} else if !set {
		v.fail("the variable %s is not set; set it in the environment or in env_file", name)
	}
	v.r.expanded += len(found)
	if v.r.expanded > maxFileSize {
		v.fail("the values that variables put into the file are over the limit of 4 MiB")
		return ""
	}
	if redact.IsSecretName(name) {
		v.r.secret(found)
	}
	return found
}

// lookup finds a variable in the environment, in that of the parent or, failing that, in the env_file of v's file.
func (v value) lookup(name string) (string, bool) {
	if found, ok := os.LookupEnv(name); ok {
		return found, true
	}
	if found, ok := v.r.parentVariables[name]; ok {
		return found, true
	}
	entry, ok := v.file.variables[name]
	if entry.fault != nil {
		v.r.record(*entry.fault)
	}
	return entry.value, ok
}

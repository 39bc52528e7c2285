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
	if !set && (v.file.envUnread || v.r.main.envUnread) {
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

// lookup finds a variable for v's file. An included file's own env_file comes first, or one DB_PASSWORD in the
// environment would stand for that of every shop. Then come the environment, the parent's, and the main env_file.
func (v value) lookup(name string) (string, bool) {
	r := v.r
	if _, own := v.file.variables[name]; own && v.file != r.main {
		return r.fromEnvFile(v.file, name)
	}
	inherited, isInherited := os.LookupEnv(name)
	// The command that started this process may have been given an included file's variables, so they come last.
	inheritedIsLast := r.hasInclude && r.parentVariables != nil
	if isInherited && !inheritedIsLast {
		return inherited, true
	}
	if found, ok := r.parentVariables[name]; ok {
		return found, true
	}
	if found, ok := r.fromEnvFile(r.main, name); ok {
		return found, true
	}
	return inherited, isInherited
}

func (r *reader) fromEnvFile(f *file, name string) (string, bool) {
	entry, ok := f.variables[name]
	if entry.fault != nil {
		r.record(*entry.fault)
	}
	return entry.value, ok
}

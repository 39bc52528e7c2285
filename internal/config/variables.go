package config

import (
	"os"
	"regexp"
)

// variable is an entry of env_file. The file is often the application's own, so
// doubt about a value is an error only once Belfry uses it.
type variable struct {
	value string
	line  int
	doubt error
}

var (
	reference     = regexp.MustCompile(`\$\$\{|\$\{(?:([A-Za-z_]\w*)\})?`)
	bareReference = regexp.MustCompile(`^\s*\$([A-Za-z_]\w*|\(\w+\))\s*$`)
)

// text returns a scalar with each ${NAME} replaced.
func (v value) text() string {
	return reference.ReplaceAllStringFunc(v.written(), func(match string) string {
		if v.r.expanded > maxFileSize {
			v.r.failures++ // told already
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
		found, set := v.r.lookup(name)
		if !set && v.r.envUnread {
			v.r.failures++ // it may well be in the file, whose fault is told
		} else if !set {
			v.fail("the variable %s is not set; set it in the environment or in env_file", name)
		}
		if v.r.expanded += len(found); v.r.expanded > maxFileSize {
			v.fail("the values that variables put into the file are over the limit of 4 MiB")
			return ""
		}
		if secretName.MatchString(name) {
			v.r.secret(found)
		}
		return found
	})
}

// lookup finds a variable in the environment or, failing that, in env_file.
func (r *reader) lookup(name string) (string, bool) {
	if found, ok := os.LookupEnv(name); ok {
		return found, true
	}
	entry, ok := r.variables[name]
	if entry.doubt != nil {
		r.fault(0, entry.doubt.Error())
	}
	return entry.value, ok
}

package config

import (
	"errors"
	"regexp"
	"regexp/syntax"
	"slices"
	"strings"

	"go.yaml.in/yaml/v4"

	"github.com/belfry-cron/belfry/internal/naming"
	"github.com/belfry-cron/belfry/runner/task"
)

const (
	maxParamSize   = 4 << 10
	maxPatternSize = 1000
)

func (v value) params() map[string]task.Param {
	params := map[string]task.Param{}
	seen := map[string]string{}
	for _, e := range v.entries() {
		lower := strings.ToLower(e.key)
		switch {
		case !variableName.MatchString(e.key):
			e.fail("the name of a param is letters, digits and _, and does not start with a digit")
		case seen[lower] != "":
			e.fail("this and `%s` would be the same variable to a command; rename one", seen[lower])
		case slices.Contains(naming.ReservedParams, lower):
			e.fail("Belfry uses this name itself; a param cannot be called %s", strings.Join(naming.ReservedParams, ", "))
		default:
			params[e.key] = e.param()
			seen[lower] = e.key
		}
	}
	return params
}

func (v value) param() (p task.Param) {
	if v.node.Kind == yaml.MappingNode {
		v.fields([]field{
			{"default", into(&p.Default, value.text)},
			{"pattern", into(&p.Pattern, value.pattern)},
		}, nil)
	} else {
		p.Default = v.text()
	}
	if len(p.Default) > maxParamSize {
		v.fail("the default is over the limit of 4 KiB for a param")
	} else if p.Pattern != nil && p.Default != "" && !matchesWhole(p.Pattern, p.Default) {
		v.fail("the default does not match the pattern, which must cover the whole value")
	}
	return p
}

func matchesWhole(pattern *regexp.Regexp, text string) bool {
	matched, _ := regexp.MatchString(`^(?:`+pattern.String()+`)$`, text)
	return matched
}

func (v value) pattern() *regexp.Regexp {
	text := v.text()
	if len(text) > maxPatternSize {
		v.fail("this is over the limit of %d bytes for a pattern", maxPatternSize)
		return nil
	}
	pattern, err := regexp.Compile(text)
	if bad, ok := errors.AsType[*syntax.Error](err); ok {
		v.fail("not a regular expression (%s); write one such as \"[1-9][0-9]*\"", bad.Code)
	}
	return pattern
}

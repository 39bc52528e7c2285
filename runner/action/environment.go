package action

import (
	"slices"
	"strconv"
	"strings"
	"unicode"

	"github.com/belfry-cron/belfry/internal/process"
)

// variables returns Env and then the input, which wins.
func (c Command) variables(in Input) []string {
	var env []string
	for name, value := range c.Env {
		env = append(env, name+"="+value)
	}
	set := func(name, value string) {
		if value != "" {
			env = append(env, "BELFRY_"+name+"="+value)
		}
	}
	set("TASK", in.Task)
	set("RUN_ID", idText(in.RunID))
	set("DATE", in.Date)
	set("ITEM_ID", in.ItemID)
	set("JOB_ID", idText(in.JobID))
	set("ATTEMPT", idText(int64(in.Attempt)))
	set("FENCE", idText(in.Fence))
	for name, value := range in.Params {
		env = append(env, "BELFRY_PARAM_"+strings.Map(variableRune, name)+"="+value)
	}
	return env
}

// withheld names the variables that the script lacks because of Hide, and that its author may expect.
func (c Command) withheld() []string {
	return slices.DeleteFunc(process.Withheld(c.Hide), func(name string) bool {
		_, set := c.Env[name]
		return set
	})
}

func idText(n int64) string {
	if n == 0 {
		return ""
	}
	return strconv.FormatInt(n, 10)
}

func variableRune(r rune) rune {
	if unicode.IsLetter(r) || unicode.IsDigit(r) {
		return unicode.ToUpper(r)
	}
	return '_'
}

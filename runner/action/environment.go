package action

import (
	"net/url"
	"slices"
	"strconv"
	"strings"
	"unicode"
)

// environment puts what must win last, since os/exec keeps the last value of a name.
func (c Command) environment(inherited []string, in Input) []string {
	env := slices.DeleteFunc(inherited, c.withholds)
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
	for name, value := range in.Params {
		env = append(env, "BELFRY_PARAM_"+strings.Map(variableRune, name)+"="+value)
	}
	return env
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

// withholds reports whether an inherited NAME=value stays out of a command.
func (c Command) withholds(variable string) bool {
	name, value, _ := strings.Cut(variable, "=")
	switch name {
	case "PATH", "HOME", "PWD", "USER", "LOGNAME":
		return false // a password such as "root" is in these by chance
	case "BELFRY_CONFIG":
		return false // lets the script call belfry itself
	}
	// The other BELFRY_* are Belfry's own settings, or the input of an outer
	// run whose command started this process.
	return strings.HasPrefix(name, "BELFRY_") ||
		slices.ContainsFunc(c.Hide, func(secret string) bool { return holds(value, secret) })
}

// holds finds a long secret anywhere in value. A short one has to be the whole
// value, or the password of an address.
func holds(value, secret string) bool {
	const long = 8
	if secret == "" {
		return false
	}
	if len(secret) < long {
		if value == secret {
			return true
		}
		secret = ":" + secret + "@"
	}
	unescaped, _ := url.PathUnescape(value)
	return strings.Contains(value, secret) || strings.Contains(unescaped, secret)
}

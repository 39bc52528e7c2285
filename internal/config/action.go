package config

import (
	"cmp"
	"regexp"
	"slices"
	"strings"

	"go.yaml.in/yaml/v4"

	"github.com/belfry-cron/belfry/runner/action"
	"github.com/belfry-cron/belfry/runner/source"
)

// actionKeys are the keys that together describe an action.
type actionKeys struct {
	command, http, sql     value
	pool                   value
	shell, dir, env, stdin value
	okExit                 value
	conditions             conditionKeys
	sourceName             value
	source                 *source.Source
	fromPayload            []payloadField
	transaction            value
	noTransaction          bool
	hasDone                bool
}

// payloadField is a placeholder that only a field of the payload can fill.
type payloadField struct {
	name string
	at   position
}

func (k *actionKeys) fields() []field {
	return append([]field{
		{"command", keep(&k.command)},
		{"http", keep(&k.http)},
		{"sql", keep(&k.sql)},
		{"pool", keep(&k.pool)},
		{"source", func(v value) {
			k.sourceName = v
			k.source = v.source()
		}},
		{"transaction", func(v value) {
			k.transaction = v
			k.noTransaction = v.oneOf("true", "false") == "false"
		}},
		{"shell", keep(&k.shell)},
		{"dir", keep(&k.dir)},
		{"env", keep(&k.env)},
		{"stdin", keep(&k.stdin)},
		{"ok_exit", keep(&k.okExit)},
	}, k.conditions.fields()...)
}

// action builds the one action of owner.
func (k *actionKeys) action(owner value, known placeholders) action.Action {
	actions := present(k.command, k.http, k.sql, k.pool)
	if len(actions) == 0 {
		owner.fail("there is no action; add `command`, `http`, `sql` or `pool`")
		return nil
	}
	if len(actions) > 1 {
		actions[1].fail("there is already an action, `%s` on line %d; keep one of the two", actions[0].key, actions[0].line)
		return nil
	}
	if k.transaction.given() && !k.sql.given() && !k.hasDone {
		k.transaction.fail("this adjusts `sql` and `items.done`, and there is neither; remove it")
	}
	if k.command.given() {
		return k.commandAction()
	}
	if misplaced := present(k.shell, k.dir, k.env); k.pool.given() && len(misplaced) > 0 {
		misplaced[0].fail("workers are shared, so this goes %s", underAPool)
		return nil
	}
	for _, v := range present(k.shell, k.dir, k.env, k.stdin, k.okExit) {
		v.fail("this adjusts a `command`, and the action here is `%s`; remove it", actions[0].key)
	}
	if k.pool.given() {
		return k.pool.poolAction(k.conditions)
	}
	if k.http.given() {
		return k.http.httpAction(known, k.conditions)
	}
	for _, v := range present(k.conditions.okIf, k.conditions.errorIf) {
		v.fail("this judges an action's output, and `sql` has none; remove it")
	}
	return k.sqlAction(k.sql, known)
}

// present returns those of the values that the file gives, by line.
func present(values ...value) []value {
	values = slices.DeleteFunc(values, func(v value) bool { return !v.given() })
	slices.SortStableFunc(values, func(a, b value) int { return a.line - b.line })
	return values
}

var variableName = regexp.MustCompile(`^[A-Za-z_]\w*$`)

func (k *actionKeys) commandAction() action.Command {
	file := k.command.file
	c := action.Command{Script: k.command.script(), Dir: file.dir, Hide: k.command.r.hidden}
	if k.shell.given() {
		c.Shell = k.shell.text()
	}
	if k.dir.given() {
		c.Dir = file.resolve(k.dir.text())
	}
	if k.stdin.given() {
		c.Stdin = k.stdin.written()
	}
	if k.okExit.given() {
		c.OKExit = each(value.exitCode)(k.okExit)
	}
	c.OKIf = k.conditions.okIf.condition()
	c.ErrorIf = k.conditions.errorIf.condition()
	if k.env.given() {
		c.Env = map[string]string{}
	}
	for _, e := range k.env.entries() {
		if !variableName.MatchString(e.key) {
			e.fail("the name of a variable is letters, digits and _; write NAME: value")
		}
		c.Env[e.key] = e.text()
	}
	return c
}

var notHTTPKeys = map[string]string{"timeout": besideIt, "params": besideIt, "ok_if": besideIt, "error_if": besideIt}

const besideIt = "one level up, directly under the task or job type"

func (v value) httpAction(known placeholders, conditions conditionKeys) action.Action {
	var (
		h                action.HTTP
		address, headers value
	)
	if v.node.Kind == yaml.ScalarNode {
		v.fail(`write the address under its own key, as in {url: "https://example.com/cron"}`)
		return nil
	}
	read := v.r.faultless(func() {
		v.fields([]field{
			{"url", func(v value) {
				address = v
				h.URL = v.url(known)
			}},
			{"method", func(v value) { h.Method = v.oneOf("GET", "POST", "PUT", "PATCH", "DELETE", "HEAD") }},
			{"headers", func(v value) {
				headers = v
				h.Headers = v.headers()
			}},
			{"body", func(v value) { h.Body = v.body(h.Method, known) }},
		}, notHTTPKeys)
	})
	if read && !address.given() {
		v.fail("there is no `url`; add the address to call")
	} else if err := h.Validate(); read && err != nil {
		cmp.Or(headers, v).fail("%v", err)
	}
	h.OKIf = conditions.okIf.condition()
	h.ErrorIf = conditions.errorIf.condition()
	v.r.secret(h.Secrets()...)
	return h
}

func (v value) body(method string, known placeholders) action.Body {
	body := choice(action.InputBody, action.PayloadBody)(v)
	if method == "GET" || method == "HEAD" {
		v.fail("a %s request has no body; remove the key", method)
	} else if body == action.PayloadBody && !known.payload {
		v.fail("only an item or a job has a payload; remove the key")
	}
	return body
}

// url reads a web address with placeholders. No message quotes it.
func (v value) url(known placeholders) string {
	text, ok := v.tryText()
	if !ok {
		return ""
	}
	h := action.HTTP{URL: strings.TrimSpace(text)}
	if err := h.Validate(); err != nil {
		v.fail("%v", err)
	}
	for _, name := range h.Placeholders() {
		if !slices.Contains(known.names, name) {
			known.reportUnknown(v, name, "{"+name+"}")
		}
	}
	return h.URL
}

func (v value) headers() map[string]string {
	headers := map[string]string{}
	lines := map[string]int{}
	for _, e := range v.entries() {
		if first, twice := lines[strings.ToLower(e.key)]; twice {
			e.fail("this header is already on line %d; keep one of the two", first)
		}
		headers[e.key] = strings.TrimSpace(e.text())
		lines[strings.ToLower(e.key)] = e.line
	}
	return headers
}

// sqlAction reads v, which is one statement or a list of them.
func (k *actionKeys) sqlAction(v value, known placeholders) action.Action {
	statements := each(func(member value) string {
		statement, names := k.statement(member)
		for _, name := range names {
			switch {
			case !known.job && slices.Contains(known.names, name), known.payload && name == "payload", name == "belfry_fence":
			case known.payload:
				k.fromPayload = append(k.fromPayload, payloadField{name, member.position()})
			default:
				known.reportUnknown(member, name, ":"+name)
			}
		}
		return statement
	})(v)
	return action.SQL{Source: k.source, Statements: statements, NoTransaction: k.noTransaction}
}

// statement reads SQL for the source, and the names of its placeholders.
func (k *actionKeys) statement(v value) (text string, names []string) {
	text = v.script()
	if !k.sourceName.given() {
		v.fail("SQL needs a database; add `source:`, with a name from `sources:`")
	}
	if k.source == nil {
		return text, nil
	}
	names, err := k.source.Placeholders(text)
	if err != nil {
		v.fail("%v", err)
	}
	return text, names
}

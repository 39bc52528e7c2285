package action

import (
	"context"
	"fmt"
	"os"
	"slices"
	"strconv"
	"strings"

	"github.com/belfry-cron/belfry/internal/judge"
	"github.com/belfry-cron/belfry/internal/process"
	"github.com/belfry-cron/belfry/internal/redact"
	"github.com/belfry-cron/belfry/internal/usage"
)

const (
	codeStart     = "start"
	exitPermanent = 65 // EX_DATAERR
)

// Command runs a script in a shell, in a process group of its own. The input
// reaches it in BELFRY_* variables, and the payload on stdin.
type Command struct {
	Script string
	Shell  string // is given -c and the script; may carry options, as in "bash -e"; /bin/sh by default
	Dir    string
	Stdin  string // replaces the payload

	// Env adds to the inherited environment.
	Env map[string]string

	// Hide lists secrets. An inherited variable that holds one is left out.
	Hide []string

	// OKExit lists the exit codes that are a success: only 0 unless set.
	OKExit []int

	// A success is an error if any part of OKIf does not match, or any part of ErrorIf does.
	OKIf, ErrorIf *Condition
}

// Do runs the script until its shell exits. When ctx ends first, the whole
// process group gets TERM, and KILL five seconds later.
func (c Command) Do(ctx context.Context, in Input) Outcome {
	j, err := newJudge(in.output(), c.OKIf, c.ErrorIf)
	if err != nil {
		return failure(codeStart, err.Error())
	}
	state, err := c.run(ctx, in, j)
	switch {
	case err != nil && ctx.Err() != nil:
		return cancelled(ctx)
	case err != nil:
		return failure(codeStart, "cannot run the command: "+err.Error())
	}
	out := outcomeOf(j.Command(c.exited(state)))
	if out.Status != Failed {
		return out
	}
	if names := c.withheld(); len(names) > 0 {
		_, _ = fmt.Fprintf(in.output(), "\n[belfry: the command did not inherit %s, "+
			"since a secret of Belfry's is in the value; if it needs one, set it under env]\n", strings.Join(names, ", "))
	}
	return out
}

func (c Command) run(ctx context.Context, in Input, j *judge.Judge) (*os.ProcessState, error) {
	spec := process.Spec{
		Script: c.Script, Shell: c.Shell, Dir: c.Dir, Env: c.variables(in), Hide: c.Hide,
		Stdout: j.Stdout(), Stderr: j.Stderr(), Lease: process.LeaseOf(ctx),
	}
	input := []byte(in.Payload)
	if c.Stdin != "" {
		input = []byte(c.Stdin)
	}
	if len(input) > 0 {
		stdin, err := process.Stdin(input)
		if err != nil {
			return nil, err
		}
		defer stdin.Close()
		spec.Stdin = stdin
	}
	p, err := process.Start(spec)
	if err != nil {
		return nil, err
	}
	ended := usage.Watch(ctx, p.ID())
	state, err := p.Wait(ctx)
	ended(state)
	return state, err
}

func (c Command) exited(state *os.ProcessState) judge.Verdict {
	code := process.ExitCode(state)
	if slices.Contains(c.OKExit, code) || len(c.OKExit) == 0 && code == 0 {
		return judge.Verdict{Status: judge.OK}
	}
	v := judge.Failure("exit_"+strconv.Itoa(code), state.String())
	v.Permanent = code == exitPermanent
	return v
}

// String returns the script, without any value of Hide.
func (c Command) String() string {
	var secrets redact.Secrets
	secrets.Add(c.Hide...)
	return secrets.Scrub(c.Script)
}

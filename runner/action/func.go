package action

import (
	"context"
	"encoding/json"
	"errors"
	"time"

	"github.com/belfry-cron/belfry/internal/judge"
)

// Func is an action written in Go. It is ok when it returns nil. An error is
// transient unless it wraps one made by [Permanent], [Skip] or [PutOff].
type Func func(ctx context.Context, in Input) error

// Do calls f.
func (f Func) Do(ctx context.Context, in Input) Outcome {
	if err := f(ctx, in); err != nil {
		return fromError(err)
	}
	return Outcome{Status: OK}
}

func (Func) String() string { return "a Go function" }

// Returning makes an action of a function that has a result, which is kept as
// JSON. An object's fields mean what they mean in a command's result, so
// "more": true asks for another batch.
func Returning[T any](f func(ctx context.Context, in Input) (T, error)) Action {
	return resultFunc[T](f)
}

type resultFunc[T any] func(context.Context, Input) (T, error)

func (f resultFunc[T]) Do(ctx context.Context, in Input) Outcome {
	value, err := f(ctx, in)
	if err != nil {
		return fromError(err)
	}
	encoded, err := json.Marshal(value)
	if err != nil {
		return failure(CodeError, "encode the result: "+err.Error())
	}
	j, _ := newJudge(in.output(), nil, nil) // only a condition can be faulty
	out := outcomeOf(j.Answer(judge.ParseResult(encoded)))
	if len(encoded) <= judge.MaxResult {
		out.Result = encoded // also when it is no object
	}
	return out
}

func (resultFunc[T]) String() string { return "a Go function" }

// Permanent marks err as one that no further attempt can cure. It returns nil
// for nil.
func Permanent(err error) error {
	if err == nil {
		return nil
	}
	return permanentError{err}
}

type permanentError struct{ error }

func (e permanentError) Unwrap() error { return e.error }

// Skip returns the error by which a function says that it had nothing to do.
func Skip(reason string) error { return skipError(reason) }

type skipError string

func (e skipError) Error() string { return "skipped: " + string(e) }

// PutOff returns the error by which a function says that its work is not ready yet. Its outcome is [Later].
func PutOff(retryIn time.Duration) error { return putOffError(max(retryIn, 0)) }

type putOffError time.Duration

func (e putOffError) Error() string { return "put off for " + time.Duration(e).String() }

func fromError(err error) Outcome {
	if wait, ok := errors.AsType[putOffError](err); ok {
		return Outcome{Status: Later, RetryIn: new(time.Duration(wait))}
	}
	if reason, ok := errors.AsType[skipError](err); ok {
		return outcomeOf(judge.Skip(string(reason), ""))
	}
	out := failure(CodeError, err.Error())
	_, out.Permanent = errors.AsType[permanentError](err)
	return out
}

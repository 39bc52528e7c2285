// Package problem gives an error the HTTP status, code and message that its
// caller is told. Pages and the API share it.
package problem

import (
	"errors"
	"fmt"
	"net/http"

	"github.com/labstack/echo/v4"

	"github.com/belfry-cron/belfry/db"
	"github.com/belfry-cron/belfry/internal/bulk"
	"github.com/belfry-cron/belfry/internal/token"
	"github.com/belfry-cron/belfry/runner/failure"
	"github.com/belfry-cron/belfry/runner/job"
	"github.com/belfry-cron/belfry/runner/lock"
	"github.com/belfry-cron/belfry/runner/schedule"
	"github.com/belfry-cron/belfry/runner/service"
	"github.com/belfry-cron/belfry/runner/task"
)

// Error is an error as the caller is told it.
type Error struct {
	Status  int
	Code    string
	Message string
}

func (e *Error) Error() string { return e.Message }

// The problems whose message is always the same.
var (
	ErrNotFound    = NotFound("there is nothing at this address")
	ErrTooLarge    = TooLarge("the request body is over the limit of 8 MiB")
	ErrUnavailable = New(http.StatusServiceUnavailable, "unavailable",
		"the database is down or overloaded, or this node is stopping; try again in a moment")
	ErrDiskFull = New(http.StatusServiceUnavailable, "unavailable",
		"the database's disk is full or takes no writes; make room on it, and try again")

	errInternal = New(http.StatusInternalServerError, "internal", "something went wrong in Belfry; its log has the cause")
)

// New returns a problem. docs/api.md lists the codes that programs get.
func New(status int, code, message string) *Error {
	return &Error{Status: status, Code: code, Message: message}
}

// InvalidParam is a 400 for a bad value.
func InvalidParam(format string, args ...any) error {
	return New(http.StatusBadRequest, "invalid_param", fmt.Sprintf(format, args...))
}

// Forbidden is a 403.
func Forbidden(message string) *Error { return New(http.StatusForbidden, "forbidden", message) }

// NotFound is a 404.
func NotFound(message string) *Error { return New(http.StatusNotFound, "not_found", message) }

// TooLarge is a 413.
func TooLarge(message string) *Error {
	return New(http.StatusRequestEntityTooLarge, "too_large", message)
}

// Of is the one place where an error gets its status and code. An error keeps
// its own text only if the caller caused it.
func Of(err error) *Error {
	if p, ok := errors.AsType[*Error](err); ok {
		return p
	}
	if _, ok := errors.AsType[*http.MaxBytesError](err); ok {
		return ErrTooLarge
	}
	switch code := task.ErrorCode(err); {
	case db.IsDiskFull(err):
		return ErrDiskFull
	case code == "invalid_date", code == "invalid_param":
		return New(http.StatusBadRequest, code, err.Error())
	case code == "unknown_task", code == "not_found":
		return New(http.StatusNotFound, code, err.Error())
	case code == "not_running":
		return New(http.StatusConflict, code, err.Error())
	case code == "unavailable", errors.Is(err, bulk.ErrLeft):
		return ErrUnavailable
	case errors.Is(err, failure.ErrNotFound), errors.Is(err, lock.ErrNotFound),
		errors.Is(err, job.ErrNotFound), errors.Is(err, schedule.ErrNotFound), errors.Is(err, service.ErrUnknown),
		errors.Is(err, task.ErrRequestNotFound), errors.Is(err, token.ErrNotFound):
		return NotFound(err.Error())
	case errors.Is(err, token.ErrInvalid):
		return New(http.StatusBadRequest, "invalid_param", err.Error())
	case errors.Is(err, token.ErrExists):
		return New(http.StatusConflict, "exists", token.ErrExists.Error())
	case errors.Is(err, job.ErrTooLarge):
		return TooLarge(err.Error())
	case errors.Is(err, job.ErrUnknownType):
		return New(http.StatusBadRequest, "unknown_type", err.Error())
	case errors.Is(err, job.ErrInvalid):
		return New(http.StatusBadRequest, "invalid_job", err.Error())
	case errors.Is(err, task.ErrStillDefined):
		return New(http.StatusConflict, "still_defined", err.Error())
	case errors.Is(err, lock.ErrLive):
		return New(http.StatusConflict, "lock_live", err.Error())
	case errors.Is(err, lock.ErrRetaken), errors.Is(err, task.ErrGuardChanged),
		errors.Is(err, task.ErrBackfillRunning), errors.Is(err, task.ErrBackfillStopped):
		return New(http.StatusConflict, "changed", err.Error())
	case errors.Is(err, echo.ErrNotFound):
		return ErrNotFound
	case errors.Is(err, echo.ErrMethodNotAllowed):
		return New(http.StatusMethodNotAllowed, "method_not_allowed", "this address does not take that method")
	}
	return errInternal
}

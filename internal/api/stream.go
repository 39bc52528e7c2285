package api

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"

	"github.com/labstack/echo/v4"

	"github.com/belfry-cron/belfry/internal/worktime"
)

// ErrCutOff says that an answer failed after its status was sent. The connection
// must then be broken off, or the part would pass for the whole.
var ErrCutOff = errors.New("the answer was cut off")

// streamBuffer is how much is sent at a time. A shorter answer that fails still gets an error's status.
const streamBuffer = 1 << 20

// arrayStream answers with a JSON object that has one array, which may be too large to hold.
type arrayStream[T any] struct {
	c       echo.Context
	pending bytes.Buffer
	count   int
}

// newArrayStream takes the text up to and with the array's opening bracket.
func newArrayStream[T any](c echo.Context, opening []byte) *arrayStream[T] {
	s := &arrayStream[T]{c: c}
	s.pending.Write(opening)
	return s
}

func (s *arrayStream[T]) add(item T) error {
	if s.count > 0 {
		s.pending.WriteByte(',')
	}
	s.count++
	if err := json.NewEncoder(&s.pending).Encode(item); err != nil {
		return err
	}
	s.pending.Truncate(s.pending.Len() - len("\n"))
	if s.pending.Len() < streamBuffer {
		return nil
	}
	return s.send()
}

// send does not count against the request's timeout, which is for a database that has stopped answering.
func (s *arrayStream[T]) send() error {
	ctx := s.c.Request().Context()
	defer worktime.Restart(ctx)
	defer worktime.Pause(ctx)()
	response := s.c.Response()
	if !response.Committed {
		response.Header().Set(echo.HeaderContentType, echo.MIMEApplicationJSON)
		response.WriteHeader(http.StatusOK)
	}
	_, err := s.pending.WriteTo(response)
	return err
}

// end takes the text from the array's closing bracket on, and the error that ended the array.
func (s *arrayStream[T]) end(closing string, err error) error {
	if err != nil && s.c.Response().Committed {
		return fmt.Errorf("%w: %w", ErrCutOff, err)
	}
	if err != nil {
		return err
	}
	s.pending.WriteString(closing + "\n")
	return s.send()
}

// streamList is answerList for items that can be large. read passes each to add, and returns the next.
func streamList[T any](c echo.Context, read func(add func(T) error) (next string, err error)) error {
	const opening = `{"items":[`
	stream := newArrayStream[T](c, []byte(opening))
	next, err := read(stream.add)
	empty, _ := json.Marshal(newList[T](c, nil, next)) // strings always encode
	return stream.end(string(empty[len(opening):]), err)
}

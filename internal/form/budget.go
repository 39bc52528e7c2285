package form

import (
	"io"
	"net/http"
	"time"

	"github.com/labstack/echo/v4"
	"golang.org/x/sync/semaphore"
)

const (
	// smallBody costs about as much as its connection does, and never waits.
	smallBody = 64 << 10
	// uploadTime is what a caller gets to send the rest of a body that has had to wait.
	uploadTime = 2 * time.Minute

	bodyKey = "body"
)

// Budget bounds the bytes of the bodies that are worked on at a time. The others wait unread.
type Budget struct{ bytes *semaphore.Weighted }

// NewBudget has room for that many of the largest bodies, or for more of smaller ones.
func NewBudget(bodies int64) Budget { return Budget{semaphore.NewWeighted(bodies * MaxBody)} }

// Charge counts the request's body against b from when it proves large, until Release.
// A later call moves a body that does not count yet to another Budget.
func (b Budget) Charge(c echo.Context) {
	r := c.Request()
	if r.ContentLength >= 0 && r.ContentLength <= smallBody {
		return
	}
	body, charged := c.Get(bodyKey).(*chargedBody)
	if !charged {
		body = &chargedBody{ReadCloser: r.Body, c: c}
		r.Body = body
		c.Set(bodyKey, body)
	}
	if body.held == 0 {
		body.budget = b
	}
}

// Release says that the request is done with its body and its form. A handler calls it before a long wait.
func Release(c echo.Context) {
	body, charged := c.Get(bodyKey).(*chargedBody)
	if !charged || body.held == 0 {
		return
	}
	clear(c.Request().Form)
	clear(c.Request().PostForm)
	body.budget.bytes.Release(body.held)
	body.held = 0
}

type chargedBody struct {
	io.ReadCloser
	c          echo.Context
	budget     Budget
	read, held int64
}

func (b *chargedBody) Read(p []byte) (int, error) {
	if b.held == 0 && b.read >= smallBody {
		if err := b.awaitRoom(); err != nil {
			return 0, err
		}
	}
	n, err := b.ReadCloser.Read(p)
	b.read += int64(n)
	return n, err
}

func (b *chargedBody) awaitRoom() error {
	size := b.c.Request().ContentLength
	if size < 0 || size > MaxBody {
		size = MaxBody
	}
	if !b.budget.bytes.TryAcquire(size) {
		if err := b.budget.bytes.Acquire(b.c.Request().Context(), size); err != nil {
			return err
		}
		// The server's own deadline ran on meanwhile. One that has no deadlines needs no new one.
		_ = http.NewResponseController(b.c.Response().Writer).SetReadDeadline(time.Now().Add(uploadTime))
	}
	b.held = size
	return nil
}

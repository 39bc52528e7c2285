package form

import (
	"bufio"
	"bytes"
	"io"
	"mime"

	"github.com/labstack/echo/v4"
)

// HasJSON reports whether the body is meant as JSON. Either its Content-Type says
// so, or it begins with a brace: curl -d labels all that it sends as a form.
// The body stays unread.
func HasJSON(c echo.Context) bool {
	r := c.Request()
	if r.ContentLength == 0 {
		return false
	}
	mediaType, _, _ := mime.ParseMediaType(r.Header.Get(echo.HeaderContentType))
	if mediaType == echo.MIMEApplicationJSON {
		return true
	}
	body := bufio.NewReaderSize(r.Body, 64)
	r.Body = struct {
		io.Reader
		io.Closer
	}{body, r.Body}
	start, _ := body.Peek(body.Size()) // the next read meets the same error
	return bytes.HasPrefix(bytes.TrimLeft(start, "\ufeff \t\r\n"), []byte("{"))
}

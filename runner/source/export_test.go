package source

import (
	"context"
	"database/sql"
)

// Session lets a test decide when its statements reach the server.
func (s *Source) Session(ctx context.Context, use func(*sql.Conn) error) error {
	return s.session(ctx, false, use)
}

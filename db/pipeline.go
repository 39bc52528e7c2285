package db

import (
	"context"
	"database/sql"
	"database/sql/driver"
	"errors"
	"strings"
)

// PipelinedTx is an open transaction that can save round trips to the server.
type PipelinedTx struct {
	*Tx
	// Deferred takes writes whose result nobody reads. On MySQL they are sent,
	// in order, with the next statement or the commit, which also gets their error.
	Deferred *Queries
}

// PipelinedTx is [DB.Tx] for the paths on which round trips count.
func (d *DB) PipelinedTx(ctx context.Context, fn func(tx PipelinedTx) error) error {
	if d.Address.Engine != MySQL {
		return d.Tx(ctx, func(tx *Tx) error { return fn(PipelinedTx{Tx: tx, Deferred: tx.Queries}) })
	}
	return d.write(ctx, func() error {
		conn, err := d.writer.Conn(ctx)
		if err != nil {
			return err
		}
		p := &pipeline{conn: conn, statements: []string{"BEGIN"}}
		defer p.close(ctx)
		if err := fn(PipelinedTx{Tx: &Tx{Queries: New(p), Now: d.Now()}, Deferred: New(deferring{p})}); err != nil {
			return err
		}
		return p.commit(ctx)
	})
}

// pipelineBytes bounds what is sent together. A larger statement goes alone, so the packet limit holds as it does for one.
const pipelineBytes = 256 << 10

// pipeline is a MySQL connection in a transaction, and the statements that it has yet to send.
type pipeline struct {
	conn       *sql.Conn
	statements []string
	args       []any
	bytes      int
	committed  bool
}

// add first sends what is waiting, if there would be too much with this statement.
func (p *pipeline) add(ctx context.Context, query string, args []any) error {
	size := len(query)
	for _, arg := range args {
		switch arg := arg.(type) {
		case []byte:
			size += len(arg)
		case string:
			size += len(arg)
		}
	}
	if len(p.statements) > 0 && p.bytes+size > pipelineBytes {
		if _, err := p.exec(ctx); err != nil {
			return err
		}
	}
	p.statements = append(p.statements, query)
	p.args = append(p.args, args...)
	p.bytes += size
	return nil
}

func (p *pipeline) take() (query string, args []any) {
	query, args = strings.Join(p.statements, ";"), p.args
	*p = pipeline{conn: p.conn}
	return query, args
}

// exec sends what is waiting. The server stops at the first statement that fails, and the result is that of the last.
func (p *pipeline) exec(ctx context.Context) (sql.Result, error) {
	query, args := p.take()
	return p.conn.ExecContext(ctx, query, args...)
}

func (p *pipeline) ExecContext(ctx context.Context, query string, args ...any) (sql.Result, error) {
	if err := p.add(ctx, query, args); err != nil {
		return nil, err
	}
	return p.exec(ctx)
}

func (p *pipeline) QueryContext(ctx context.Context, query string, args ...any) (*sql.Rows, error) {
	query, args = p.takeWith(query, args)
	return p.conn.QueryContext(ctx, query, args...)
}

func (p *pipeline) QueryRowContext(ctx context.Context, query string, args ...any) *sql.Row {
	query, args = p.takeWith(query, args)
	return p.conn.QueryRowContext(ctx, query, args...)
}

// takeWith appends a read, which is small. The driver skips the results before its own, as they have no rows.
func (p *pipeline) takeWith(query string, args []any) (string, []any) {
	p.statements = append(p.statements, query)
	p.args = append(p.args, args...)
	return p.take()
}

func (p *pipeline) PrepareContext(context.Context, string) (*sql.Stmt, error) {
	return nil, errors.ErrUnsupported
}

func (p *pipeline) commit(ctx context.Context) error {
	_, err := p.ExecContext(ctx, "COMMIT")
	p.committed = err == nil
	return err
}

// close gives the connection back to the pool only if it is out of its transaction.
func (p *pipeline) close(ctx context.Context) {
	if !p.committed {
		if _, err := p.conn.ExecContext(ctx, "ROLLBACK"); err != nil {
			_ = p.conn.Raw(func(any) error { return driver.ErrBadConn })
		}
	}
	_ = p.conn.Close()
}

// deferring is a pipeline whose writes wait.
type deferring struct{ *pipeline }

func (d deferring) ExecContext(ctx context.Context, query string, args ...any) (sql.Result, error) {
	if err := d.add(ctx, query, args); err != nil {
		return nil, err
	}
	if d.bytes > pipelineBytes {
		return d.exec(ctx)
	}
	// Its methods return errors, as there is no result yet.
	return driver.ResultNoRows, nil
}

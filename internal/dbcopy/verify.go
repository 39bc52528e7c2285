package dbcopy

import (
	"context"
	"crypto/sha256"
	"encoding/binary"
	"fmt"

	"github.com/belfry-cron/belfry/db"
)

// checksum stands for some rows in any order, since the engines need not sort alike.
type checksum struct {
	rows int64
	sum  uint64
}

// add returns the row's size.
func (c *checksum) add(row []db.Cell) int {
	encoded := make([]byte, 0, 256)
	for _, cell := range row {
		if cell.Null {
			encoded = binary.AppendVarint(encoded, -1)
			continue
		}
		encoded = binary.AppendVarint(encoded, int64(len(cell.Data)))
		encoded = append(encoded, cell.Data...)
		encoded = binary.AppendVarint(encoded, cell.Number)
	}
	hash := sha256.Sum256(encoded)
	c.rows++
	c.sum += binary.BigEndian.Uint64(hash[:])
	return len(encoded)
}

// verifyTable reads both sides again, and compares each with what was copied.
func (c *copier) verifyTable(ctx context.Context, table db.Table, copied checksum) error {
	var inTarget checksum
	err := c.target.EachRow(ctx, table, func(row []db.Cell) error {
		inTarget.add(row)
		if inTarget.rows%batchRows != 0 {
			return nil
		}
		return c.advance(ctx, table, batchRows)
	})
	if err != nil {
		return err
	}
	if inTarget != copied {
		return fmt.Errorf("the %d rows in %s differ from the %d that were written", inTarget.rows, c.target.Address, copied.rows)
	}
	var inSource checksum
	err = c.source.EachRow(ctx, table, func(row []db.Cell) error {
		inSource.add(row)
		return nil
	})
	if err != nil {
		return err
	}
	if inSource != copied {
		return fmt.Errorf("it has changed in %s meanwhile. Stop whatever writes to it", c.source.Address)
	}
	if err := c.verifyNextID(ctx, table); err != nil {
		return err
	}
	if rest := int(copied.rows % batchRows); rest > 0 {
		return c.advance(ctx, table, rest)
	}
	return nil
}

func (c *copier) verifyNextID(ctx context.Context, table db.Table) error {
	want, err := c.source.NextID(ctx, table.Name)
	if err != nil {
		return err
	}
	got, err := c.target.NextID(ctx, table.Name)
	if err != nil {
		return err
	}
	if got < want {
		return fmt.Errorf("its next id is %d in %s, and should be %d", got, c.target.Address, want)
	}
	return nil
}

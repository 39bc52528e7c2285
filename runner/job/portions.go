package job

import "context"

const (
	// portionBytes bounds the payloads and results that a list holds at a time.
	portionBytes = 4 << 20
	// unmeasuredJobs is so few that even the largest fit into two portions.
	unmeasuredJobs = 4
)

// nextPage reads up to size jobs, and returns those that match.
func (c *cursor) nextPage(ctx context.Context) ([]Job, error) {
	if len(c.unloaded) == 0 {
		positions, err := c.next(ctx)
		if err != nil {
			return nil, err
		}
		if c.unloaded, err = c.portions(ctx, positions); err != nil {
			return nil, err
		}
	}
	portion := c.unloaded[0]
	c.unloaded = c.unloaded[1:]
	return c.loadMatching(ctx, portion)
}

// portions divides a page into runs of jobs that are small enough to load together.
func (c *cursor) portions(ctx context.Context, page []Position) ([][]Position, error) {
	if len(page) <= unmeasuredJobs {
		return [][]Position{page}, nil
	}
	rows, err := c.db.GetJobSizes(ctx, idsOf(page))
	if err != nil {
		return nil, err
	}
	sizes := make(map[int64]int64, len(rows))
	for _, row := range rows {
		sizes[row.ID] = row.Size
	}
	var portions [][]Position
	var start int
	var bytes int64
	for i, p := range page {
		if bytes+sizes[p.ID] > portionBytes && i > start {
			portions = append(portions, page[start:i])
			start = i
			bytes = 0
		}
		bytes += sizes[p.ID]
	}
	return append(portions, page[start:]), nil
}

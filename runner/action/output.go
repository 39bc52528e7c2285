package action

import (
	"fmt"
	"sync"
)

const (
	headSize = 256 << 10
	tailSize = 768 << 10
)

// Output keeps the first 256 KiB and the last 768 KiB of what is written to
// it. The zero value is ready, and it is safe for concurrent use.
type Output struct {
	mu      sync.Mutex
	head    []byte
	tail    []byte // a ring, once it is full
	oldest  int    // where the ring starts
	written int64
}

// Write never fails.
func (o *Output) Write(p []byte) (int, error) {
	o.mu.Lock()
	defer o.mu.Unlock()
	o.written += int64(len(p))

	rest := fill(&o.head, p, headSize)
	rest = fill(&o.tail, rest, tailSize)
	rest = rest[max(0, len(rest)-tailSize):]
	for len(rest) > 0 {
		n := copy(o.tail[o.oldest:], rest)
		o.oldest = (o.oldest + n) % tailSize
		rest = rest[n:]
	}
	return len(p), nil
}

// fill appends p to buf until that holds size bytes, and returns what is left.
func fill(buf *[]byte, p []byte, size int) []byte {
	n := min(len(p), size-len(*buf))
	*buf = append(*buf, p[:n]...)
	return p[n:]
}

// Bytes returns a copy of what is kept, with a line that marks any cut. The
// bytes are as they were written, and need not be text.
func (o *Output) Bytes() []byte {
	o.mu.Lock()
	defer o.mu.Unlock()
	if o.written == 0 {
		return nil
	}
	kept := len(o.head) + len(o.tail)
	var mark string
	if cut := o.written - int64(kept); cut > 0 {
		mark = fmt.Sprintf("\n[belfry: %d bytes cut here]\n", cut)
	}
	b := make([]byte, 0, kept+len(mark))
	b = append(b, o.head...)
	b = append(b, mark...)
	b = append(b, o.tail[o.oldest:]...)
	return append(b, o.tail[:o.oldest]...)
}

// Written returns the number of bytes written, kept or not.
func (o *Output) Written() int64 {
	o.mu.Lock()
	defer o.mu.Unlock()
	return o.written
}

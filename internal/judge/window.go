package judge

import "bytes"

// window keeps the end of a stream: at least size bytes, and at most twice that.
type window struct {
	text []byte
	// moved is set once the start of the stream has left.
	moved bool
}

// write adds p. Before the first bytes of text leave, it tells onLeave how many; at least size bytes follow them.
func (w *window) write(p []byte, size int, onLeave func(leaving int)) {
	for len(p) > 0 {
		if len(w.text) == 2*size {
			leaving := cutPoint(w.text[:size])
			onLeave(leaving)
			w.text = append(w.text[:0], w.text[leaving:]...)
			w.moved = true
		}
		n := min(len(p), 2*size-len(w.text))
		w.text = append(w.text, p[:n]...)
		p = p[n:]
	}
}

// cutPoint is the end of the last whole line of text, unless that would leave most of it.
func cutPoint(text []byte) int {
	half := len(text) / 2
	if i := max(bytes.LastIndexByte(text[half:], '\n'), bytes.LastIndexByte(text[half:], '\r')); i >= 0 {
		return half + i + 1
	}
	return len(text)
}

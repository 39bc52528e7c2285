package action

import (
	"bytes"
	"slices"
	"testing"
)

func FuzzLastLineDoesNotDependOnHowWritesAreSplit(f *testing.F) {
	for size := range uint8(8) {
		f.Add([]byte("one\r\n50%\rtwo  words \n \t\n\n"), size)
		f.Add([]byte("one\n{\"a\": 1}"), size)
	}
	f.Fuzz(func(t *testing.T, text []byte, size uint8) {
		l := lastLine{limit: len(text)}
		for chunk := range slices.Chunk(text, int(size)+1) {
			_, _ = l.Write(chunk)
		}
		var want []byte
		for line := range bytes.FieldsFuncSeq(text, func(r rune) bool { return r == '\r' || r == '\n' }) {
			if line = bytes.Trim(line, " \t"); len(line) > 0 {
				want = line
			}
		}
		if got := bytes.Trim(l.line, " \t"); !bytes.Equal(got, want) || l.cut {
			t.Errorf("got %q (cut: %t), want %q", got, l.cut, want)
		}
	})
}

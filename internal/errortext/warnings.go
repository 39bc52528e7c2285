package errortext

import "bytes"

// TrimPHPWarnings cuts off the warnings that end a text, plain or HTML. PHP
// prints those of destructors and shutdown functions after a script's last output.
func TrimPHPWarnings(text []byte) []byte {
	for {
		text = bytes.TrimRight(text, " \t\r\n")
		start := bytes.LastIndexByte(text, '\n') + 1
		if !warning.Match(text[start:]) {
			return text
		}
		text = bytes.TrimSuffix(text[:start], []byte("<br />\n"))
	}
}

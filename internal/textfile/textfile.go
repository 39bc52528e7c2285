// Package textfile reads the files that people write by hand.
package textfile

import (
	"fmt"
	"io"
	"strings"
	"unicode"

	"github.com/dustin/go-humanize"
	textunicode "golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// Read returns up to limit bytes as UTF-8, with LF line ends and no byte order mark.
func Read(r io.Reader, name string, limit int64) (string, error) {
	data, err := io.ReadAll(io.LimitReader(r, limit+1))
	if err != nil {
		return "", err
	}
	if int64(len(data)) > limit {
		return "", fmt.Errorf("%s is over the limit of %s", name, strings.Replace(humanize.IBytes(uint64(limit)), ".0", "", 1))
	}
	data, _, err = transform.Bytes(textunicode.BOMOverride(textunicode.UTF8.NewDecoder()), data)
	if err != nil {
		return "", fmt.Errorf("read %s: %w", name, err)
	}
	return strings.NewReplacer("\r\n", "\n", "\r", "\n").Replace(string(data)), nil
}

// NotText reports a control character, or what Read put for bytes that are not UTF-8.
func NotText(r rune) bool {
	return r == unicode.ReplacementChar || unicode.IsControl(r) && r != '\n' && r != '\t'
}

package failure

import (
	"context"
	"regexp"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"
)

// maxSpellings bounds the ids that differ only in letter case and are looked up together.
const maxSpellings = 64

// binaryID matches the usual ways to write an id that is stored as bare hex.
var binaryID = regexp.MustCompile(`^(0[xX][[:xdigit:]]+|[[:xdigit:]]{8}(-[[:xdigit:]]{4}){3}-[[:xdigit:]]{12})$`)

// idsMeantBy returns the ids that a person may mean by a text.
func (b *Book) idsMeantBy(ctx context.Context, text string) ([]string, error) {
	trimmed := strings.TrimSpace(text)
	bare := strings.TrimSpace(strings.TrimPrefix(trimmed, "#"))
	readings := []string{text, trimmed, bare}
	if binaryID.MatchString(bare) {
		readings = append(readings, strings.ReplaceAll(strings.TrimPrefix(strings.ToLower(bare), "0x"), "-", ""))
	}
	ids := slices.Clone(readings)
	for _, reading := range slices.Compact(readings) {
		if CheckItemID(reading) != nil {
			continue
		}
		spellings, err := b.spellings(ctx, reading)
		if err != nil {
			return nil, err
		}
		ids = append(ids, spellings...)
	}
	slices.Sort(ids)
	return slices.Compact(ids), nil
}

// spellings returns the ways to write an id in upper and lower case that may have attempts. The index
// is by exact bytes, so it goes letter by letter, and keeps the beginnings that some stored id has.
func (b *Book) spellings(ctx context.Context, id string) ([]string, error) {
	beginnings := []string{""}
	for id != "" && len(beginnings) > 0 {
		letter, size := utf8.DecodeRuneInString(id)
		var longer []string
		for _, beginning := range beginnings {
			if unicode.SimpleFold(letter) == letter {
				longer = append(longer, beginning+id[:size])
				continue
			}
			stored, err := b.storedWithLetter(ctx, beginning, letter)
			if err != nil {
				return nil, err
			}
			longer = append(longer, stored...)
		}
		beginnings = longer[:min(len(longer), maxSpellings)]
		id = id[size:]
	}
	return beginnings, nil
}

// storedWithLetter adds each case of a letter to a beginning, and returns those with which a stored id begins.
func (b *Book) storedWithLetter(ctx context.Context, beginning string, letter rune) (stored []string, _ error) {
	cases := []rune{unicode.ToLower(letter), letter, unicode.ToUpper(letter)}
	for _, inCase := range slices.Compact(cases) {
		from := beginning + string(inCase)
		to := []byte(from)
		to[len(to)-1]++ // no letter ends in the byte 0xff
		has, err := b.node.DB.HasAttemptsBetween(ctx, []byte(from), to)
		if err != nil {
			return nil, err
		}
		if has {
			stored = append(stored, from)
		}
	}
	return stored, nil
}

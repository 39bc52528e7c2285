package auth

import (
	"fmt"
	"net/netip"
	"regexp"
	"slices"
	"strings"
	"unicode"

	"golang.org/x/text/unicode/norm"
)

// validName admits marks, with which scripts such as Devanagari and Thai write their vowels.
var validName = regexp.MustCompile(`^[\pL\pN._@+-][\pL\pM\pN._@+-]{0,63}$`)

// apiName is what the audit log calls the holder of the api_token.
const apiName = "api"

// programNames stand where a user's name would, in the audit log or a run's history:
// for the API token, the command line, Go code that gave no name, and the triggers.
// So do network addresses, and names with a colon, which validName refuses.
var programNames = []string{apiName, "cli", "request", "cron", "schedule", "backfill"}

// NormalName is the form in which a user name is stored and compared. It is the
// same however a keyboard composes the name's accents and joins its letters.
func NormalName(name string) string {
	name = strings.ToLower(strings.TrimSpace(name))
	name = strings.Map(dropInvisible, name)
	// Names without marks were always stored as typed, and NFC would change a few of their letters.
	if strings.ContainsFunc(name, unicode.IsMark) {
		return norm.NFC.String(name)
	}
	return name
}

func dropInvisible(r rune) rune {
	const graphemeJoiner = '\u034f'
	if r == graphemeJoiner || unicode.In(r, unicode.Join_Control, unicode.Variation_Selector) {
		return -1
	}
	return r
}

// checkNewName takes a normal name.
func checkNewName(name string) error {
	if !validName.MatchString(name) {
		return fmt.Errorf("%w %q: use up to 64 letters, digits and . _ @ + -", ErrInvalidName, name)
	}
	if namesAProgram(name) {
		return fmt.Errorf("%w %q: in the audit log and the history that name stands for a program, so choose another",
			ErrInvalidName, name)
	}
	return nil
}

func namesAProgram(name string) bool {
	_, err := netip.ParseAddr(name)
	return err == nil || slices.Contains(programNames, name)
}

// AuditName is what the audit log and a run's history call a user. It differs from
// their name only for an account such as "api", which an earlier version allowed.
func AuditName(name string) string {
	if namesAProgram(name) {
		return "user:" + name
	}
	return name
}

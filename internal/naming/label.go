package naming

import (
	"fmt"
	"regexp"
)

var labelPattern = regexp.MustCompile(`^[A-Za-z0-9_][A-Za-z0-9_.-]{0,252}$`)

// CheckLabel says why a node cannot have a label. Any host's name is one.
func CheckLabel(label string) error {
	if !labelPattern.MatchString(label) {
		return fmt.Errorf("%.60q is not a label: use letters, digits, _, - and dots, such as web1", label)
	}
	return nil
}

package advice

import (
	"fmt"
	"unicode/utf8"

	"github.com/belfry-cron/belfry/internal/auth"
)

// Secrets are the settings that let a caller in. Any may be empty.
type Secrets struct {
	AdminPassword, CronToken, APIToken string
}

// ForSecrets returns advice on those that are short enough to guess. It quotes none.
func ForSecrets(s Secrets) (sentences []string) {
	const (
		newPassword = "set a longer one, and run `belfry user passwd admin` if admin already has it"
		newToken    = "set a random one, such as `openssl rand -hex 24` prints"
	)
	for _, secret := range []struct{ name, value, remedy string }{
		{"the admin password (BELFRY_ADMIN_PASSWORD)", s.AdminPassword, newPassword},
		{"cron_token", s.CronToken, newToken},
		{"api_token", s.APIToken, newToken},
	} {
		if secret.value != "" && utf8.RuneCountInString(secret.value) < auth.MinPasswordChars {
			sentences = append(sentences, fmt.Sprintf("%s has fewer than %d characters, so it is easy to guess; %s.",
				secret.name, auth.MinPasswordChars, secret.remedy))
		}
	}
	return sentences
}

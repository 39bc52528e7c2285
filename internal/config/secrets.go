package config

import "slices"

// secret keeps values out of pages, stored errors and logs.
func (r *reader) secret(values ...string) {
	for _, s := range values {
		if s != "" && !slices.Contains(r.config.Secrets, s) {
			r.config.Secrets = append(r.config.Secrets, s)
		}
	}
}

// hide also keeps a secret out of the environment that commands inherit.
func (r *reader) hide(secret string) {
	if secret != "" {
		r.secret(secret)
		r.hidden = append(r.hidden, secret)
	}
}

package storage

import (
	"cmp"
	"net/url"
	"regexp"
	"slices"
	"strings"
)

const hidden = "[hidden]"

var (
	secretKey = regexp.MustCompile(`(?i)secret|token($|\.)|password|credential|access-key|account[-.]key|jsonkey|connection-string|^header\.`)

	// The secret is between the two groups.
	urlPassword = regexp.MustCompile(`(://[^/:@\s]*:)\S*(@)`)
	urlSecret   = regexp.MustCompile(`(?i)((?:sig|signature|token|credential|password|accountkey)=)[^&;\s"]*()`)
)

// IsSecret reports whether the value of a property must not be shown.
func IsSecret(key, value string) bool {
	return secretKey.MatchString(key) || urlPassword.MatchString(value) || urlSecret.MatchString(value)
}

// scrubbed is an error whose text has lost its secrets.
type scrubbed struct {
	text  string
	cause error
}

func (s scrubbed) Error() string { return s.text }
func (s scrubbed) Unwrap() error { return s.cause }

// Scrub takes the properties' secrets, and any in URLs, out of an error's text.
// Servers and drivers repeat what they were sent, and errors go on record.
func (p Properties) Scrub(err error) error {
	if err == nil {
		return nil
	}
	var secrets []string
	for key, value := range p {
		if m := urlPassword.FindStringSubmatch(value); m != nil {
			password := strings.TrimSuffix(strings.TrimPrefix(m[0], m[1]), "@")
			decoded, _ := url.PathUnescape(password)
			secrets = append(secrets, password, decoded)
		}
		if secretKey.MatchString(key) {
			_, second, _ := strings.Cut(value, ":") // of id:secret
			secrets = append(secrets, value, second, url.QueryEscape(value), url.QueryEscape(second), strings.TrimPrefix(value, "Bearer "))
		}
	}
	slices.SortFunc(secrets, func(a, b string) int { return cmp.Compare(len(b), len(a)) })
	text := err.Error()
	for _, secret := range secrets {
		if len(secret) > 4 { // anything shorter is no secret, and would garble the text
			text = strings.ReplaceAll(text, secret, hidden)
		}
	}
	for _, pattern := range []*regexp.Regexp{urlPassword, urlSecret} {
		text = pattern.ReplaceAllString(text, "${1}"+hidden+"${2}")
	}
	return scrubbed{text, err}
}

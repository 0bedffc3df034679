package monitor

import (
	"regexp"
	"strings"
)

var (
	urlPassword = regexp.MustCompile(`(?is)([a-z]://[^:@/\s']*:).*@|(password=)[^&\s']*`)
	// passedPassword finds the place of one that format or || fills in, from anywhere in the rest of the statement.
	passedPassword = regexp.MustCompile(`(?i)([a-z]://[^:@/\s']*:|password=)(%([0-9]+\$)?[sL]|'\s*(\|\||,))`)
)

// WithoutURLs returns a statement without the passwords in any of its connection URLs, for a log or a view.
func WithoutURLs(statement string) string {
	if !strings.Contains(statement, "://") && !strings.Contains(statement, "password=") {
		return statement
	} else if at := passedPassword.FindStringSubmatchIndex(statement); at != nil {
		statement = WithoutURLs(statement[:at[3]])
		return strings.TrimSuffix(statement, "********") + "********"
	}
	return urlPassword.ReplaceAllStringFunc(statement, func(match string) string {
		parts := urlPassword.FindStringSubmatch(match)
		if parts[1] != "" {
			return parts[1] + "********@"
		}
		return parts[2] + "********"
	})
}

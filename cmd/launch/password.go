package launch

import (
	"cmp"
	"fmt"
	"os"
	"strings"
)

// firstPassword reads the superuser's password from the first line of a file, or without one from the environment.
func firstPassword(file string) (string, error) {
	if file == "" {
		return cmp.Or(os.Getenv("TRIBUTARY_PASSWORD"), os.Getenv("POSTGRES_PASSWORD")), nil
	}
	content, err := os.ReadFile(file)
	if err != nil {
		return "", fmt.Errorf("cannot read the password: %w", err)
	}
	line, _, _ := strings.Cut(strings.TrimPrefix(string(content), "\uFEFF"), "\n")
	if line = strings.TrimSuffix(line, "\r"); line == "" {
		return "", fmt.Errorf("the first line of %s has no password", file)
	}
	return line, nil
}

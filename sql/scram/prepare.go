package scram

import (
	"strings"

	"github.com/xdg-go/stringprep"
	"golang.org/x/text/unicode/norm"
)

// prohibitions is SASLprep's checks, without its changes.
var prohibitions = stringprep.Profile{Prohibits: stringprep.SASLprep.Prohibits, CheckBiDi: true}

// Prepare normalizes a password as PostgreSQL and libpq do, which departs from SASLprep (RFC 4013) in three ways:
// U+200B is a space, the checks come before the normalization, and a password that fails them is used as it is.
func Prepare(password string) string {
	mapped := strings.Map(func(r rune) rune {
		if stringprep.TableC1_2.Contains(r) {
			return ' '
		} else if _, ignorable := stringprep.TableB1.Map(r); ignorable {
			return -1
		}
		return r
	}, password)
	if _, err := prohibitions.Prepare(mapped); err != nil || mapped == "" {
		return password
	}
	return norm.NFKC.String(mapped)
}

package publisher

import (
	"cmp"
	"maps"
	"net/url"
	"regexp"
	"slices"
	"strings"

	"github.com/tributarydb/tributary/fdw"
	"github.com/tributarydb/tributary/sql/catalog"
	"github.com/tributarydb/tributary/sql/pgerr"
)

// The driver's parser is not used, since it also reads the environment and files of this account.

var errAddress = pgerr.New(pgerr.SyntaxError, "invalid connection string syntax").
	WithHint("Write 'host=… port=… dbname=… user=… password=…', or a postgres:// URL.")

// Endpoint reads a subscription's connection string. Its errors do not quote that, as it may have a password.
func Endpoint(wrapper fdw.Wrapper, s *catalog.Subscription, user string) (fdw.Endpoint, error) {
	read := readPairs
	if strings.HasPrefix(s.Connection, "postgres://") || strings.HasPrefix(s.Connection, "postgresql://") {
		read = readURL
	}
	given, ok := read(s.Connection)
	if !ok {
		return fdw.Endpoint{}, errAddress
	} else if given["host"] == "" && given["hostaddr"] == "" {
		return fdw.Endpoint{}, errAddress.WithDetail("It names no host.")
	}
	given["user"], given["port"] = cmp.Or(given["user"], user), cmp.Or(given["port"], "5432")
	given["dbname"] = cmp.Or(given["dbname"], given["user"])
	to := fdw.Endpoint{Name: cmp.Or(given["host"], given["hostaddr"]), Application: cmp.Or(given["application_name"], s.Name), Replication: true}
	for _, name := range slices.Sorted(maps.Keys(given)) {
		if option := (catalog.Option{Name: name, Value: given[name]}); name == "user" || name == "password" {
			to.Login = append(to.Login, option)
		} else {
			to.Options = append(to.Options, option)
		}
	}
	return to, wrapper.CheckOptions(fdw.OnServer, to.Options)
}

var (
	pair   = regexp.MustCompile(`(?s)^(\w+)\s*=\s*(?:'((?:[^'\\]|\\.)*)'|((?:[^\s'\\]|\\.)(?:[^\s\\]|\\.)*)|$)`)
	escape = regexp.MustCompile(`(?s)\\(.)`)
)

func readPairs(text string) (map[string]string, bool) {
	given := map[string]string{}
	for text = strings.TrimLeft(text, " \t\r\n"); text != ""; text = strings.TrimLeft(text, " \t\r\n") {
		parts := pair.FindStringSubmatch(text)
		if parts == nil {
			return nil, false
		}
		given[parts[1]], text = escape.ReplaceAllString(parts[2]+parts[3], "$1"), text[len(parts[0]):]
	}
	return given, true
}

func readURL(text string) (map[string]string, bool) {
	u, err := url.Parse(text)
	if err != nil || u.Fragment != "" || u.User == nil && strings.Contains(u.Path+u.RawQuery, "@") {
		return nil, false
	}
	query, err := url.ParseQuery(u.RawQuery)
	password, _ := u.User.Password()
	given := map[string]string{"host": u.Hostname(), "port": u.Port(), "dbname": strings.TrimPrefix(u.Path, "/"), "user": u.User.Username(), "password": password}
	for name := range query {
		given[name] = query.Get(name)
	}
	return given, err == nil
}

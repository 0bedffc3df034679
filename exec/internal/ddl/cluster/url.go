package cluster

import (
	"cmp"
	"maps"
	"net/url"
	"regexp"
	"slices"
	"strings"

	"github.com/tributarydb/tributary/fdw"
	"github.com/tributarydb/tributary/sql/catalog"
)

// urlParts sets a URL's list of hosts apart, since package url reads only one.
var urlParts = regexp.MustCompile(`^(postgres(?:ql)?://(?:[^/?#]*@)?)([^/?#]*)(.*)$`)

// parseURL returns the options of libpq that a URL gives, or nil if it cannot be read.
func parseURL(address string) map[string]string {
	parts := urlParts.FindStringSubmatch(address)
	if parts == nil {
		return nil
	}
	u, err := url.Parse(parts[1] + "host" + parts[3])
	if err != nil || u.Fragment != "" {
		return nil
	}
	query, err := url.ParseQuery(u.RawQuery)
	if err != nil || strings.Contains(u.Path+u.RawQuery, "@") && u.User == nil {
		return nil
	}
	var hosts, ports []string
	for one := range strings.SplitSeq(parts[2], ",") {
		place, err := url.Parse("postgres://" + one)
		if err != nil {
			return nil
		}
		hosts, ports = append(hosts, place.Hostname()), append(ports, cmp.Or(place.Port(), "5432"))
	}
	password, _ := u.User.Password()
	given := map[string]string{
		"host": strings.Join(hosts, ","), "port": strings.Join(ports, ","),
		"dbname": strings.TrimPrefix(u.Path, "/"), "user": u.User.Username(), "password": password,
	}
	for name := range query {
		given[name] = query.Get(name)
	}
	return given
}

// readURL returns the options of a server and of its user mapping, with some that override the URL's.
// Its errors do not quote the URL, which may have a password.
func (m *Mirror) readURL(address string, overrides map[string]string) (options, login catalog.Options, err error) {
	invalid := func(why string) error {
		return errInvalid("invalid URL for a shard server: %s", why).
			WithHint("Write postgres://user:password@host:port/database, with percent-encoding for characters such as @ and /.")
	}
	given := parseURL(address)
	if given == nil {
		return nil, nil, invalid("it cannot be read")
	} else if maps.Copy(given, overrides); given["host"] == "" {
		return nil, nil, invalid("it names no host")
	}
	// Every role reaches the shards as this one user. What each may do is decided here.
	given["user"], login = cmp.Or(given["user"], m.Names().User), catalog.Options{{Name: "password_required", Value: "false"}}
	given["dbname"] = cmp.Or(given["dbname"], given["user"])
	for _, name := range slices.Sorted(maps.Keys(given)) {
		if option := (catalog.Option{Name: name, Value: given[name]}); name == "user" || name == "password" {
			login = append(login, option)
		} else {
			options = append(options, option)
		}
	}
	return options, login, m.Wrapper(fdw.ShardWrapper).CheckOptions(fdw.OnServer, options)
}

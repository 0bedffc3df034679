// Package option checks and reads the OPTIONS of postgres_fdw's servers, user mappings, tables and columns.
// A new option gets a row in allowed. Values are checked when they are set, so reading one cannot fail.
//
// It is not offered as API.
package option

import (
	"maps"
	"math"
	"net/netip"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/tributarydb/tributary/fdw"
	"github.com/tributarydb/tributary/sql/catalog"
	"github.com/tributarydb/tributary/sql/pgerr"
)

// check refuses a bad value of an option.
type check func(name, value string) error

// allowed has the options of each place.
var allowed = map[fdw.Place]map[string]check{
	fdw.OnServer: withTableOptions(map[string]check{
		"host": CheckHost, "hostaddr": checkAddress, "port": listOf(between(1, math.MaxUint16)), "dbname": anyText,
		"connect_timeout": between(0, math.MaxInt32), "application_name": anyText, "options": anyText,
		"keepalives": between(0, 1), "keepalives_idle": between(0, math.MaxInt16),
		"keepalives_interval": between(0, math.MaxInt16), "keepalives_count": between(0, math.MaxInt8),
		"sslmode":     oneOf("disable", "allow", "prefer", "require", "verify-ca", "verify-full"),
		"sslrootcert": anyText, "sslsni": oneOf("0", "1"), "gssencmode": oneOf("disable", "prefer"),
		"channel_binding":      oneOf("disable", "prefer", "require"),
		"target_session_attrs": oneOf("any", "read-write", "read-only", "primary", "standby", "prefer-standby"),
		"fdw_startup_cost":     checkCost, "fdw_tuple_cost": checkCost, "extensions": anyText,
		"keep_connections": CheckBool, "parallel_commit": CheckBool, "parallel_abort": CheckBool,
		"pool_size": between(2, 10000), "stall_timeout": between(0, math.MaxInt32),
	}),
	fdw.OnUserMapping: {"user": anyText, "password": anyText, "password_required": CheckBool},
	fdw.OnTable:       withTableOptions(map[string]check{fdw.SchemaNameOption: anyText, fdw.TableNameOption: anyText}),
	fdw.OnColumn:      {fdw.ColumnNameOption: anyText},
}

// refused has libpq's other options. Most would lend the credentials of the server's own account.
var refused = strings.Fields(`service passfile sslcert sslkey sslpassword sslcertmode sslcrl sslcrldir sslcompression
	ssl_min_protocol_version ssl_max_protocol_version requirepeer require_auth krbsrvname gsslib gssdelegation
	tcp_user_timeout load_balance_hosts`)

// withTableOptions adds those that a server sets for all its tables, and that a table may override.
func withTableOptions(options map[string]check) map[string]check {
	maps.Copy(options, map[string]check{
		"fetch_size": between(1, math.MaxInt32), "batch_size": between(1, math.MaxInt32),
		"async_capable": CheckBool, "updatable": CheckBool, "truncatable": CheckBool, "use_remote_estimate": CheckBool,
		"analyze_sampling": oneOf("off", "auto", "random", "system", "bernoulli"),
	})
	return options
}

// Check refuses an OPTIONS list that is not right for its place.
func Check(place fdw.Place, options catalog.Options) error {
	for _, o := range options {
		check, ok := allowed[place][o.Name]
		switch {
		case ok:
			if err := check(o.Name, o.Value); err != nil {
				return err
			}
		case (place == fdw.OnServer || place == fdw.OnUserMapping) && slices.Contains(refused, o.Name):
			return pgerr.Unsupported(`option "%s"`, o.Name)
		default:
			return pgerr.New(pgerr.FDWInvalidOptionName, `invalid option "%s"`, o.Name).
				WithHint("Valid options in this context are: %s.", strings.Join(slices.Sorted(maps.Keys(allowed[place])), ", "))
		}
	}
	return nil
}

func anyText(_, _ string) error { return nil }

func errValue(kind, name, value string) *pgerr.Error {
	return pgerr.New(pgerr.InvalidParameterValue, `invalid value for %s option "%s": %s`, kind, name, value)
}

// ParseBool reads a Boolean as postgres_fdw does.
func ParseBool(value string) (on, ok bool) {
	value = strings.ToLower(value)
	on = value == "true" || value == "on"
	return on, on || value == "false" || value == "off"
}

// CheckBool refuses a value that ParseBool cannot read.
func CheckBool(name, value string) error {
	if _, ok := ParseBool(value); !ok {
		return pgerr.New(pgerr.SyntaxError, "%s requires a Boolean value", name)
	}
	return nil
}

func between(low, high int) check {
	return func(name, value string) error {
		switch n, err := strconv.Atoi(strings.TrimSpace(value)); {
		case err != nil || n > math.MaxInt32:
			return errValue("integer", name, value)
		case n < 1 && low == 1:
			return pgerr.New(pgerr.InvalidParameterValue, `"%s" must be an integer value greater than zero`, name)
		case n < low || n > high:
			return pgerr.New(pgerr.InvalidParameterValue, `"%s" must be an integer value between %d and %d`, name, low, high)
		}
		return nil
	}
}

func checkCost(name, value string) error {
	switch cost, err := strconv.ParseFloat(strings.TrimSpace(value), 64); {
	case err != nil || math.IsNaN(cost):
		return errValue("floating point", name, value)
	case cost < 0:
		return pgerr.New(pgerr.InvalidParameterValue, `"%s" must be a floating point value greater than or equal to zero`, name)
	}
	return nil
}

func oneOf(values ...string) check {
	return func(name, value string) error {
		if !slices.Contains(values, value) {
			return errValue("string", name, value).WithHint("Available values: %s.", strings.Join(values, ", "))
		}
		return nil
	}
}

var hostName = regexp.MustCompile(`^[A-Za-z0-9_][A-Za-z0-9_.-]*$`)

// listOf checks each of some values that commas part.
func listOf(each check) check {
	return func(name, values string) error {
		for value := range strings.SplitSeq(values, ",") {
			if err := each(name, value); err != nil {
				return err
			}
		}
		return nil
	}
}

// CheckHost takes one host or a list. It keeps out Unix sockets, where a server would take us for the account that we run under.
func CheckHost(name, value string) error { return listOf(checkOneHost)(name, value) }

func checkOneHost(name, value string) error {
	if hostName.MatchString(value) {
		return nil
	}
	return checkAddress(name, value)
}

func checkAddress(name, value string) error {
	if address, err := netip.ParseAddr(value); err != nil || strings.Contains(address.Zone(), ",") {
		return errValue("string", name, value).WithHint("Give a host that is reached over TCP.")
	}
	return nil
}

// Text returns the value from the first list that has one that is not empty.
func Text(name, otherwise string, lists ...catalog.Options) string {
	for _, options := range lists {
		if value, _ := options.Get(name); value != "" {
			return value
		}
	}
	return otherwise
}

// Int is Text for a number.
func Int(name string, otherwise int, lists ...catalog.Options) int {
	if text := Text(name, "", lists...); text != "" {
		if n, err := strconv.Atoi(strings.TrimSpace(text)); err == nil {
			return n
		}
	}
	return otherwise
}

// Enabled reads a Boolean option. All that have an effect are on by default.
func Enabled(name string, lists ...catalog.Options) bool {
	on, _ := ParseBool(Text(name, "on", lists...))
	return on
}

package hba

import (
	"net"
	"net/netip"
	"regexp"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/tributarydb/tributary/sql/pgerr"
)

var (
	connectionTypes = map[string]Transport{
		"local": Unix, "host": PlainTCP | TLS, "hostssl": TLS, "hostnossl": PlainTCP, "hostgssenc": 0, "hostnogssenc": PlainTCP | TLS,
	}
	// With md5, PostgreSQL too uses SCRAM for a password that is stored that way, as all of ours are.
	methods      = map[string]Method{"reject": Reject, "trust": Trust, "peer": Peer, "scram-sha-256": SCRAM, "md5": SCRAM}
	otherMethods = []string{"password", "ident", "gss", "sspi", "ldap", "radius", "cert", "pam", "bsd"}
)

func invalid(format string, args ...any) error {
	return pgerr.New(pgerr.ConfigFileError, format, args...)
}

// Parse reads a file's text. One bad line refuses the whole: to skip it could let in whom it was to keep out.
func Parse(path, text string) (rules Rules, err error) {
	if !utf8.ValidString(text) || strings.Contains(text, "\x00") {
		return nil, invalid(`file "%s" is not UTF-8 text`, path)
	}
	number, record := 0, ""
	for line := range strings.Lines(strings.TrimPrefix(text, "\uFEFF") + "\n") {
		number++
		line, continued := strings.CutSuffix(strings.TrimRight(line, "\r\n"), `\`)
		if record += line; continued {
			continue
		}
		fields := splitFields(record)
		if record = ""; len(fields) == 0 {
			continue
		}
		rule, err := fields.rule()
		if err != nil {
			return nil, pgerr.New(pgerr.From(err).Code, `%v, in line %d of "%s"`, err, number, path)
		}
		rule.Line = number
		rules = append(rules, rule)
	}
	if len(rules) == 0 {
		return nil, invalid(`configuration file "%s" contains no entries`, path)
	}
	return rules, nil
}

// token is one name in a field. Quoting takes away a keyword's meaning.
type token struct {
	text   string
	quoted bool
}

func (t token) is(keyword string) bool { return !t.quoted && t.text == keyword }

// fields are what is left of a line. Each is a list of tokens that commas join.
type fields [][]token

// nextToken gives a token, and the comma that may follow it. It does not match at a comment.
var nextToken = regexp.MustCompile(`^[\s,]*((?:[^\s,#"]|"[^"]*(?:"|$))+)(,?)`)

func splitFields(line string) (f fields) {
	for listed := false; ; {
		match := nextToken.FindStringSubmatch(line)
		if match == nil {
			return f
		} else if !listed {
			f = append(f, nil)
		}
		f[len(f)-1] = append(f[len(f)-1], token{text: unquote(match[1]), quoted: match[1][0] == '"'})
		line, listed = line[len(match[0]):], match[2] != ""
	}
}

var quotedPart = regexp.MustCompile(`"((?:[^"]|"")*)"?`)

func unquote(text string) string {
	return quotedPart.ReplaceAllStringFunc(text, func(part string) string {
		return strings.ReplaceAll(quotedPart.FindStringSubmatch(part)[1], `""`, `"`)
	})
}

func (f *fields) list(what string) ([]token, error) {
	if len(*f) == 0 {
		return nil, invalid("end-of-line before %s", what)
	}
	first := (*f)[0]
	*f = (*f)[1:]
	return first, nil
}

func (f *fields) single(what string) (token, error) {
	list, err := f.list(what)
	if err != nil {
		return token{}, err
	} else if len(list) > 1 {
		return token{}, invalid("multiple values specified for %s", what)
	}
	return list[0], nil
}

func (f *fields) rule() (r Rule, err error) {
	kind, err := f.single("connection type")
	if err != nil {
		return r, err
	}
	var known bool
	if r.transports, known = connectionTypes[kind.text]; strings.HasPrefix(kind.text, "include") {
		return r, pgerr.Unsupported("including another file")
	} else if !known {
		return r, invalid(`invalid connection type "%s"`, kind.text)
	}
	if r.databases, err = f.conditions("database specification", databaseCondition); err != nil {
		return r, err
	}
	if r.users, err = f.conditions("role specification", userCondition); err != nil {
		return r, err
	}
	if r.address = always; r.transports != Unix {
		if r.address, err = f.address(); err != nil {
			return r, err
		}
	}
	r.Method, err = f.method()
	return r, err
}

func (f *fields) conditions(what string, read func(token) (condition, error)) ([]condition, error) {
	list, err := f.list(what)
	conditions := make([]condition, len(list))
	for i := 0; i < len(list) && err == nil; i++ {
		conditions[i], err = read(list[i])
	}
	return conditions, err
}

func databaseCondition(t token) (condition, error) {
	switch {
	case t.is("sameuser"):
		return func(c *Client) bool { return c.Database == c.User }, nil
	case t.is("samerole") || t.is("samegroup"):
		return func(c *Client) bool { return slices.Contains(c.Groups, c.Database) }, nil
	case t.is("replication"): // no such connection is accepted
		return func(*Client) bool { return false }, nil
	}
	return nameCondition(t, func(c *Client) string { return c.Database })
}

func userCondition(t token) (condition, error) {
	if group, ok := strings.CutPrefix(t.text, "+"); ok && !t.quoted {
		return func(c *Client) bool { return slices.Contains(c.Groups, group) }, nil
	}
	return nameCondition(t, func(c *Client) string { return c.User })
}

func nameCondition(t token, field func(*Client) string) (condition, error) {
	switch {
	case t.is("all"):
		return always, nil
	case !t.quoted && len(t.text) > 1 && t.text[0] == '@':
		return nil, pgerr.Unsupported("a file of names (%s)", t.text)
	case strings.HasPrefix(t.text, "/"):
		pattern, err := regexp.Compile(t.text[1:])
		if err != nil {
			return nil, invalid(`invalid regular expression "%s"`, t.text[1:])
		}
		return matching(pattern, field), nil
	}
	return named(t.text, field), nil
}

func (f *fields) address() (condition, error) {
	t, err := f.single("IP address specification")
	switch {
	case err != nil:
		return nil, err
	case t.is("all"):
		return always, nil
	case t.is("samehost"):
		return onInterface(func(own netip.Prefix, client netip.Addr) bool { return own.Addr() == client }), nil
	case t.is("samenet"):
		return onInterface(netip.Prefix.Contains), nil
	case strings.EqualFold(t.text, "localhost"):
		return func(c *Client) bool { return c.Address.IsLoopback() }, nil
	}
	network, err := f.network(t.text)
	return func(c *Client) bool { return network.Contains(c.Address) }, err
}

// network reads 10.0.0.0/8, or 10.0.0.0 and then the field 255.0.0.0.
func (f *fields) network(text string) (network netip.Prefix, err error) {
	if strings.Contains(text, "/") {
		if network, err = netip.ParsePrefix(text); err != nil {
			return network, invalid(`invalid CIDR address "%s"`, text)
		}
		return network, nil
	}
	address, err := netip.ParseAddr(text)
	if _, isMethod := methods[text]; isMethod {
		return network, invalid("an IP address must come before the authentication method")
	} else if err != nil {
		return network, pgerr.Unsupported(`a host name ("%s") in place of an IP address`, text)
	}
	t, err := f.single("netmask specification")
	if err != nil {
		return network, err
	}
	mask, _ := netip.ParseAddr(t.text)
	ones, bits := net.IPMask(mask.AsSlice()).Size()
	if bits != address.BitLen() {
		return network, invalid(`invalid IP mask "%s"`, t.text)
	}
	return netip.PrefixFrom(address, ones), nil
}

func (f *fields) method() (Method, error) {
	t, err := f.single("authentication method")
	method, known := methods[t.text]
	switch {
	case err != nil:
		return 0, err
	case slices.Contains(otherMethods, t.text):
		return 0, pgerr.Unsupported(`authentication method "%s"`, t.text)
	case !known:
		return 0, invalid(`invalid authentication method "%s"`, t.text)
	case len(*f) > 0:
		return 0, pgerr.Unsupported(`authentication option "%s"`, (*f)[0][0].text)
	}
	return method, nil
}

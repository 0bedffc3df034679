package hba

import (
	"net/netip"
	"strings"
	"testing"

	"github.com/tributarydb/tributary/sql/pgerr"
)

func TestTheFirstLineThatMatchesDecides(t *testing.T) {
	rules, err := Parse("f", "\uFEFF# TYPE DATABASE USER ADDRESS METHOD\r\n"+`
local	all		"all", +staff	peer # line 3
host	replication	all	all	trust
host	sameuser,"a ""b"""	all	10.1.0.0 255.255.0.0	md5
hostssl	samerole	all	samenet	scram-sha-256
hostnossl	"/^db\d{1,2}$"	/^app_	\
	::1/128	trust
hostgssenc	all	all	all	trust
host	all	"+staff"	localhost	trust
host	all	all	samehost	reject`)
	if err != nil {
		t.Fatal(err)
	}
	for _, c := range []struct {
		transport               Transport
		address, user, database string
		line                    int
	}{
		{Unix, "", "all", "d", 3}, {Unix, "", "ann", "d", 3}, {Unix, "", "bob", "d", 0},
		{PlainTCP, "10.1.2.3", "bob", "bob", 5}, {TLS, "10.1.2.3", "bob", `a "b"`, 5},
		{PlainTCP, "10.2.2.3", "bob", "bob", 0}, {PlainTCP, "10.1.2.3", "bob", "replication", 0},
		{TLS, "192.0.2.9", "ann", "staff", 6}, {PlainTCP, "192.0.2.9", "ann", "staff", 0}, {TLS, "192.0.2.9", "bob", "staff", 0},
		{PlainTCP, "::1", "app_x", "db12", 8}, {TLS, "::1", "app_x", "db12", 0}, {PlainTCP, "::1", "app_x", "db123", 0},
		{PlainTCP, "127.0.0.1", "+staff", "d", 10}, {PlainTCP, "127.0.0.1", "ann", "d", 0}, {PlainTCP, "192.0.2.1", "ann", "d", 11},
	} {
		client := Client{Transport: c.transport, User: c.user, Database: c.database, Groups: []string{c.user},
			Interfaces: func() []netip.Prefix { return []netip.Prefix{netip.MustParsePrefix("192.0.2.1/24")} }}
		if client.Address, _ = netip.ParseAddr(c.address); c.user == "ann" {
			client.Groups = append(client.Groups, "staff")
		}
		if rule, found := rules.Match(&client); rule.Line != c.line || found != (c.line != 0) {
			t.Errorf("%+v: got line %d", c, rule.Line)
		}
	}
}

func TestOneBadLineRefusesTheFile(t *testing.T) {
	const bad, unsupported = pgerr.ConfigFileError, pgerr.FeatureNotSupported
	for _, c := range []struct {
		line  string
		code  pgerr.Code
		words string
	}{
		{"hots all all all trust", bad, `"hots", in line 2 of "f"`},
		{"host all", bad, "before role"},
		{"host all all trust", bad, "IP address"},
		{"host all all 10.0.0.1 trust", bad, "IP mask"},
		{"host all all 10.0.0.1 255.0.255.0 trust", bad, "IP mask"},
		{"host all all 10.0.0.1/33 trust", bad, "CIDR"},
		{"local all all all trust", bad, `method "all"`},
		{"local all all trust,peer", bad, "multiple values"},
		{"local /( all trust", bad, "regular expression"},
		{"\xff\xfel\x00o\x00", bad, "UTF-8"},
		{"host all all all ldap", unsupported, `"ldap"`},
		{"hostssl all all all trust clientcert=verify-ca", unsupported, "clientcert"},
		{"host all all .example.com reject", unsupported, "host name"},
		{"local all @admins reject", unsupported, "@admins"},
		{"include other.conf", unsupported, "including"},
	} {
		if _, err := Parse("f", "local all all trust\n"+c.line); !pgerr.Is(err, c.code) || !strings.Contains(err.Error(), c.words) {
			t.Errorf("%q: got %v", c.line, err)
		}
	}
	if _, err := Parse("f", "# nothing\n"); !pgerr.Is(err, bad) {
		t.Errorf("a file with no entries: got %v", err)
	}
}

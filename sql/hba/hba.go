// Package hba reads pg_hba.conf, and finds the line that says how a client proves who it is. It is not offered as API.
package hba

import (
	"net/netip"
	"regexp"
	"slices"
)

// Method is how a client proves who it is.
type Method uint8

// The methods. Peer wants the client's account on this machine to have the role's name.
const (
	Reject Method = iota
	Trust
	Peer
	SCRAM
)

// Transport is a set of the ways to connect.
type Transport uint8

// The ways to connect.
const (
	Unix Transport = 1 << iota
	PlainTCP
	TLS
)

// Client is what is known of a connection before it has logged in.
type Client struct {
	Transport      Transport
	Address        netip.Addr // invalid on a Unix socket
	User, Database string
	// Groups names the user and the roles that it is a member of, if it exists.
	Groups []string
	// Interfaces returns the server's own addresses, with their subnets.
	Interfaces func() []netip.Prefix
}

// Rule is one line of the file.
type Rule struct {
	Method Method
	// Line counts from 1.
	Line int

	transports Transport
	// A client must meet one condition of each field.
	databases, users []condition
	address          condition
}

type condition func(*Client) bool

// Rules are the lines of a file, in order.
type Rules []Rule

// Match returns the first rule that applies to a client. If none does, it must be refused.
func (rules Rules) Match(c *Client) (Rule, bool) {
	met := func(test condition) bool { return test(c) }
	for _, r := range rules {
		if r.transports&c.Transport != 0 && r.address(c) && slices.ContainsFunc(r.databases, met) && slices.ContainsFunc(r.users, met) {
			return r, true
		}
	}
	return Rule{}, false
}

func always(*Client) bool { return true }

func named(name string, field func(*Client) string) condition {
	return func(c *Client) bool { return field(c) == name }
}

func matching(pattern *regexp.Regexp, field func(*Client) string) condition {
	return func(c *Client) bool { return pattern.MatchString(field(c)) }
}

func onInterface(test func(own netip.Prefix, client netip.Addr) bool) condition {
	return func(c *Client) bool {
		return slices.ContainsFunc(c.Interfaces(), func(own netip.Prefix) bool { return test(own, c.Address) })
	}
}

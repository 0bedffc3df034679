package postgres

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"
	"sync/atomic"
	"time"

	"github.com/tributarydb/tributary/fdw/postgres/connect"
	"github.com/tributarydb/tributary/sql/quote"
	"github.com/tributarydb/tributary/txn"
)

// override is a setting that every connection has, whatever the server, the database or the role would give it.
type override struct {
	name, value string
	// yields is set if the foreign server's own "options" may still set it.
	yields bool
}

var overrides = []override{
	// How SQL is read.
	{name: "search_path", value: "pg_catalog"},
	{name: "standard_conforming_strings", value: "on"},
	{name: "backslash_quote", value: "safe_encoding"},
	{name: "transform_null_equals", value: "off"},
	{name: "operator_precedence_warning", value: "off"},
	// How values are read and printed.
	{name: "TimeZone", value: "UTC"},
	{name: "timezone_abbreviations", value: "Default"},
	{name: "DateStyle", value: "ISO, MDY"},
	{name: "IntervalStyle", value: "postgres"},
	{name: "extra_float_digits", value: "3"},
	{name: "lc_monetary", value: "C"},
	{name: "lc_numeric", value: "C"},
	{name: "lc_time", value: "C"},
	{name: "bytea_output", value: "hex"},
	{name: "array_nulls", value: "on"},
	{name: "xmlbinary", value: "base64"},
	{name: "xmloption", value: "content"},
	{name: "quote_all_identifiers", value: "off"},
	// Which rows a query finds.
	{name: "gin_fuzzy_search_limit", value: "0"},
	{name: "default_transaction_isolation", value: "read committed"},
	{name: "default_transaction_deferrable", value: "off"},
	// What we are told of. A warning may say that a commit has not reached a standby.
	{name: "client_min_messages", value: "warning"},
	{name: "exit_on_error", value: "off"},
	// A query lasts, and a transaction idles, for as long as our own client takes. Our timeouts limit that.
	{name: "statement_timeout", value: "0", yields: true},
	{name: "idle_in_transaction_session_timeout", value: "0", yields: true},
	{name: "transaction_timeout", value: "0", yields: true},
	{name: "tcp_user_timeout", value: "0", yields: true},
}

// backend is what a connection has learnt of its server.
type backend struct {
	// started tells this run of PostgreSQL from others. It is empty for a Tributary.
	started string
	// system is the identifier that it shares with its standbys, or empty if it does not tell.
	system string
	has    traits
	// preamble is empty unless it is behind a pooler.
	preamble string
	// pid is that of its process, or 0 while it has none. The deadlock check reads it.
	pid atomic.Int64
}

const startedExpression = "pg_catalog.encode(pg_catalog.timestamptz_send(pg_catalog.pg_postmaster_start_time()), 'hex')"

// dial returns a new connection, which is not yet among the pool's.
func (p *pool) dial(ctx context.Context, to connect.Target, loggedIn func()) (*conn, error) {
	pg, err := to.Connect(ctx)
	if err != nil {
		return nil, err
	}
	loggedIn()
	if to.Timeout > 0 {
		var cancel context.CancelFunc
		ctx, cancel = context.WithTimeoutCause(ctx, to.Timeout, to.ErrConnect().WithDetail("It did not answer within %v.", to.Timeout.Round(time.Second)))
		defer cancel()
	}
	c := newConn(p, pg)
	if err = c.setUp(ctx); err == nil && to.HoldsShards {
		err = c.claim(ctx)
	}
	if err != nil {
		c.close()
		return nil, err
	}
	return c, nil
}

// setUp applies those of the overrides that the server has, and learns who it is, in one round trip.
func (c *conn) setUp(ctx context.Context) error {
	wanted := make([]string, len(overrides))
	for i, o := range overrides {
		wanted[i] = fmt.Sprintf("(%s, %s, %t)", quote.QuoteLiteral(o.name), quote.QuoteLiteral(o.value), o.yields)
	}
	c.control([]string{beginCommands[txn.ReadCommitted], "SET LOCAL search_path = pg_catalog"})
	// A pooler's process is left as it was.
	pooled := fmt.Sprintf("pg_backend_pid() <> %d", c.pg.PID())
	c.command(`SELECT concat(name, ' ', set_config(name, wanted, ` + pooled + `)) FROM pg_settings
		JOIN (VALUES ` + strings.Join(wanted, ", ") + `) o (name, wanted, yields) USING (name) WHERE NOT (yields AND source = 'client')`)
	c.command("SELECT concat('pooled ', " + pooled + ")")
	c.command("SELECT 'unicode t' FROM pg_collation WHERE collname = 'C.utf8' AND collnamespace = 11")
	c.command("COMMIT")
	c.command("SELECT 'ready'")
	// These two may fail.
	c.command("SELECT pg_catalog.concat('started ', " + startedExpression + ")")
	lines, err := c.column(ctx, "SELECT pg_catalog.concat('system ', system_identifier) FROM pg_catalog.pg_control_system()")
	facts := map[string]string{}
	for _, line := range lines {
		name, value, _ := strings.Cut(line, " ")
		facts[name] = value
	}
	if _, ready := facts["ready"]; !ready || c.lost != nil {
		return cmp.Or[error](err, errMalformed)
	}
	c.started, c.system = facts["started"], facts["system"]
	c.readTraits(facts["unicode"] == "t")
	if facts["pooled"] == "t" {
		c.preamble = c.spellPreamble(slices.DeleteFunc(slices.Clone(overrides), func(o override) bool { return facts[o.name] == "" }))
	} else {
		c.pid.Store(int64(c.pg.PID()))
	}
	return nil
}

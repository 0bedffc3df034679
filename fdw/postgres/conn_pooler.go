package postgres

import (
	"errors"
	"fmt"
	"strconv"
	"strings"

	"github.com/jackc/pgx/v5/pgproto3"

	"github.com/tributarydb/tributary/sql/quote"
	"github.com/tributarydb/tributary/txn"
)

// A pooler such as PgBouncer may give each transaction of a connection another process, which it shares with other clients.
// It is known by the process id that it makes up. Nothing tells its modes apart, so behind one we count on no state
// that outlasts a transaction, and leave none that could change another client's answers:
//   - Every query runs in a transaction, which sets the overrides for itself and asks who its process is.
//   - Statements are prepared again in each transaction, after closing whatever has their names.
//   - No snapshot is exported, since its holder could have the last process and wait for an importer.

var beginCommands = [...]string{
	txn.ReadCommitted:  "BEGIN ISOLATION LEVEL READ COMMITTED",
	txn.RepeatableRead: "BEGIN ISOLATION LEVEL REPEATABLE READ",
	txn.Serializable:   "BEGIN ISOLATION LEVEL SERIALIZABLE",
}

func (c *conn) pooled() bool { return c.preamble != "" }

// begin returns the transaction commands that start a transaction.
func (c *conn) begin(level txn.Isolation) []string {
	c.intact = nil
	if !c.pooled() {
		return c.labelled([]string{beginCommands[level]})
	}
	c.forgetNames()
	return c.labelled([]string{beginCommands[level], c.preamble})
}

// spellPreamble returns the query that starts each transaction behind a pooler. Its answer is for noteProcess.
func (c *conn) spellPreamble(settings []override) string {
	args := []string{"pg_catalog.pg_backend_pid()", choose(c.started == "", "''", startedExpression)}
	for _, o := range settings {
		args = append(args, fmt.Sprintf("pg_catalog.set_config(%s, %s, true)", quote.QuoteLiteral(o.name), quote.QuoteLiteral(o.value)))
	}
	return "SELECT pg_catalog.concat_ws(' ', " + strings.Join(args, ", ") + ")"
}

// noteProcess takes the preamble's row. A connection to a pooler can outlive its server, and must then end
// as a direct one would have: what it knows of that server's prepared transactions no longer holds.
func (c *conn) noteProcess(body []byte) error {
	var row pgproto3.DataRow
	if row.Decode(body) != nil || len(row.Values) != 1 {
		return c.lose(errMalformed)
	}
	pid, rest, _ := strings.Cut(string(row.Values[0]), " ")
	if started, _, _ := strings.Cut(rest, " "); started != c.started {
		c.reused = true // nothing that it has been sent can have committed
		return c.lose(errors.New("the server behind its pooler has been replaced"))
	}
	number, _ := strconv.ParseInt(pid, 10, 64)
	c.pid.Store(number)
	return nil
}

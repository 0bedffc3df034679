package postgres

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/jackc/pgx/v5/pgproto3"

	"github.com/tributarydb/tributary/fdw/postgres/sqlgen"
	"github.com/tributarydb/tributary/sql/pgerr"
	"github.com/tributarydb/tributary/sql/quote"
	"github.com/tributarydb/tributary/txn"
)

// TRUNCATE and ALTER TABLE give a table a new file, whose rows no older snapshot sees. VACUUM FULL and CLUSTER
// move rows between the ranges of pages that slices read. A lone query is safe, as it locks before it takes its snapshot.
// One with an earlier snapshot checks, once it has its locks, that the files are still those that the snapshot lists.
//
// The snapshot's holder cannot keep the locks instead: a rewrite would queue behind it, and its importers behind the rewrite.

// rewrittenQuery gives a row for each table, partition of one, or table under a view, that has a new file.
const rewrittenQuery = `WITH RECURSIVE r (oid) AS (SELECT unnest(ARRAY[%s])::oid UNION SELECT part FROM r, LATERAL (
		SELECT inhrelid FROM pg_inherits WHERE inhparent = r.oid UNION ALL
		SELECT refobjid FROM pg_rewrite w JOIN pg_depend ON classid = 'pg_rewrite'::regclass AND objid = w.oid
		WHERE ev_class = r.oid AND ev_type = '1' AND refclassid = 'pg_class'::regclass AND pg_relation_filenode(r.oid) IS NULL) s (part))
	SELECT FROM r WHERE (SELECT bool_or(relkind NOT IN ('r', 'm') OR relfilenode IN (0, pg_relation_filenode(r.oid)))
		FROM pg_class c WHERE c.oid = r.oid) IS NOT TRUE`

const rewrittenPortal = "rewritten"

// regclasses spells a list of tables, with NULL for one that does not exist.
func regclasses(tables []sqlgen.Table) string {
	items := make([]string, len(tables))
	for i, t := range tables {
		items[i] = "pg_catalog.to_regclass(" + quote.QuoteLiteral(t.Qualified) + ")"
	}
	return strings.Join(items, ", ")
}

// awaitRewrites adds to the request a wait for the rewrites that are under way, so that a snapshot comes after them.
func (c *conn) awaitRewrites(tables []sqlgen.Table, by client) {
	if c.started == "" || len(tables) == 0 {
		return
	}
	c.control(append(c.begin(txn.ReadCommitted), by.limitLocks()...))
	c.command("SELECT FROM unnest(ARRAY[" + regclasses(tables) + "]) t WHERE pg_relation_size(t) < 0")
	c.command("COMMIT")
}

// mayBeRewritten reports whether a query's tables are yet to be checked in this transaction.
func (c *conn) mayBeRewritten(q *query) bool {
	return c.started != "" && slices.ContainsFunc(q.tables, func(t sqlgen.Table) bool { return !slices.Contains(c.intact, t.Qualified) })
}

// askRewritten adds the check to the request, between the query's Bind and its Execute.
func (c *conn) askRewritten(q *query) {
	check := c.prepare(statementKey{sql: fmt.Sprintf(rewrittenQuery, regclasses(q.tables))}, noParameters)
	c.out.SendBind(&pgproto3.Bind{DestinationPortal: rewrittenPortal, PreparedStatement: check.name})
	c.out.SendExecute(&pgproto3.Execute{Portal: rewrittenPortal})
	c.out.SendClose(&pgproto3.Close{ObjectType: 'P', Name: rewrittenPortal})
}

// refuseRewritten reads the check's answer.
func (c *conn) refuseRewritten(ctx context.Context, q *query) error {
	for c.busy && c.tag == "" {
		message, err := c.receive(ctx)
		if err != nil {
			return err
		} else if message[0] == dataRow {
			return pgerr.New(pgerr.SerializationFailure, `could not serialize access due to a concurrent rewrite of a table on server "%s"`, c.pool.Name).
				WithDetail(`The rows of foreign table "%s", or of one joined to it, were replaced after the snapshot was taken.`, q.tables[0].LocalName).
				WithHint("The transaction might succeed if retried.")
		}
	}
	if !c.busy {
		return c.outcome()
	}
	c.tag = ""
	for _, t := range q.tables {
		c.intact = append(c.intact, t.Qualified)
	}
	return nil
}

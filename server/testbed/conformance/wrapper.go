package conformance

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/tributarydb/tributary/server/testbed"
	"github.com/tributarydb/tributary/sql/quote"
)

// CheckWrapper returns the first way in which a wrapper's table differs from a local copy of it, or breaks the contract of
// testbed.Operator, or nil. setup is the SQL that makes the foreign table, which should be small and have some rows.
// It is read under comparisons of each column, under the extra conditions, and beside itself in an asynchronous Append.
func CheckWrapper(ctx context.Context, extensions testbed.Extensions, setup, table string, extraConditions ...string) (err error) {
	w := &watcher{}
	l, err := openLab(ctx, w.watchAll(extensions))
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, l.close()) }()
	const without, with = "SET search_path = copied", "SET search_path = wrapped"
	if _, err := l.rows(ctx, fmt.Sprintf(`%s; CREATE SCHEMA copied; CREATE SCHEMA wrapped;
		CREATE TABLE copied.w AS TABLE %[2]s; CREATE VIEW wrapped.w AS TABLE %[2]s`, setup, table)); err != nil {
		return err
	}
	sample := l.conn.ExecParams(ctx, "SELECT * FROM copied.w OFFSET (SELECT count(*) / 2 FROM copied.w) LIMIT 1", nil, nil, nil, nil).Read()
	if len(sample.Rows) == 0 {
		return cmp.Or(sample.Err, errors.New("the table has no rows"))
	}
	queries := []string{"SELECT * FROM w", "SELECT count(*) FROM w", "WITH c AS MATERIALIZED (TABLE w) TABLE c UNION ALL TABLE w UNION ALL TABLE w UNION ALL TABLE c"}
	for _, condition := range extraConditions {
		queries = append(queries, "SELECT * FROM w WHERE "+condition)
	}
	if err := l.try(ctx, door{name: table, with: with}, without, queries); err != nil {
		return err
	}
	for c, field := range sample.FieldDescriptions {
		column := quote.QuoteIdent(field.Name)
		for _, op := range []string{"=", "<>", "<", "<=", ">", ">="} {
			value := quote.QuoteLiteral(string(sample.Rows[0][c]))
			for _, query := range []string{
				fmt.Sprintf("SELECT * FROM w WHERE %s %s %s", column, op, value),
				fmt.Sprintf("SELECT * FROM w WHERE %s %s %s", value, op, column),
				fmt.Sprintf(`SELECT (SELECT count(*) FROM w WHERE w.%[1]s %[2]s o.%[1]s AND random() < 2)
					FROM ((SELECT %[1]s FROM copied.w ORDER BY 1 LIMIT 2) UNION ALL SELECT NULL) o`, column, op),
			} {
				want, err := l.sorted(ctx, without+"; "+query)
				if err != nil { // the type has no such operator, or the value is NULL
					continue
				}
				if got, err := l.sorted(ctx, with+"; "+query); err != nil || !slices.Equal(got, want) {
					return fmt.Errorf("%s: %w", query, cmp.Or(err, fmt.Errorf("the answer differs (%d rows, for %d)", len(got), len(want))))
				}
			}
		}
	}
	return w.verdict()
}

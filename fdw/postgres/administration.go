package postgres

import (
	"cmp"
	"context"
	"errors"
	"io"
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/jackc/pgx/v5/pgproto3"

	"github.com/tributarydb/tributary/fdw"
	"github.com/tributarydb/tributary/fdw/postgres/option"
	"github.com/tributarydb/tributary/fdw/postgres/shippable"
	"github.com/tributarydb/tributary/fdw/postgres/sqlgen"
	"github.com/tributarydb/tributary/sql/catalog"
	"github.com/tributarydb/tributary/sql/pgerr"
	"github.com/tributarydb/tributary/sql/plan"
	"github.com/tributarydb/tributary/sql/types"
)

// ask runs a query about a table, whose parameters and columns are all text. It gives "" for NULL.
func ask(ctx context.Context, from lender, about sqlgen.Table, sql string, columns int, args ...string) (rows [][]string, err error) {
	q := &query{sql: sql, tables: []sqlgen.Table{about}, outputs: slices.Repeat([]output{newOutput(types.Text, -1)}, columns)}
	var values [][]byte
	for _, arg := range args {
		q.parameterTypes = append(q.parameterTypes, uint32(types.Text.OID))
		values = append(values, append([]byte{}, arg...))
	}
	r := newResult(ctx, from, q, values, math.MaxInt64)
	defer r.close()
	for {
		messages, _, err := r.next(nil)
		if errors.Is(err, io.EOF) {
			return rows, nil
		} else if err != nil {
			return nil, err
		}
		for ; len(messages) > 0; messages = messages[messageSize(messages):] {
			var m pgproto3.DataRow
			if m.Decode(messages[headerSize:messageSize(messages)]) != nil || len(m.Values) != columns {
				return nil, errMalformed
			}
			row := make([]string, columns)
			for i, value := range m.Values {
				row[i] = string(value)
			}
			rows = append(rows, row)
		}
	}
}

// lenderFor returns the transaction's own connection if it has work there, whose locks another would wait for.
func (w *wrapper) lenderFor(statement *fdw.Statement, server *catalog.Server) (lender, error) {
	p, err := w.findPool(statement, server)
	if err != nil {
		return nil, err
	}
	if s := findSession(statement.Txn, p.Login); s != nil && s.Locked() {
		return s, nil
	}
	return onBehalf{p, clientOf(statement.Txn)}, nil
}

// Truncate implements fdw.Administration.
func (w *wrapper) Truncate(ctx context.Context, statement *fdw.Statement, tables []*plan.Relation, restart, cascade bool) error {
	server := serverOf(statement, tables[0])
	var names []string
	for _, table := range tables {
		if !option.Enabled("truncatable", table.Options, server.Options) {
			return pgerr.New(pgerr.ObjectNotInPrerequisiteState, `foreign table "%s" does not allow truncates`, table.Name)
		}
		names = append(names, sqlgen.TableOf(table).Qualified)
	}
	p, err := w.findPool(statement, server)
	if err != nil {
		return err
	}
	s := w.joinSession(statement, p)
	for _, name := range names[1:] {
		s.noteWrite(statement.Command, name)
	}
	return s.write(ctx, statement.Command, names[0], func(c *conn) error {
		c.command("TRUNCATE " + strings.Join(names, ", ") + choose(restart, " RESTART IDENTITY", "") + choose(cascade, " CASCADE", ""))
		return c.roundTrip(ctx)
	})
}

// MissingIndex implements fdw.Administration. It has the server look for the index as ON CONFLICT does.
func (w *wrapper) MissingIndex(ctx context.Context, statement *fdw.Statement, relation *plan.Relation, key *plan.UniqueKey) (string, error) {
	from, err := w.lenderFor(statement, serverOf(statement, relation))
	if err != nil {
		return "", err
	}
	table, target := sqlgen.TableOf(relation), sqlgen.Key(relation, key)
	_, err = ask(ctx, from, table, "EXPLAIN INSERT INTO "+table.Qualified+" DEFAULT VALUES ON CONFLICT "+target+" DO NOTHING", 1)
	if pgerr.Is(err, pgerr.InvalidColumnReference) {
		return "CREATE UNIQUE INDEX ON " + table.Qualified + " " + target, nil
	}
	return "", err
}

const columnsQuery = `SELECT attname::text, (attgenerated::text <> '' OR relkind NOT IN ('r', 'p'))::text
	FROM pg_attribute JOIN pg_class c ON c.oid = attrelid WHERE attrelid = to_regclass($1) AND attnum > 0 AND NOT attisdropped`

// Columns implements fdw.Administration.
func (w *wrapper) Columns(ctx context.Context, statement *fdw.Statement, relation *plan.Relation) (columns []fdw.Column, err error) {
	from, err := w.lenderFor(statement, serverOf(statement, relation))
	if err != nil {
		return nil, err
	}
	table := sqlgen.TableOf(relation)
	rows, err := ask(ctx, from, table, columnsQuery, 2, table.Qualified)
	for _, row := range rows {
		columns = append(columns, fdw.Column{Name: row[0], Computed: row[1] == "true"})
	}
	return columns, err
}

// Where a table has statistics both with its children and without, those with them come last.
const columnStatisticsQuery = `SELECT attname::text, n_distinct::text, null_frac::text, histogram_bounds::text
	FROM pg_stats WHERE schemaname = $1 AND tablename = $2 ORDER BY inherited`

var estimatedRows = regexp.MustCompile(`rows=(\d+)`)

// Analyze implements fdw.Administration. The row count is the planner's, which views and unanalyzed tables have too.
func (w *wrapper) Analyze(ctx context.Context, statement *fdw.Statement, relation *plan.Relation) (*fdw.Statistics, error) {
	from, err := w.lenderFor(statement, serverOf(statement, relation))
	if err != nil {
		return nil, err
	}
	table := sqlgen.TableOf(relation)
	result := &fdw.Statistics{Columns: map[string]fdw.ColumnStatistics{}}
	lines, err := ask(ctx, from, table, "EXPLAIN SELECT FROM "+table.Qualified, 1)
	if err != nil || len(lines) == 0 {
		return nil, cmp.Or[error](err, errMalformed)
	}
	if match := estimatedRows.FindAllStringSubmatch(lines[0][0], -1); match != nil {
		result.Rows, _ = strconv.ParseFloat(match[len(match)-1][1], 64)
	}
	rows, err := ask(ctx, from, table, columnStatisticsQuery, 4,
		option.Text(fdw.SchemaNameOption, relation.SchemaName, relation.Options), option.Text(fdw.TableNameOption, relation.Name, relation.Options))
	if pgerr.Is(err, pgerr.UndefinedTable) { // it keeps none
		return result, nil
	}
	for _, row := range rows {
		for i := range relation.Columns {
			if c := &relation.Columns[i]; fdw.RemoteName(c) == row[0] {
				result.Columns[c.Name] = columnStatistics(c.Type, result.Rows, row[1], row[2], row[3])
			}
		}
	}
	return result, err
}

func columnStatistics(t types.Type, rows float64, distinct, nullShare, bounds string) fdw.ColumnStatistics {
	s := fdw.ColumnStatistics{Type: t}
	s.NullFraction, _ = strconv.ParseFloat(nullShare, 64)
	if s.Distinct, _ = strconv.ParseFloat(distinct, 64); s.Distinct < 0 { // a share of the rows
		s.Distinct *= -rows
	}
	// Strings are in the server's order.
	texts, _ := types.ArrayOf(types.Text)
	if array, err := texts.ParseText([]byte(bounds), remoteFormat); err == nil && !sqlgen.Collatable(t) && !shippable.OrdersByLocale(t) {
		for _, element := range types.ReadArray(array).Elements {
			if v, err := t.ParseText(element.Bytes, remoteFormat); err == nil {
				s.Quantiles = append(s.Quantiles, v)
			}
		}
	}
	return s
}

// Pools implements fdw.Administration.
func (w *wrapper) Pools(server types.OID) (pools []fdw.Pool) {
	w.mu.Lock()
	defer w.mu.Unlock()
	for _, p := range w.pools {
		if p.Server != server {
			continue
		}
		p.mu.Lock()
		pinned := len(p.pins)
		pools = append(pools, fdw.Pool{
			User:   p.User,
			Size:   p.PoolSize,
			Idle:   len(p.idle),
			Busy:   max(0, len(p.slots)-pinned),
			Pinned: pinned,
		})
		p.mu.Unlock()
	}
	slices.SortFunc(pools, func(a, b fdw.Pool) int { return cmp.Compare(a.User, b.User) })
	return pools
}

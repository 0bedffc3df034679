package write

import (
	"fmt"
	"slices"
	"strings"

	"github.com/tributarydb/tributary/sql/catalog"
	"github.com/tributarydb/tributary/sql/pgerr"
	"github.com/tributarydb/tributary/sql/quote"
	"github.com/tributarydb/tributary/sql/types"
	"github.com/tributarydb/tributary/sql/vector"
)

// keyEnd is one end of a foreign key.
type keyEnd struct {
	table   *catalog.Table
	sqlName string
	names   []string
	types   []types.Type
	// where matches a key that is given as the first parameters, and lock finds a row that has it.
	where, lock string
}

// keyQueries holds the statements that enforce a foreign key. They go through the ordinary planner and its cache.
type keyQueries struct{ child, parent keyEnd }

func newKeyEnd(c *catalog.Catalog, oid types.OID, columns []catalog.ColumnID) keyEnd {
	end := keyEnd{table: catalog.Get[*catalog.Table](c, oid)}
	for _, id := range columns {
		column := end.table.Columns[end.table.PositionOf(id)]
		end.names, end.types = append(end.names, column.Name), append(end.types, column.Type.Plain())
	}
	end.sqlName = c.OwnRows(end.table)
	return end
}

func newKeyQueries(c *catalog.Catalog, key *catalog.Constraint) *keyQueries {
	q := &keyQueries{newKeyEnd(c, key.Scope, key.Columns), newKeyEnd(c, key.Target, key.TargetColumns)}
	for _, end := range []*keyEnd{&q.child, &q.parent} {
		conditions := make([]string, len(end.names))
		for i, name := range end.names {
			if conditions[i] = fmt.Sprintf("%s = $%d", quote.QuoteIdent(name), i+1); q.pads(i) {
				conditions[i] = fmt.Sprintf("%s::pg_catalog.bpchar = $%d::pg_catalog.bpchar", quote.QuoteIdent(name), i+1)
			}
		}
		end.where = " WHERE " + strings.Join(conditions, " AND ")
		end.lock = end.selectKey() + end.where + " LIMIT 1 FOR KEY SHARE"
	}
	return q
}

// pads reports whether a column of text refers to one of char(n). The key's equality ignores trailing spaces, where "=" would not.
func (q *keyQueries) pads(column int) bool {
	return q.parent.types[column].Base().Is(types.Bpchar) && q.child.types[column].Base().Is(types.Text)
}

func (end *keyEnd) selectKey() string {
	quoted := make([]string, len(end.names))
	for i, name := range end.names {
		quoted[i] = quote.QuoteIdent(name)
	}
	return "SELECT " + strings.Join(quoted, ", ") + " FROM " + end.sqlName
}

func (f *Enforcer) queriesOf(key *catalog.Constraint) *keyQueries {
	if f.queries[key.OID] == nil {
		f.queries[key.OID] = newKeyQueries(f.Run.Remote.Catalog, key)
	}
	return f.queries[key.OID]
}

func (end *keyEnd) spell(t *table, key []vector.Value) string {
	row := vector.NewBatch(types.Kinds(end.types))
	row.AppendRow(key...)
	return "(" + strings.Join(end.names, ", ") + ")=(" + t.spell(end.types, row.Cols, 0) + ")"
}

// reference is the key that a row of a table refers to.
type reference struct {
	table      *table
	constraint *catalog.Constraint
	key        []vector.Value
}

func isNull(v vector.Value) bool { return v.Null }

func (f *Enforcer) checkReference(r reference) error {
	switch q := f.queriesOf(r.constraint); {
	case slices.ContainsFunc(r.key, isNull) && (!r.constraint.MatchFull || !slices.ContainsFunc(r.key, func(v vector.Value) bool { return !v.Null })):
		return nil
	case q.spansServers():
		return f.checkLater(r)
	}
	return f.checkNow(r)
}

func (f *Enforcer) checkNow(r reference) error {
	q, t := f.queriesOf(r.constraint), r.table
	detail := "MATCH FULL does not allow mixing of null and nonnull key values."
	if !slices.ContainsFunc(r.key, isNull) {
		lock := KeyStatement{SQL: q.parent.lock, ParamTypes: q.child.types, Params: r.key, Visit: f.noteReferences(r.constraint)}
		if found, err := f.Query(lock); found || err != nil {
			return err
		}
		detail = fmt.Sprintf(`Key %s is not present in table "%s".`, q.child.spell(t, r.key), q.parent.table.Name)
	}
	if t.isRemote() { // the row may have been changed again since
		if found, err := f.Query(KeyStatement{SQL: q.child.exists(r.key), ParamTypes: q.child.types, Params: r.key}); !found || err != nil {
			return err
		}
	}
	return pgerr.New(pgerr.ForeignKeyViolation, `insert or update on table "%s" violates foreign key constraint "%s"`, t.Name, r.constraint.Name).
		WithObject(t.SchemaName, t.Name, "", r.constraint.Name).WithDetail("%s", detail)
}

// exists spells the query for a row with a key, some of whose values may be NULL.
func (end *keyEnd) exists(key []vector.Value) string {
	tests := make([]string, len(key))
	for i, name := range end.names {
		if tests[i] = fmt.Sprintf("%s = $%d", quote.QuoteIdent(name), i+1); key[i].Null {
			tests[i] = quote.QuoteIdent(name) + " IS NULL"
		}
	}
	return "SELECT FROM " + end.sqlName + " WHERE " + strings.Join(tests, " AND ") + " LIMIT 1"
}

// keyChanged applies a foreign key's action. It looks at the latest rows, so that none is left behind unseen.
func (f *Enforcer) keyChanged(t *table, e *Event) error {
	q, action := f.queriesOf(e.Constraint), e.action()
	if log := f.Run.Host.ShardWrites(); q.child.table.IsDistributed() && log.mayMiss(t.txn(), log.keySlot(e.Constraint.OID, e.before)) {
		return errConcurrent("update")
	}
	run := func(sql string, params []vector.Value) (bool, error) {
		return f.Query(KeyStatement{SQL: sql, ParamTypes: slices.Repeat(q.parent.types, len(params)/len(e.before)), Params: params, Cascade: &f.cascade})
	}
	if sql, params := q.actionSQL(e); sql != "" {
		if _, err := run(sql, params); err != nil || action != catalog.SetDefault {
			return err
		}
	}
	if action != catalog.Restrict { // another row may have taken over the key
		if found, err := run(q.parent.lock, e.before); found || err != nil {
			return err
		}
	}
	if found, err := run(q.child.lock, e.before); !found || err != nil {
		return err
	}
	child, name := q.child.table, q.nameAt(f.Run.Remote.Catalog, e)
	return pgerr.New(pgerr.ForeignKeyViolation, `update or delete on table "%s" violates foreign key constraint "%s" on table "%s"`, t.Name, name, child.Name).
		WithDetail(`Key %s is still referenced from table "%s".`, q.parent.spell(t, e.before), child.Name).
		WithObject(f.Run.Remote.Catalog.SchemaName(child), child.Name, "", name)
}

// nameAt is what errors call a foreign key at the table whose key changed. PostgreSQL keeps
// a copy of the constraint for each referenced partition, and numbers their default names.
func (q *keyQueries) nameAt(c *catalog.Catalog, e *Event) string {
	number := slices.IndexFunc(c.Family(q.parent.table), func(t *catalog.Table) bool { return t.OID == e.Table.OID })
	if number <= 0 {
		return e.Constraint.Name
	}
	name := q.child.table.Name + "_" + strings.Join(q.child.names, "_") + "_fkey"
	if name != e.Constraint.Name {
		number--
	}
	if number == 0 {
		return name
	}
	return fmt.Sprint(name, number)
}

// actionSQL returns the statement that changes the referring rows, or "" if the action is only to check.
func (q *keyQueries) actionSQL(e *Event) (sql string, params []vector.Value) {
	action, child := e.action(), &q.child
	switch {
	case action == catalog.NoAction || action == catalog.Restrict:
		return "", nil
	case action == catalog.Cascade && e.after == nil:
		return "DELETE FROM " + child.sqlName + child.where, e.before
	}
	var sets []string
	params = e.before
	for i, id := range e.Constraint.Columns {
		value := "NULL"
		switch only := e.Constraint.DeleteSets; {
		case e.after == nil && len(only) > 0 && !slices.Contains(only, id):
			continue
		case action == catalog.SetDefault:
			value = "DEFAULT"
		case action == catalog.Cascade:
			params = append(slices.Clip(params), e.after[i])
			value = fmt.Sprint("$", len(params))
		}
		sets = append(sets, quote.QuoteIdent(child.names[i])+" = "+value)
	}
	return "UPDATE " + child.sqlName + " SET " + strings.Join(sets, ", ") + child.where, params
}

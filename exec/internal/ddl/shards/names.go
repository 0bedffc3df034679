package shards

import (
	"cmp"
	"maps"
	"slices"

	"github.com/tributarydb/tributary/exec/internal/ddl/command"
	"github.com/tributarydb/tributary/exec/internal/ddl/validate"
	"github.com/tributarydb/tributary/fdw"
	"github.com/tributarydb/tributary/sql/catalog"
	"github.com/tributarydb/tributary/sql/pgerr"
	"github.com/tributarydb/tributary/sql/types"
	"github.com/tributarydb/tributary/txn"
)

// By default a foreign table's names here are those on its server, so a rename would point it at other rows or values,
// while the parent's local rows stay as they are. So a shard's old names are kept in its options, unless they are gone from the server.

// remoteColumns lists those that a foreign table has on its server. It is empty if the table does not exist there.
func remoteColumns(c *command.Command, table *catalog.Table) ([]fdw.Column, error) {
	relation, err := c.Binder().Relations.Relation(table.OID)
	if err != nil {
		return nil, err
	}
	name := c.Server(table.Server).Wrapper
	return cmp.Or[fdw.Wrapper](c.Wrapper(name), fdw.Inert(name)).Columns(c.Context(), c.Remote(), relation)
}

func hasColumn(columns []fdw.Column, name string) bool {
	return slices.ContainsFunc(columns, func(column fdw.Column) bool { return column.Name == name })
}

// readerOfRemote returns the column of a foreign table, other than except, that reads a remote column, or nil.
func readerOfRemote(table *catalog.Table, remote, except string) *catalog.Column {
	for i := range table.Columns {
		if column := &table.Columns[i]; column.Name != except && fdw.RemoteName(column) == remote {
			return column
		}
	}
	return nil
}

// withRemoteName sets an option that gives a remote name. It is left out if the local name says the same.
func withRemoteName(options catalog.Options, option, remote, local string) catalog.Options {
	options = slices.DeleteFunc(slices.Clone(options), func(o catalog.Option) bool { return o.Name == option })
	if remote != local {
		options = append(options, catalog.Option{Name: option, Value: remote})
	}
	return options
}

func noteKeptName(c *command.Command, table *catalog.Table, option, remote string) {
	c.Notice(pgerr.Notice(`foreign table "%s" gets option %s '%s', to keep reading the same data`, table.Name, option, remote).
		WithHint(`If you change that name on server "%s" too, drop the option.`, c.Server(table.Server).Name))
}

// OptionsAfterRename returns the options with which a column, once it is renamed, still has the same values.
func OptionsAfterRename(c *command.Command, table *catalog.Table, from, to string) (catalog.Options, error) {
	column := table.ColumnNamed(from)
	if !validate.IsShard(table) {
		return column.Options, nil
	}
	columns, err := remoteColumns(c, table)
	if err != nil && !validate.Unreadable(err) {
		return nil, err
	}
	remote := fdw.RemoteName(column)
	_, given := column.Options.Get(fdw.ColumnNameOption)
	hasNew := hasColumn(columns, to) && readerOfRemote(table, to, from) == nil
	switch {
	case err == nil && !hasColumn(columns, remote) && (hasNew || !given): // it has been renamed there, or is yet to be made
		remote = to
	case given:
	case hasNew && !slices.Contains(table.AbandonedColumns, to):
		return nil, command.ErrWrongType(`cannot tell which remote column "%s" of foreign table "%s" is to read`, to, table.Name).
			WithDetail(`The table on server "%s" has both "%s" and "%s".`, c.Server(table.Server).Name, from, to).
			WithHint("Set the column's option %s first.", fdw.ColumnNameOption)
	default:
		noteKeptName(c, table, fdw.ColumnNameOption, remote)
	}
	return withRemoteName(column.Options, fdw.ColumnNameOption, remote, to), nil
}

// KeepRemoteTables runs a change of the names or the schema of some tables, and has the shards among them keep their rows.
func KeepRemoteTables(c *command.Command, tables []*catalog.Table, rename func()) error {
	type oldName struct {
		table, schema string
		gone          bool
	}
	shards, before := slices.DeleteFunc(slices.Clone(tables), func(t *catalog.Table) bool { return !validate.IsShard(t) }), map[types.OID]oldName{}
	for _, table := range shards {
		if err := c.Lock(table.OID, txn.AccessExclusive); err != nil {
			return err
		} else if table = c.Table(table.OID); table == nil {
			continue
		}
		columns, err := remoteColumns(c, table)
		if err != nil && !validate.Unreadable(err) {
			return err
		}
		before[table.OID] = oldName{table.Name, c.Catalog().SchemaName(table), err == nil && len(columns) == 0}
	}
	rename()
	return command.Each(slices.Sorted(maps.Keys(before)), func(oid types.OID) error {
		table, old := c.Table(oid), before[oid]
		if old.gone { // it has been renamed there, or is yet to be made
			return Admit(c, oid)
		}
		options := table.Options
		keep := func(option, was, is string) {
			if remote, given := options.Get(option); given && was != is {
				options = withRemoteName(options, option, remote, is)
			} else if was != is {
				options = withRemoteName(options, option, was, is)
				noteKeptName(c, table, option, was)
			}
		}
		keep(fdw.SchemaNameOption, old.schema, c.Catalog().SchemaName(table))
		keep(fdw.TableNameOption, old.table, table.Name)
		command.Edit(c, table, func(t *catalog.Table) { t.Options = options })
		return nil
	})
}

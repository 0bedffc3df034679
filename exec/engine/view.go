package engine

import (
	"cmp"
	"strings"

	"github.com/tributarydb/tributary/exec/internal/plpgsql"
	"github.com/tributarydb/tributary/exec/internal/syscat/catalogs"
	"github.com/tributarydb/tributary/sql/binder"
	"github.com/tributarydb/tributary/sql/builtin"
	"github.com/tributarydb/tributary/sql/catalog"
	"github.com/tributarydb/tributary/sql/pgerr"
	"github.com/tributarydb/tributary/sql/quote"
	"github.com/tributarydb/tributary/sql/settings"
	"github.com/tributarydb/tributary/sql/syntax"
	"github.com/tributarydb/tributary/sql/types"
	"github.com/tributarydb/tributary/storage"
)

// view is all that a stable function may know of a session. What its fields point to does not change, so a copy is a snapshot.
type view struct {
	store      *storage.Store
	pid        int32
	database   *catalog.Database
	tempSchema types.OID
	// definer, unless 0, is the role that a routine runs as.
	definer types.OID
	// functions are those that the program has added to the built-in ones.
	functions map[string][]*builtin.Function
	// relations returns the catalog.
	relations func() *binder.Relations

	configuration
	format        types.Format
	statementTime int64
	triggerDepth  int
}

// role is the current user.
func (v *view) role() types.OID {
	return cmp.Or(v.definer, v.values.Role, v.values.SessionUser, catalog.FirstRole)
}

// Names implements ddl.Session.
func (v *view) Names() catalog.Resolver { return v.namesIn(v.relations()) }

func (v *view) namesIn(relations *binder.Relations) catalog.Resolver {
	return catalog.Resolver{
		Catalog: relations.Catalog, Database: v.database.OID, User: relations.Catalog.RoleName(v.role()), Role: v.role(),
		SearchPath: v.values.SearchPath, TempSchema: v.tempSchema, RefusesPolicies: !v.values.RowSecurity,
	}
}

// Binder implements ddl.Session.
func (v *view) Binder() *binder.Binder {
	relations := v.relations()
	return &binder.Binder{Resolver: v.namesIn(relations), Relations: relations, Format: &v.format, Added: v.functions, Assignments: plpgsql.Assignments}
}

// Format implements builtin.Session.
func (v *view) Format() *types.Format { return &v.format }

// Identity implements builtin.Session.
func (v *view) Identity() builtin.Identity {
	names := v.Names()
	return builtin.Identity{
		User:        names.User,
		SessionUser: names.RoleName(v.values.SessionUser),
		Database:    v.database.Name,
		PID:         v.pid,
	}
}

// StatementTime implements builtin.Session.
func (v *view) StatementTime() int64 { return v.statementTime }

// SearchPath implements builtin.Session.
func (v *view) SearchPath(implicit bool) (names []string) {
	for _, schema := range v.Names().Path(implicit) {
		names = append(names, schema.Name)
	}
	return names
}

// Setting implements builtin.Session.
func (v *view) Setting(name string) (string, error) {
	if d, known := settings.Lookup(name); known && d.Extension != "" && !v.installed(d.Extension) && !v.values.Given(name) {
		return "", settings.ErrUnknown(name)
	}
	switch strings.ToLower(name) {
	case "lc_collate":
		return cmp.Or(v.Names().Locale().Collate, "C"), nil
	case "lc_ctype":
		return cmp.Or(v.Names().Locale().Ctype, "C"), nil
	}
	return v.values.Show(name)
}

func (v *view) installed(extension string) bool { return v.Names().Installed(extension) != nil }

// TriggerDepth implements syscat.Reader.
func (v *view) TriggerDepth() int { return v.triggerDepth }

// RelationOID implements types.RelationNames.
func (v *view) RelationOID(text string) (types.OID, error) {
	parts, ok := quote.SplitName(text)
	if !ok {
		return 0, pgerr.New(pgerr.InvalidName, "invalid name syntax")
	}
	name, err := syntax.DottedName(parts)
	if err != nil {
		return 0, err
	}
	object, err := v.Names().Relation(name)
	if err != nil {
		return 0, err
	}
	return object.Head().OID, nil
}

// RelationName implements types.RelationNames.
func (v *view) RelationName(oid types.OID) (string, bool) {
	names := v.Names()
	if object := names.Object(oid); object != nil && object.Class().Namespace() == catalog.Relations {
		return names.ShortName(object), true
	}
	return "", false
}

// ObjectOID implements types.RelationNames.
func (v *view) ObjectOID(reg types.Type, name string) (types.OID, error) {
	return catalogs.ObjectOID(v, reg, name)
}

// ObjectName implements types.RelationNames.
func (v *view) ObjectName(reg types.Type, oid types.OID) (string, bool) {
	return catalogs.ObjectName(v, reg, oid)
}

// SerialSequence implements builtin.Session.
func (v *view) SerialSequence(oid types.OID, column string) (string, bool, error) {
	c := v.relations().Catalog
	table := catalog.Get[*catalog.Table](c, oid)
	if table == nil || table.Position(column) < 0 {
		name, _ := v.RelationName(oid)
		return "", false, pgerr.New(pgerr.UndefinedColumn, `column "%s" of relation "%s" does not exist`, column, name)
	}
	for _, sequence := range catalog.Referrers[*catalog.Sequence](c, oid) {
		if sequence.OwnerColumn == table.Columns[table.Position(column)].ID {
			return c.SQLName(sequence), true, nil
		}
	}
	return "", false, nil
}

// StoredBytes implements syscat.Reader.
func (v *view) StoredBytes(o catalog.Object) (int64, error) {
	switch o := o.(type) {
	case *catalog.Table:
		if o.Kind == catalog.Heap {
			return v.store.Heap(storage.ID(o.Storage)).Size()
		}
	case *catalog.Index:
		if o.Storage != 0 {
			return v.store.IndexSize(storage.ID(o.Storage))
		}
	}
	return 0, nil
}

// LiveRows implements syscat.Reader.
func (v *view) LiveRows(table *catalog.Table) int64 {
	if table.IsDistributed() {
		return int64(cmp.Or(table.Analyzed, &catalog.RemoteStatistics{}).Rows)
	}
	return v.store.Heap(storage.ID(table.Storage)).Rows()
}

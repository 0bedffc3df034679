package layout

import (
	"fmt"
	"slices"
	"strings"

	"github.com/tributarydb/tributary/fdw/postgres/sqlgen"
	"github.com/tributarydb/tributary/sql/catalog"
	"github.com/tributarydb/tributary/sql/quote"
	"github.com/tributarydb/tributary/sql/types"
)

// Needed lists the enums and composite types that a server must have to hold values of a type, each after those within it.
func Needed(t types.Type) (needed []types.Type) {
	switch t = t.Base(); {
	case t.Elem != nil:
		return Needed(t.Element())
	case !t.UserDefined():
		return nil
	}
	for _, field := range t.Fields {
		needed = append(needed, Needed(field.Type)...)
	}
	return append(needed, t)
}

// A field is named by its number, which no rename changes. Its values travel by position.
func field(cluster *catalog.Cluster, f types.Field) string {
	return fmt.Sprintf("f%d %s", f.ID, sqlgen.ShardColumn(cluster, f.Type))
}

// CreateType spells the commands that make a server's copy of an enum or a composite type.
func CreateType(cluster *catalog.Cluster, t types.Type) []string {
	var parts []string
	for _, label := range t.Labels {
		parts = append(parts, quote.QuoteLiteral(label.Name))
	}
	for _, f := range t.Fields {
		parts = append(parts, field(cluster, f))
	}
	return []string{"CREATE SCHEMA IF NOT EXISTS " + cluster.Prefix, fmt.Sprintf("CREATE TYPE %s AS %s(%s)",
		cluster.TypeFor(t.OID), choose(t.Category == types.CategoryEnum, "ENUM ", ""), strings.Join(parts, ", "))}
}

// DropType spells the command that drops it. It cascades, since what uses the type has been dropped here in any order.
func DropType(cluster *catalog.Cluster, t types.Type) string {
	return "DROP TYPE " + cluster.TypeFor(t.OID) + " CASCADE"
}

// AlterType spells the commands that change it.
func AlterType(cluster *catalog.Cluster, from, to types.Type) (commands []string) {
	alter := func(format string, args ...any) {
		commands = append(commands, "ALTER TYPE "+cluster.TypeFor(to.OID)+" "+fmt.Sprintf(format, args...))
	}
	for i, label := range slices.Backward(to.Labels) {
		name := quote.QuoteLiteral(label.Name)
		switch old := slices.IndexFunc(from.Labels, func(l types.Label) bool { return l.Rank == label.Rank }); {
		case old < 0 && i+1 < len(to.Labels):
			alter("ADD VALUE %s BEFORE %s", name, quote.QuoteLiteral(to.Labels[i+1].Name))
		case old < 0:
			alter("ADD VALUE %s", name)
		case from.Labels[old].Name != label.Name:
			alter("RENAME VALUE %s TO %s", quote.QuoteLiteral(from.Labels[old].Name), name)
		}
	}
	find := func(fields []types.Field, f types.Field) int {
		return slices.IndexFunc(fields, func(other types.Field) bool { return other.ID == f.ID })
	}
	for _, f := range from.Fields {
		if find(to.Fields, f) < 0 {
			alter("DROP ATTRIBUTE f%d", f.ID)
		}
	}
	for _, f := range to.Fields {
		if old := find(from.Fields, f); old < 0 {
			alter("ADD ATTRIBUTE %s", field(cluster, f))
		} else if field(cluster, from.Fields[old]) != field(cluster, f) {
			alter("ALTER ATTRIBUTE f%d TYPE %s", f.ID, sqlgen.ShardColumn(cluster, f.Type))
		}
	}
	return commands
}

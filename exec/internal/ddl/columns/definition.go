// Package columns reads the definitions of columns, and gives them their types and defaults.
package columns

import (
	"strings"

	pg "github.com/pganalyze/pg_query_go/v5"
	"google.golang.org/protobuf/proto"

	"github.com/tributarydb/tributary/exec/internal/ddl/command"
	"github.com/tributarydb/tributary/exec/internal/ddl/constraints"
	"github.com/tributarydb/tributary/exec/internal/ddl/foreign"
	"github.com/tributarydb/tributary/exec/internal/ddl/hint"
	"github.com/tributarydb/tributary/exec/internal/ddl/sequences"
	"github.com/tributarydb/tributary/fdw"
	"github.com/tributarydb/tributary/sql/catalog"
	"github.com/tributarydb/tributary/sql/pgerr"
	"github.com/tributarydb/tributary/sql/syntax"
	"github.com/tributarydb/tributary/sql/types"
)

var serialTypes = map[string]types.Type{
	"smallserial": types.Int2,
	"serial2":     types.Int2,
	"serial":      types.Int4,
	"serial4":     types.Int4,
	"bigserial":   types.Int8,
	"serial8":     types.Int8,
}

// Spec is a column's definition, taken apart.
type Spec struct {
	catalog.Column
	Value           *pg.Node // the default, or the generation expression
	Serial          bool
	sequenceOptions []*pg.Node
	// Constraints are spelled as those of a table are.
	Constraints []*pg.Constraint
}

// Type resolves the type of a column, with its collation.
func Type(c *command.Command, def *pg.ColumnDef) (types.Type, error) {
	t, err := c.Binder().Type(def.TypeName)
	if err != nil {
		return t, err
	}
	if t, err = c.Binder().Collated(t, def.CollClause.GetCollname()); err != nil {
		return t, err
	}
	return t, c.PinTypes(t)
}

// Read takes a column's definition apart.
func Read(c *command.Command, table *catalog.Table, def *pg.ColumnDef) (spec *Spec, err error) {
	spec = &Spec{Column: catalog.Column{Name: def.Colname}}
	if def.TypeName != nil { // a partition's columns have none
		spec.Type, spec.Serial = serialTypes[strings.Join(syntax.Strings(def.TypeName.Names), ".")]
		switch {
		case !spec.Serial:
			spec.Type, err = Type(c, def)
		case len(def.TypeName.ArrayBounds) > 0:
			err = command.ErrFeature("array of serial is not implemented").At(def.TypeName.Location)
		case len(def.TypeName.Typmods) > 0:
			err = command.ErrSyntax(`type modifier is not allowed for type "%s"`, spec.Type).At(def.TypeName.Location)
		}
		if err == nil {
			spec.Hints.Storage, err = hint.Storage(def.StorageName, spec.Type)
		}
		if err == nil {
			spec.Hints.Compression, err = hint.Compression(def.Compression, spec.Type)
		}
		if err != nil {
			return nil, err
		}
	}
	if len(def.Fdwoptions) > 0 {
		if table.Kind != catalog.Foreign {
			return nil, pgerr.Unsupported("OPTIONS of a column outside a foreign table")
		}
		if spec.Options, err = foreign.ChangeOptions(c, c.Server(table.Server), fdw.OnColumn, nil, def.Fdwoptions); err != nil {
			return nil, err
		}
	}
	clauses, err := foldAttributes(def.Constraints)
	if err != nil {
		return nil, err
	}
	if spec.Serial {
		clauses = append(clauses, &pg.Constraint{Contype: pg.ConstrType_CONSTR_DEFAULT, Location: -1},
			&pg.Constraint{Contype: pg.ConstrType_CONSTR_NOTNULL, Location: -1})
	}
	return spec, spec.readClauses(table.Name, clauses)
}

// foldAttributes copies a column's clauses, with DEFERRABLE and its kin merged into the constraints that they follow.
func foldAttributes(nodes []*pg.Node) (clauses []*pg.Constraint, err error) {
	last := &pg.Constraint{}
	var saidDeferrable, saidInitially bool
	for _, node := range nodes {
		clause := proto.Clone(node.GetConstraint()).(*pg.Constraint)
		words, said := "", &saidDeferrable
		switch clause.Contype {
		case pg.ConstrType_CONSTR_ATTR_DEFERRABLE:
			words, last.Deferrable = "DEFERRABLE", true
		case pg.ConstrType_CONSTR_ATTR_NOT_DEFERRABLE:
			words, last.Deferrable = "NOT DEFERRABLE", false
		case pg.ConstrType_CONSTR_ATTR_DEFERRED:
			words, said, last.Initdeferred = "INITIALLY DEFERRED", &saidInitially, true
			last.Deferrable = last.Deferrable || !saidDeferrable
		case pg.ConstrType_CONSTR_ATTR_IMMEDIATE:
			words, said = "INITIALLY IMMEDIATE", &saidInitially
		default:
			clauses = append(clauses, clause)
			last = clause
			saidDeferrable = false
			saidInitially = false
			continue
		}
		switch {
		case !constraints.IsKey(last) && last.Contype != pg.ConstrType_CONSTR_FOREIGN:
			return nil, command.ErrSyntax("misplaced %s clause", words).At(clause.Location)
		case *said && said == &saidDeferrable:
			return nil, command.ErrSyntax("multiple DEFERRABLE/NOT DEFERRABLE clauses not allowed").At(clause.Location)
		case *said:
			return nil, command.ErrSyntax("multiple INITIALLY IMMEDIATE/DEFERRED clauses not allowed").At(clause.Location)
		case last.Initdeferred && !last.Deferrable:
			return nil, command.ErrSyntax("constraint declared INITIALLY DEFERRED must be DEFERRABLE").At(clause.Location)
		}
		*said = true
	}
	return clauses, nil
}

func (spec *Spec) readClauses(table string, clauses []*pg.Constraint) error {
	var nullable bool
	var defaults, identities, generations int
	for _, clause := range clauses {
		switch own := []*pg.Node{pg.MakeStrNode(spec.Name)}; clause.Contype {
		case pg.ConstrType_CONSTR_NULL:
			nullable = true
		case pg.ConstrType_CONSTR_NOTNULL:
			spec.NotNull = true
		case pg.ConstrType_CONSTR_DEFAULT:
			spec.Value = clause.RawExpr
			defaults++
		case pg.ConstrType_CONSTR_IDENTITY:
			spec.Identity = catalog.Identity(clause.GeneratedWhen[0])
			spec.sequenceOptions = clause.Options
			spec.NotNull = true
			identities++
		case pg.ConstrType_CONSTR_GENERATED:
			spec.Value, spec.Generated = clause.RawExpr, true
			generations++
		default:
			clause.Keys, clause.FkAttrs = own, own
			spec.Constraints = append(spec.Constraints, clause)
		}
		var conflict string
		switch {
		case defaults > 1:
			conflict = "multiple default values specified"
		case identities > 1:
			conflict = "multiple identity specifications"
		case generations > 1:
			conflict = "multiple generation clauses specified"
		case nullable && spec.NotNull:
			conflict = "conflicting NULL/NOT NULL declarations"
		case defaults+identities > 1:
			conflict = "both default and identity specified"
		case defaults+generations > 1:
			conflict = "both default and generation expression specified"
		case identities+generations > 1:
			conflict = "both identity and generation expression specified"
		default:
			continue
		}
		return command.ErrSyntax(`%s for column "%s" of table "%s"`, conflict, spec.Name, table).At(clause.Location)
	}
	return nil
}

// Finish gives a new column its default, and the sequence behind that if there is one.
func Finish(c *command.Command, oid types.OID, spec *Spec) error {
	if spec.Serial || spec.Identity != catalog.NotIdentity {
		return sequences.AddForColumn(c, oid, spec.Name, spec.sequenceOptions, spec.Identity)
	}
	if spec.Value == nil {
		return nil
	}
	table := c.Table(oid)
	stored, err := BindDefault(c, table, table.ColumnNamed(spec.Name), spec.Value)
	if err == nil {
		c.EditColumn(oid, spec.Name, func(column *catalog.Column) { column.Default = stored })
	}
	return err
}

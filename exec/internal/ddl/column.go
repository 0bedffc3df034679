package ddl

import (
	"cmp"
	"slices"
	"strings"

	pg "github.com/pganalyze/pg_query_go/v5"
	"google.golang.org/protobuf/proto"

	"github.com/tributarydb/tributary/fdw"
	"github.com/tributarydb/tributary/sql/binder"
	"github.com/tributarydb/tributary/sql/builtin"
	"github.com/tributarydb/tributary/sql/catalog"
	"github.com/tributarydb/tributary/sql/expr"
	"github.com/tributarydb/tributary/sql/pgerr"
	"github.com/tributarydb/tributary/sql/syntax"
	"github.com/tributarydb/tributary/sql/types"
)

const maxColumns = 1600

var systemColumns = []string{"tableoid", "ctid", "xmin", "xmax", "cmin", "cmax"}

var serialTypes = map[string]types.Type{
	"smallserial": types.Int2,
	"serial2":     types.Int2,
	"serial":      types.Int4,
	"serial4":     types.Int4,
	"bigserial":   types.Int8,
	"serial8":     types.Int8,
}

// columnSpec is a column's definition, taken apart.
type columnSpec struct {
	catalog.Column
	value           *pg.Node // the default, or the generation expression
	serial          bool
	sequenceOptions []*pg.Node
	// constraints are spelled as those of a table are.
	constraints []*pg.Constraint
}

func errColumnRepeated(name string) error {
	return pgerr.New(pgerr.DuplicateColumn, `column "%s" specified more than once`, name)
}

func checkColumnName(table *catalog.Table, name string) error {
	if table.Kind != catalog.View && table.Kind != catalog.Composite && slices.Contains(systemColumns, name) {
		return pgerr.New(pgerr.DuplicateColumn, `column name "%s" conflicts with a system column name`, name)
	}
	return nil
}

func checkColumnType(name string, t types.Type) error {
	if t.Category == types.CategoryPseudo || t.Is(types.Unknown) || t.Elem != nil && t.Elem.Category == types.CategoryPseudo {
		return errDefinition(`column "%s" has pseudo-type %s`, name, t)
	}
	return nil
}

// appendColumn adds a column to a table that is not yet in the catalog, and gives it its ID.
func appendColumn(table *catalog.Table, column catalog.Column) error {
	switch {
	case table.LastColumn >= maxColumns:
		return pgerr.New(pgerr.TooManyColumns, "tables can have at most %d columns", maxColumns)
	case table.Position(column.Name) >= 0:
		return errColumnRepeated(column.Name)
	}
	table.LastColumn++
	column.ID = table.LastColumn
	table.Columns = append(table.Columns, column)
	return cmp.Or(checkColumnName(table, column.Name), checkColumnType(column.Name, column.Type), checkNotOwnMember(table, column.Type))
}

// columnType resolves the type of a column, with its collation.
func (c *command) columnType(def *pg.ColumnDef) (types.Type, error) {
	t, err := c.Binder().Type(def.TypeName)
	if err != nil {
		return t, err
	}
	return t, cmp.Or(checkCollation(t, def.CollClause.GetCollname()), c.pinTypes(t))
}

// collationName returns what a column's COLLATE clause names, or "".
func collationName(def *pg.ColumnDef) string {
	if parts := syntax.Strings(def.CollClause.GetCollname()); len(parts) > 0 {
		return parts[len(parts)-1]
	}
	return ""
}

func checkCollation(t types.Type, name []*pg.Node) error {
	element := t
	if t.Elem != nil {
		element = t.Element()
	}
	if len(name) > 0 && element.Category != types.CategoryString {
		return pgerr.New(pgerr.DatatypeMismatch, "collations are not supported by type %s", t.Plain())
	}
	return binder.CheckCollation(name)
}

func (c *command) readColumn(table *catalog.Table, def *pg.ColumnDef) (spec *columnSpec, err error) {
	if def.Compression != "" || def.StorageName != "" {
		return nil, pgerr.Unsupported("STORAGE or COMPRESSION of a column")
	}
	spec = &columnSpec{Column: catalog.Column{Name: def.Colname, Collation: collationName(def)}}
	if def.TypeName != nil { // a partition's columns have none
		spec.Type, spec.serial = serialTypes[strings.Join(syntax.Strings(def.TypeName.Names), ".")]
		switch {
		case !spec.serial:
			spec.Type, err = c.columnType(def)
		case len(def.TypeName.ArrayBounds) > 0:
			err = errFeature("array of serial is not implemented").At(def.TypeName.Location)
		case len(def.TypeName.Typmods) > 0:
			err = errSyntax(`type modifier is not allowed for type "%s"`, spec.Type).At(def.TypeName.Location)
		}
		if err != nil {
			return nil, err
		}
	}
	if len(def.Fdwoptions) > 0 {
		if table.Kind != catalog.Foreign {
			return nil, pgerr.Unsupported("OPTIONS of a column outside a foreign table")
		}
		if spec.Options, err = c.changeOptions(c.server(table.Server), fdw.OnColumn, nil, def.Fdwoptions); err != nil {
			return nil, err
		}
	}
	clauses, err := foldAttributes(def.Constraints)
	if err != nil {
		return nil, err
	}
	if spec.serial {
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
		case !isKey(last) && last.Contype != pg.ConstrType_CONSTR_FOREIGN:
			return nil, errSyntax("misplaced %s clause", words).At(clause.Location)
		case *said && said == &saidDeferrable:
			return nil, errSyntax("multiple DEFERRABLE/NOT DEFERRABLE clauses not allowed").At(clause.Location)
		case *said:
			return nil, errSyntax("multiple INITIALLY IMMEDIATE/DEFERRED clauses not allowed").At(clause.Location)
		case last.Initdeferred && !last.Deferrable:
			return nil, errSyntax("constraint declared INITIALLY DEFERRED must be DEFERRABLE").At(clause.Location)
		}
		*said = true
	}
	return clauses, nil
}

func (spec *columnSpec) readClauses(table string, clauses []*pg.Constraint) error {
	var nullable bool
	var defaults, identities, generations int
	for _, clause := range clauses {
		switch own := []*pg.Node{pg.MakeStrNode(spec.Name)}; clause.Contype {
		case pg.ConstrType_CONSTR_NULL:
			nullable = true
		case pg.ConstrType_CONSTR_NOTNULL:
			spec.NotNull = true
		case pg.ConstrType_CONSTR_DEFAULT:
			spec.value = clause.RawExpr
			defaults++
		case pg.ConstrType_CONSTR_IDENTITY:
			spec.Identity = catalog.Identity(clause.GeneratedWhen[0])
			spec.sequenceOptions = clause.Options
			spec.NotNull = true
			identities++
		case pg.ConstrType_CONSTR_GENERATED:
			spec.value, spec.Generated = clause.RawExpr, true
			generations++
		default:
			clause.Keys, clause.FkAttrs = own, own
			spec.constraints = append(spec.constraints, clause)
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
		return errSyntax(`%s for column "%s" of table "%s"`, conflict, spec.Name, table).At(clause.Location)
	}
	return nil
}

// finishColumn gives a new column its default, and the sequence behind that if there is one.
func (c *command) finishColumn(oid types.OID, spec *columnSpec) error {
	if spec.serial || spec.Identity != catalog.NotIdentity {
		return c.addColumnSequence(oid, spec.Name, spec.sequenceOptions, spec.Identity)
	}
	if spec.value == nil {
		return nil
	}
	table := c.table(oid)
	stored, err := c.bindDefault(table, table.ColumnNamed(spec.Name), spec.value)
	if err == nil {
		c.editColumn(oid, spec.Name, func(column *catalog.Column) { column.Default = stored })
	}
	return err
}

// bindDefault returns a column's default or generation expression as it is stored.
func (c *command) bindDefault(table *catalog.Table, column *catalog.Column, node *pg.Node) (_ *catalog.Expression, err error) {
	var e *expr.Expr
	if column.Generated {
		e, err = c.bindGeneration(table, node)
	} else {
		e, err = c.columnless(node, "DEFAULT expressions", "DEFAULT expression")
	}
	if err != nil {
		return nil, err
	}
	assigned, err := c.Binder().Assign(e, column.Name, column.Type, "default expression")
	if err != nil {
		return nil, err
	}
	if e.Type.Is(types.Unknown) { // a literal is read now, under the settings of now
		for e = assigned; e.Op == expr.Fit || e.Op == expr.MapArray || e.Op == expr.Constrain; {
			e = e.Args[0]
		}
	}
	if e.Op == expr.Const && e.Value.Null && !column.Generated && column.Type.Domain == nil {
		return nil, nil
	}
	return c.store(e)
}

func (c *command) bindGeneration(table *catalog.Table, node *pg.Node) (*expr.Expr, error) {
	e, err := c.Binder().Expression(node, table, "column generation expressions")
	if err != nil {
		return nil, err
	}
	if column := generatedColumnIn(e, table); column != nil {
		return nil, pgerr.New(pgerr.InvalidObjectDefinition, `cannot use generated column "%s" in column generation expression`, column.Name).
			WithDetail("A generated column cannot reference another generated column.")
	}
	if e.Volatility() != builtin.Immutable {
		return nil, pgerr.New(pgerr.InvalidObjectDefinition, "generation expression is not immutable")
	}
	return e, nil
}

// generatedColumnIn returns a generated column that e reads, or nil.
func generatedColumnIn(e *expr.Expr, table *catalog.Table) *catalog.Column {
	for _, id := range binder.Store(e).Columns {
		if column := table.ColumnOf(id); column.Generated {
			return column
		}
	}
	return nil
}

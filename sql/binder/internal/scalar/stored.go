package scalar

import (
	"cmp"
	"encoding/hex"
	"fmt"
	"slices"
	"strconv"
	"strings"

	pg "github.com/pganalyze/pg_query_go/v5"

	"github.com/tributarydb/tributary/sql/binder/internal/resolve"
	"github.com/tributarydb/tributary/sql/binder/internal/scope"
	"github.com/tributarydb/tributary/sql/builtin"
	"github.com/tributarydb/tributary/sql/catalog"
	"github.com/tributarydb/tributary/sql/expr"
	"github.com/tributarydb/tributary/sql/extension"
	"github.com/tributarydb/tributary/sql/locale"
	"github.com/tributarydb/tributary/sql/parser"
	"github.com/tributarydb/tributary/sql/quote"
	"github.com/tributarydb/tributary/sql/types"
	"github.com/tributarydb/tributary/sql/vector"
)

// A table expression reads the column with attnum n as the column with ID n. So it means the
// same in every version of the table, and needs no statement around it.

// Store returns the stored form of an expression over a table.
func Store(e *expr.Expr) *catalog.Expression {
	stored := store(e)
	if e.Has(func(n *expr.Expr) bool { return n.Spelling != expr.Usual }) {
		stored.Spelled = store(withSpellingMarks(e)).SQL
	}
	return stored
}

func store(e *expr.Expr) *catalog.Expression {
	stored := &catalog.Expression{}
	var p expr.Printer
	p.UserType = func(t types.Type) string {
		if !slices.ContainsFunc(stored.Types, t.Same) {
			stored.Types = append(stored.Types, t)
		}
		return quote.QuoteIdent(resolve.StoredName(t.ID()))
	}
	p.Collation = func(c *types.Collation) string {
		if !slices.Contains(stored.Types, types.Text.WithCollation(c)) {
			stored.Types = append(stored.Types, types.Text.WithCollation(c))
		}
		return quote.QuoteIdent(resolve.StoredName(c.OID))
	}
	p.Schema = func(f *builtin.Function) string { return resolve.StoredSchema(f.Extension) }
	p.Custom = func(n *expr.Expr) string {
		if n.Func != nil && n.Func.Extension != "" && !slices.Contains(stored.Objects, extension.Named(n.Func.Extension).OID) {
			stored.Objects = append(stored.Objects, extension.Named(n.Func.Extension).OID)
		}
		switch {
		case n.Op == expr.Call && n.Func.Routine != 0:
			if stored.Objects = append(stored.Objects, n.Func.Routine); n.Func.Operator != 0 {
				stored.Objects = append(stored.Objects, n.Func.Operator)
			}
			return spellStoredCall(p, n)
		case n.Op == expr.Const && n.Type.UserDefined():
			return fmt.Sprintf("'%x'::%s", types.AppendItem(nil, n.Value), p.UserType(n.Type))
		case n.Op == expr.Field && n.Args[0].Type.Category == types.CategoryComposite:
			row := n.Args[0].Type.Base()
			id := row.Fields[n.Index].ID
			p.UserType(row) // the expression depends on it
			stored.Fields = append(stored.Fields, catalog.FieldRef{Type: row.OID, ID: catalog.ColumnID(id)})
			return fmt.Sprintf("(%s).%s", p.SQL(n.Args[0]), quote.QuoteIdent(resolve.StoredName(id)))
		}
		if n.Op == expr.Const && catalog.NamesObject(n.Type) && !n.Value.Null {
			stored.Objects = append(stored.Objects, types.OID(n.Value.Word))
		}
		if n.Op != expr.Column {
			return ""
		}
		if id := catalog.ColumnID(n.ID); !slices.Contains(stored.Columns, id) {
			stored.Columns = append(stored.Columns, id)
		}
		return fmt.Sprint("$", n.ID)
	}
	stored.SQL, stored.Locale = p.SQL(e), defaultLocaleIn(e)
	return stored
}

// defaultLocaleIn returns as much of the database's locale as an expression depends on.
func defaultLocaleIn(e *expr.Expr) (l locale.Locale) {
	e.Walk(func(n *expr.Expr) {
		if c := n.Type.Collation; c != nil && c.IsDefault() {
			l = c.Locale
		} else if n.Func != nil && n.Func.Ctype != locale.ASCII && !slices.ContainsFunc(n.Args, func(arg *expr.Expr) bool { return !arg.Type.Collation.IsDefault() }) {
			l.Ctype = n.Func.Ctype
		}
	})
	return l
}

// storedConstant reads a constant of a user-defined type. It is stored as its representation, which no rename changes.
func storedConstant(text string, t types.Type) (*expr.Expr, error) {
	item, err := hex.DecodeString(text)
	if err != nil {
		return nil, err
	}
	return expr.NewConst(slices.Collect(types.Items(item))[0], t), nil
}

// Load is the reverse of Store. It depends on no setting.
func Load(stored *catalog.Expression, table *catalog.Table) (*expr.Expr, error) {
	// Most keys are a plain column. Parsing them would be a large part of DDL on many partitions.
	if len(stored.Columns) == 1 && stored.SQL == fmt.Sprint("$", stored.Columns[0]) {
		column := table.ColumnOf(stored.Columns[0])
		return expr.Var{ID: expr.ColumnID(column.ID), Type: column.Type}.Expr(), nil
	}
	statements, err := parser.Parse("SELECT " + cmp.Or(stored.Spelled, stored.SQL))
	if err != nil {
		return nil, err
	}
	s := scope.OfTable(cmp.Or(table, &catalog.Table{}))
	b := standalone()
	b.Names.SetLocale(stored.Locale)
	b.stored, b.Names.StoredTypes = s.Sources[0], stored.Types
	return b.Expr(statements[0].Node.GetSelectStmt().TargetList[0].GetResTarget().Val, s)
}

// storedCall is what a stored expression calls in place of a user's function. Its arguments are the function's
// OID (and its operator's), name, volatility and Omitted, a NULL of the result's type, and then the function's own.
const storedCall = "$call"

func spellStoredCall(p expr.Printer, call *expr.Expr) string {
	f := call.Func
	oids := fmt.Sprint(f.Routine)
	if f.Operator != 0 {
		oids += fmt.Sprint(" ", f.Operator)
	}
	return fmt.Sprintf("%s(%s)", quote.QuoteIdent(storedCall), p.List(append([]*expr.Expr{
		expr.NewConst(vector.StringValue(oids), types.Unknown), expr.NewConst(vector.StringValue(f.Name), types.Unknown),
		expr.NewConst(vector.IntValue(int64(f.Volatility)), types.Int4), expr.NewConst(vector.IntValue(int64(f.Omitted)), types.Int4),
		expr.New(expr.Coalesce, call.Type, expr.NewNull(call.Type.Base())),
	}, call.Args...), ", "))
}

func (b *Binder) loadStoredCall(n *pg.FuncCall, s *scope.Scope) (*expr.Expr, error) {
	args, err := b.Exprs(n.Args, s)
	if err != nil {
		return nil, err
	}
	function, operator, _ := strings.Cut(args[0].Value.Text(), " ")
	oid, err := strconv.ParseUint(function, 10, 32)
	f := builtin.UserFunction(types.OID(oid), args[1].Value.Text(), builtin.Volatility(args[2].Value.Word), false)
	f.Omitted, f.Result, f.Args = int(args[3].Value.Word), args[4].Type, expr.Types(args[5:])
	if oid, err := strconv.ParseUint(operator, 10, 32); err == nil {
		f.Operator = types.OID(oid)
	}
	call := expr.NewCall(f, args[5:]...)
	return call, cmp.Or(err, b.Coercer.CollateRoutineCall(call))
}

package deparse

import (
	"strings"

	"github.com/tributarydb/tributary/sql/binder"
	"github.com/tributarydb/tributary/sql/catalog"
	"github.com/tributarydb/tributary/sql/expr"
	"github.com/tributarydb/tributary/sql/extension"
	"github.com/tributarydb/tributary/sql/quote"
	"github.com/tributarydb/tributary/sql/types"
)

// load returns NULL in place of an expression that cannot be bound, and notes the error.
func (p *printer) load(stored *catalog.Expression) *expr.Expr {
	e, err := binder.Load(stored, p.table)
	if err != nil {
		p.err = err
		return expr.NewNull(types.Unknown)
	}
	return e
}

func (p *printer) stored(stored *catalog.Expression) { p.expr(p.load(stored)) }

// Expressions prints a list of a table's expressions.
func (s Style) Expressions(table *catalog.Table, all ...*catalog.Expression) (string, error) {
	p := &printer{Style: s, table: table}
	list(p, all, ", ", p.stored)
	return p.result()
}

// DomainExpression prints a domain's default or one of its checks.
func (s Style) DomainExpression(domain *catalog.Type, stored *catalog.Expression) (string, error) {
	p := &printer{Style: s, table: domain.AsTable(), domain: true}
	p.stored(stored)
	return p.result()
}

// key prints a key of an index or of a partitioned table, where only a column or a call goes without brackets.
func (p *printer) key(stored *catalog.Expression) {
	e := p.load(stored)
	if e.IsCollate() {
		defer p.collate(e)
		e = e.Args[0]
	}
	bare := p.shapeOf(e) == atom && (e.Op == expr.Column || e.Op == expr.Call && !e.Func.Subscripts || listedForms[e.Op] != "" && e.Op != expr.Row)
	p.bracketedIf(!bare, func() { p.expr(e) })
}

func (p *printer) columns(table *catalog.Table, ids []catalog.ColumnID) {
	p.bracketed(func() {
		list(p, ids, ", ", func(id catalog.ColumnID) { p.name(table.ColumnOf(id).Name) })
	})
}

// PartitionKey prints what follows PARTITION BY.
func (s Style) PartitionKey(table *catalog.Table) (string, error) {
	p := &printer{Style: s, table: table}
	p.write(strings.ToUpper(table.Key.Strategy.String()), " (")
	for i := range table.Key.Parts {
		if i > 0 {
			p.write(", ")
		}
		p.key(&table.Key.Parts[i])
		if hash, found := table.Key.Hashes[i]; found {
			p.write(" ", s.Names.ShortName(s.Names.Object(hash.Class)))
		}
	}
	p.write(")")
	return p.result()
}

func (s Style) over(table types.OID) *printer {
	return &printer{Style: s, table: catalog.Get[*catalog.Table](s.Names.Catalog, table)}
}

// Index prints the statement that creates an index.
func (s Style) Index(index *catalog.Index) (string, error) {
	p := s.over(index.Table)
	p.write("CREATE ")
	p.writeIf(index.Unique, "UNIQUE ")
	p.write("INDEX ")
	p.name(index.Name)
	p.write(" ON ")
	p.writeIf(index.Storage == 0, "ONLY ")
	if s.Pretty {
		p.write(s.Names.ShortName(p.table))
	} else if p.table.Temporary {
		p.write("pg_temp.")
		p.name(p.table.Name)
	} else {
		p.write(s.Names.SQLName(p.table))
	}
	p.write(" ")
	p.indexBody(index, false)
	if index.Predicate != nil {
		p.write(" WHERE ")
		p.stored(index.Predicate)
	}
	return p.result()
}

// indexBody prints an index from its method to its parameters, with the operators if it is an exclusion constraint's and is printed as that.
func (p *printer) indexBody(index *catalog.Index, operators bool) {
	p.write("USING ", index.Method(), " (")
	list(p, index.Keys, ", ", func(key catalog.IndexKey) {
		p.key(&key.Expression)
		if key.Class != "" && key.ClassOf != 0 {
			p.write(" ", p.Qualifier(extension.At(key.ClassOf).Name), key.Class)
		} else {
			p.writeIf(key.Class != "", " ", key.Class)
		}
		if key.ClassOptions != nil && key.Class != "" {
			p.write(" ")
			p.bracketed(func() {
				list(p, key.ClassOptions, ", ", func(o catalog.Option) { p.write(o.Name, "=", quote.QuoteLiteral(o.Value)) })
			})
		}
		if p.direction(key.Direction); operators {
			p.exclusionOperator(key.Excludes)
		}
	})
	p.write(")")
	p.included(index)
	p.writeIf(index.NullsNotDistinct, " NULLS NOT DISTINCT")
	if len(index.Hints) > 0 {
		p.write(" WITH (")
		list(p, index.Hints, ", ", func(hint catalog.Option) {
			p.write(hint.Name, "=")
			if quote.QuoteIdent(hint.Value) == hint.Value {
				p.write(hint.Value)
			} else {
				p.write(quote.QuoteLiteral(hint.Value))
			}
		})
		p.write(")")
	}
}

func (p *printer) exclusionOperator(stored *catalog.Expression) {
	if call := p.load(stored); call.Func != nil {
		p.write(" WITH ", p.operator(call.Func, call.Func.Op))
	}
}

func (p *printer) included(index *catalog.Index) {
	if len(index.Include) > 0 {
		p.write(" INCLUDE ")
		p.columns(p.table, index.Include)
	}
}

// IndexColumn prints one key or included column of an index, counting from 0. It is empty if there is none.
func (s Style) IndexColumn(index *catalog.Index, i int) (string, error) {
	p := s.over(index.Table)
	switch included := i - len(index.Keys); {
	case i < 0 || included >= len(index.Include):
	case included < 0:
		p.key(&index.Keys[i].Expression)
	default:
		p.name(p.table.ColumnOf(index.Include[included]).Name)
	}
	return p.result()
}

var actionWords = map[catalog.Action]string{
	catalog.Restrict: "RESTRICT", catalog.Cascade: "CASCADE", catalog.SetNull: "SET NULL", catalog.SetDefault: "SET DEFAULT",
}

// Constraint prints what follows a constraint's name.
func (s Style) Constraint(k *catalog.Constraint) (string, error) {
	p := s.over(k.Scope)
	switch k.Kind {
	case catalog.Check:
		p.write("CHECK (")
		p.stored(k.Check)
		p.write(")")
		p.writeIf(k.NoInherit, " NO INHERIT")
	case catalog.ForeignKey:
		p.foreignKey(k)
	case catalog.Exclusion:
		index := catalog.Get[*catalog.Index](s.Names.Catalog, k.Index)
		p.write("EXCLUDE ")
		if p.indexBody(index, true); index.Predicate != nil {
			p.write(" WHERE (")
			p.stored(index.Predicate)
			p.write(")")
		}
	default:
		index := catalog.Get[*catalog.Index](s.Names.Catalog, k.Index)
		p.writeIf(k.Kind == catalog.PrimaryKey, "PRIMARY KEY ")
		p.writeIf(k.Kind == catalog.Unique, "UNIQUE ")
		p.writeIf(index.NullsNotDistinct, "NULLS NOT DISTINCT ")
		p.columns(p.table, k.Columns)
		p.included(index)
	}
	p.writeIf(k.Deferrable, " DEFERRABLE")
	p.writeIf(k.InitiallyDeferred, " INITIALLY DEFERRED")
	p.writeIf(k.NotValid, " NOT VALID")
	return p.result()
}

func (p *printer) foreignKey(k *catalog.Constraint) {
	target := catalog.Get[*catalog.Table](p.Names.Catalog, k.Target)
	p.write("FOREIGN KEY ")
	p.columns(p.table, k.Columns)
	p.write(" REFERENCES ", p.Names.ShortName(target))
	p.columns(target, k.TargetColumns)
	p.writeIf(k.MatchFull, " MATCH FULL")
	p.writeIf(actionWords[k.OnUpdate] != "", " ON UPDATE ", actionWords[k.OnUpdate])
	p.writeIf(actionWords[k.OnDelete] != "", " ON DELETE ", actionWords[k.OnDelete])
	if len(k.DeleteSets) > 0 {
		p.write(" ")
		p.columns(p.table, k.DeleteSets)
	}
}

// Policy prints one of a policy's conditions.
func (s Style) Policy(policy *catalog.Policy, condition *catalog.ViewQuery) (string, error) {
	trace, err := s.Binder().TracePolicy(policy, condition)
	if err != nil {
		return "", err
	}
	p := &printer{Style: s, trace: trace}
	p.typed(trace.Exprs[trace.Statement], types.Bool)
	return p.result()
}

// StatisticsKinds has the names of the kinds that CREATE STATISTICS may list, by their letters.
var StatisticsKinds = map[rune]string{'d': "ndistinct", 'f': "dependencies", 'm': "mcv"}

// Statistics prints a CREATE STATISTICS, or only what follows its ON.
func (s Style) Statistics(o *catalog.Statistics, onlyKeys bool) (string, error) {
	p := &printer{Style: s, table: catalog.Get[*catalog.Table](s.Names.Catalog, o.Table)}
	if !onlyKeys {
		p.write("CREATE STATISTICS ", s.Names.SQLName(o))
		if kinds := []rune(strings.TrimSuffix(o.Kinds, "e")); len(kinds) < len(StatisticsKinds) && len(o.Keys) > 1 {
			p.write(" ")
			p.bracketed(func() { list(p, kinds, ", ", func(kind rune) { p.write(StatisticsKinds[kind]) }) })
		}
		p.write(" ON ")
	}
	p.Pretty = true
	list(p, o.Keys, ", ", func(key catalog.Expression) { p.key(&key) })
	p.writeIf(!onlyKeys, " FROM ", s.Names.ShortName(p.table))
	return p.result()
}

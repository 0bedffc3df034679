package deparse

import (
	"cmp"
	"slices"

	pg "github.com/pganalyze/pg_query_go/v5"
	"google.golang.org/protobuf/proto"

	"github.com/tributarydb/tributary/sql/binder"
	"github.com/tributarydb/tributary/sql/builtin"
	"github.com/tributarydb/tributary/sql/expr"
	"github.com/tributarydb/tributary/sql/syntax"
)

func (p *printer) fromItem(node *pg.Node) {
	switch n := node.Node.(type) {
	case *pg.Node_RangeVar:
		p.relation(n.RangeVar)
		p.spelling(n.RangeVar)
	case *pg.Node_RangeTableSample:
		sample := n.RangeTableSample
		p.fromItem(sample.Relation)
		method := syntax.Strings(sample.Method)[len(sample.Method)-1]
		if members := builtin.Members(method); members != nil {
			method = p.Qualifier(members[0].Extension) + method
		}
		p.write(" TABLESAMPLE ", method, " ")
		p.bracketed(func() { p.node(sample.Args[0]) })
		if sample.Repeatable != nil {
			p.write(" REPEATABLE ")
			p.bracketed(func() { p.node(sample.Repeatable) })
		}
	case *pg.Node_RangeSubselect:
		p.writeIf(n.RangeSubselect.Lateral, "LATERAL ")
		p.bracketed(func() { p.subquery(n.RangeSubselect.Subquery, true) })
		p.spelling(n.RangeSubselect)
	case *pg.Node_RangeFunction:
		p.functionItem(n.RangeFunction)
	case *pg.Node_JoinExpr:
		p.bracketedIf(!p.Pretty || n.JoinExpr.Alias != nil, func() { p.join(n.JoinExpr) })
		p.spelling(n.JoinExpr)
	default:
		p.unsupported(node)
	}
}

func (p *printer) relation(n *pg.RangeVar) {
	table := p.trace.Tables[n]
	if table == nil {
		p.name(n.Relname)
		return
	}
	p.writeIf(!n.Inh, "ONLY ")
	if slices.Contains(p.withs, table.Name) {
		p.write(p.Names.SQLName(table))
	} else {
		p.write(p.Names.ShortName(table))
	}
}

// spelling prints the aliases of an item.
func (p *printer) spelling(item proto.Message) {
	if s := p.trace.Items[item]; s != nil && s.Alias != "" {
		p.write(" ")
		p.name(s.Alias)
		p.bracketedIf(len(s.Aliases) > 0, func() { list(p, s.Aliases, ", ", p.name) })
	}
}

func (p *printer) alias(alias *pg.Alias) {
	if alias != nil {
		p.write(" ")
		p.name(alias.Aliasname)
		p.nameList(alias.Colnames)
	}
}

var joinWords = map[pg.JoinType]string{pg.JoinType_JOIN_LEFT: " LEFT", pg.JoinType_JOIN_RIGHT: " RIGHT", pg.JoinType_JOIN_FULL: " FULL"}

func (p *printer) join(n *pg.JoinExpr) {
	p.fromItem(n.Larg)
	p.clause(itemIndent, "")
	// NATURAL would come to mean other columns as the tables gain them.
	using := p.trace.Using[n]
	unconditional := n.Quals == nil && len(using) == 0
	p.writeIf(unconditional && n.Jointype == pg.JoinType_JOIN_INNER, " CROSS")
	p.write(joinWords[n.Jointype], " JOIN ")
	right := n.Rarg.GetJoinExpr()
	p.bracketedIf(p.Pretty && right != nil && right.Alias == nil, func() { p.fromItem(n.Rarg) })
	if len(using) > 0 {
		p.write(" USING ")
		p.bracketed(func() { list(p, using, ", ", p.name) })
	}
	p.writeIf(unconditional && n.Jointype != pg.JoinType_JOIN_INNER, " ON TRUE")
	p.writeIf(n.JoinUsingAlias != nil, " AS")
	p.alias(n.JoinUsingAlias)
	if n.Quals != nil {
		p.write(" ON ")
		p.bracketedIf(!p.Pretty, func() { p.node(n.Quals) })
	}
}

func (p *printer) functionItem(n *pg.RangeFunction) {
	p.writeIf(n.Lateral, "LATERAL ")
	p.writeIf(n.IsRowsfrom, "ROWS FROM")
	p.bracketedIf(n.IsRowsfrom, func() {
		list(p, n.Functions, ", ", func(function *pg.Node) {
			parts := function.GetList().Items
			p.tableFunction(parts[0])
			p.writeIf(parts[1].GetList() != nil, " AS ")
			p.columnDefinitions(parts[1].GetList().GetItems())
		})
	})
	p.writeIf(n.Ordinality, " WITH ORDINALITY")
	first := n.Functions[0].GetList().Items[0]
	s := p.trace.Items[n]
	aliases := s.Aliases
	if len(n.Coldeflist) == 0 { // references use these names, whatever the fields of the results are called by now
		aliases = s.All
	}
	p.write(" ")
	p.name(cmp.Or(s.Alias, syntax.ColumnName(first)))
	p.bracketedIf(len(aliases) > 0, func() { list(p, aliases, ", ", p.name) })
	p.columnDefinitions(n.Coldeflist)
}

func (p *printer) tableFunction(node *pg.Node) {
	switch call := node.GetFuncCall(); {
	case p.trace.Calls[call] != nil && p.trace.Calls[call].Op == expr.Call:
		p.functionName(p.trace.Calls[call].Func)
		p.bracketed(func() { p.arguments(p.trace.Calls[call].Func, p.trace.Calls[call].Args) })
	case call != nil: // such as unnest of several arrays
		p.writtenCall(call)
	default:
		p.node(node)
	}
}

func (p *printer) columnDefinitions(nodes []*pg.Node) {
	p.bracketedIf(len(nodes) > 0, func() {
		list(p, nodes, ", ", func(node *pg.Node) {
			p.name(node.GetColumnDef().Colname)
			t, err := (&binder.Binder{Resolver: p.Names}).Type(node.GetColumnDef().TypeName)
			p.err = cmp.Or(p.err, err)
			if err == nil {
				p.write(" ", p.Type(t))
			}
		})
	})
}

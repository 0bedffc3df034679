package sqlgen

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/tributarydb/tributary/sql/expr"
	"github.com/tributarydb/tributary/sql/plan"
	"github.com/tributarydb/tributary/sql/quote"
	"github.com/tributarydb/tributary/sql/types"
)

// The limits of a server.
const (
	// MaxParameters is the most that a statement can have.
	MaxParameters = 1<<16 - 1
	// maxTargets is the most entries of a select list, counting those that GROUP BY and ORDER BY add to it.
	maxTargets = 1664
)

// Variant says what is unusual about the arguments of one run. All variants of a query have the same Args, Columns and Outputs.
type Variant struct {
	// Failures, if not nil, has the error of each argument that could not be computed. See MissingValue.
	Failures []error
	// Latin1 is set for a server in that encoding. BeyondLatin1 then marks the arguments that it cannot hold, which are sent AsLatin1.
	Latin1       bool
	BeyondLatin1 []bool
}

// printer spells one query. It spells what reads a subquery before the subquery itself, whose select list is then known.
type printer struct {
	*Query
	Variant
	out  Statement
	expr expr.Printer
	// selected has, for each subquery, the terms that have been read of it.
	selected [][]expr.ColumnID
	// literals has the clauses that are sent with a parameter, each with its constant form.
	literals [][2]string
	// numbers has the place in Args of each parameter of our own statement that is there.
	numbers map[int]int
	// collating is the node whose own text is being written, to go before a COLLATE.
	collating *expr.Expr
	// aggregated is set once an aggregate of the block at hand has been written.
	aggregated bool
	// literal is set where there can be no parameters. What is Fixed is then spelled out, and must be immutable.
	literal bool
	failed  bool
}

func (q *Query) printer(variant Variant) *printer {
	p := &printer{Query: q, Variant: variant, selected: make([][]expr.ColumnID, q.subqueries), numbers: map[int]int{}}
	p.expr.Custom = p.spell
	for i, scan := range q.scans {
		if p.out.Tables = append(p.out.Tables, TableOf(scan.Relation)); len(q.scans)+q.subqueries > 1 || scan.Relation.Union != nil {
			p.out.Tables[i].alias = fmt.Sprint("r", i+1)
		}
		p.expr.UserType = typeNames(scan.Relation)
	}
	return p
}

// Print returns the query as text, or nil if that is more than a server takes, or needs a row id as we number it.
func (q *Query) Print(variant Variant) *Statement {
	p := q.printer(variant)
	s, root := &p.out, q.root
	list := make([]string, len(q.outputs))
	for i, e := range q.outputs {
		list[i] = p.output(e)
	}
	var text string
	if q.write != nil {
		text, s.Target = p.command(list), q.write.table.number
	} else {
		text, s.Padded = p.query(root, list)
	}
	s.Template = Template(p.withClause() + text)
	s.Shown = s.Template.Fill(s.Columns, nil)
	for _, literal := range p.literals {
		if at := strings.LastIndex(s.Shown, literal[0]); at >= 0 {
			s.Shown = s.Shown[:at] + literal[1] + s.Shown[at+len(literal[0]):]
		}
	}
	s.Writes, s.Locks = q.write != nil, q.locks && (root.locks == nil || !root.locks[0].Later)
	s.WholeTable = root.plain() && root.from.scan != nil && root.from.scan.Relation.Union == nil && q.subqueries == 0 &&
		len(root.where) == 0 && !s.Writes && !s.FindsRows()
	// In a join, one table's rows could not be locked apart from the others'.
	if p.failed || s.FindsRows() && len(q.scans) > 1 || len(s.Args) > MaxParameters || len(s.Columns) > maxTargets {
		return nil
	}
	return s
}

// output spells an entry of the statement's own select list.
func (p *printer) output(e *expr.Expr) string {
	if e.Op == expr.Column && p.isRowID(e.ID) {
		p.out.Outputs = append(p.out.Outputs, Output{Type: types.Bytea, Column: -1, RowID: true})
		return RowIDExpression
	}
	text, column := p.target(p.root, e)
	p.out.Outputs = append(p.out.Outputs, Output{Type: e.Type, Column: column})
	return text
}

// target spells an entry of a block's select list. If that only copies a table's column, it also returns its place, or else -1.
func (p *printer) target(b *block, e *expr.Expr) (text string, column int) {
	if column = p.copied(b, e); column < 0 {
		return p.expr.SQL(e), column
	}
	return p.name(e.ID, false), column
}

// query spells a block, given its select list. It pads a list that would be empty, or would not show that the rows are aggregated.
func (p *printer) query(b *block, list []string) (text string, padded bool) {
	switch {
	case b.grouped && len(b.groupBy) == 0 && !p.aggregated:
		list, padded = append(list, "count(*)"), true
	case len(list) == 0:
		list, padded = append(list, "NULL"), true
	}
	p.failed = p.failed || len(list)+len(b.groupBy)+len(b.orderBy) > maxTargets
	text = "SELECT "
	if b.distinctOn != nil {
		keys := make([]string, len(b.distinctOn))
		for i, key := range b.distinctOn {
			keys[i] = p.sortKey(key)
		}
		text += "DISTINCT ON (" + strings.Join(keys, ", ") + ") "
	}
	clauses := clause("WHERE", p.conditions(b.where)) + clause("GROUP BY", p.groupKeys(b.groupBy)) +
		clause("HAVING", p.expr.List(b.having, " AND ")) + clause("ORDER BY", p.order(b.orderBy))
	if b.withTies {
		clauses += p.bound(" OFFSET ", b.offset) + p.bound(" FETCH FIRST (", b.count) + ") ROWS WITH TIES"
	} else {
		clauses += p.bound(" LIMIT ", b.count) + p.bound(" OFFSET ", b.offset)
	}
	for _, lock := range b.locks {
		if !lock.Later {
			clauses += lockClause(lock.RowLock, choose(lock.of == b.from, "", " OF "+p.out.Tables[lock.of.number].alias))
		}
	}
	return text + strings.Join(list, ", ") + clause("FROM", p.source(b.from)) + clauses, padded
}

// groupKeys spells a string of another type than text without its COLLATE too. A server puts a cast of the key inside
// that clause, and would not find the key again there. A shard's strings have the collation already, and need only this form.
func (p *printer) groupKeys(keys []*expr.Expr) string {
	var list []string
	for _, key := range keys {
		bare := Collatable(key.Type) && !key.Type.Base().Is(types.Text) && !inheritsCollation(key)
		if !bare || !p.out.Tables[0].Shard {
			list = append(list, p.expr.SQL(key))
		}
		if bare {
			p.collating, p.out.Collates = key, true
			list = append(list, p.expr.SQL(key))
		}
	}
	return strings.Join(list, ", ")
}

// withClause spells the WITH queries, with a space after them.
func (p *printer) withClause() string {
	var list []string
	recursive := false
	for _, w := range p.withs {
		branches := make([]string, len(w.branches))
		for i, b := range w.branches {
			p.aggregated = false
			var values []string
			for k, e := range w.values[i] {
				value := p.expr.SQL(e)
				if len(w.branches) > 1 { // the rounds must agree on the type, the modifier and the collation
					value = "(" + value + ")::" + ShardColumn(p.scans[0].Relation.Cluster, e.Type.Plain())
				}
				values = append(values, fmt.Sprintf("%s AS c%d", value, k+1))
			}
			branches[i], _ = p.query(b, values)
		}
		recursive = recursive || len(branches) > 1
		list = append(list, fmt.Sprintf("w%d AS MATERIALIZED (%s)", w.number+1, strings.Join(branches, choose(w.distinct, " UNION ", " UNION ALL "))))
	}
	if list == nil {
		return ""
	}
	return "WITH " + choose(recursive, "RECURSIVE ", "") + strings.Join(list, ", ") + " "
}

func (p *printer) source(from *source) string {
	switch {
	case from.scan != nil:
		return p.out.Tables[from.number].item()
	case from.branches != nil:
		return choose(from.lateral, "LATERAL ", "") + p.subquery(from)
	case from.with != nil:
		return fmt.Sprintf("w%d s%d", from.with.number+1, from.number+1)
	case from.calls != nil:
		return p.functions(from)
	case from.isEmpty():
		return ""
	}
	on := cmp.Or(p.conditions(from.on), "true")
	right := p.source(from.right) // it may read the left
	return fmt.Sprintf("(%s %s JOIN %s ON %s)", p.source(from.left), strings.ToUpper(from.kind.String()), right, on)
}

func (p *printer) functions(from *source) string {
	calls, names := make([]string, len(from.calls)), make([]string, from.width)
	for i, call := range from.calls {
		calls[i] = quote.QuoteIdent(call.Func.Name) + "(" + p.expr.List(call.Args, ", ") + ")"
	}
	for i := range names {
		names[i] = fmt.Sprint("c", i+1)
	}
	return fmt.Sprintf("ROWS FROM (%s)%s s%d (%s)", strings.Join(calls, ", "), choose(from.numbered, " WITH ORDINALITY", ""), from.number+1, strings.Join(names, ", "))
}

func (p *printer) subquery(from *source) string {
	branches := make([]string, len(from.branches))
	for i, b := range from.branches {
		p.aggregated = false
		var list []string
		for k, id := range p.selected[from.number] {
			text, value := "", p.terms[id].values[i]
			if len(branches) == 1 {
				text, _ = p.target(b, value)
			} else { // the branches must agree on the type and the collation
				text = p.expr.SQL(value)
			}
			list = append(list, fmt.Sprintf("%s AS c%d", text, k+1))
		}
		if len(branches) > 1 && len(list) == 0 {
			list = append(list, "0")
		}
		var padded bool
		if branches[i], padded = p.query(b, list); padded && len(branches) > 1 { // it would be wider than the others
			p.failed = true
		}
	}
	text := branches[0]
	if len(branches) > 1 {
		text = "(" + strings.Join(branches, ") UNION ALL (") + ")"
	}
	return fmt.Sprintf("(%s) s%d", text, from.number+1)
}

func (p *printer) conditions(list []condition) string {
	var parts []string
	for _, c := range list {
		if c.test == nil {
			where := clause("WHERE", p.conditions(c.where))
			parts = append(parts, choose(c.negated, "NOT ", "")+"EXISTS (SELECT FROM "+p.source(c.from)+where+")")
			continue
		}
		test := p.expr.SQL(c.test)
		if lookup := p.lookup(c.test); lookup != "" {
			parts = append(parts, lookup)
		}
		parts = append(parts, test)
	}
	return strings.Join(parts, " AND ")
}

func (p *printer) order(keys []plan.SortKey) string {
	parts := make([]string, len(keys))
	for i, key := range keys {
		parts[i] = p.sortKey(key.Expr) + choose(key.Descending, " DESC", " ASC") + choose(key.NullsFirst, " NULLS FIRST", " NULLS LAST")
	}
	return strings.Join(parts, ", ")
}

// sortKey qualifies a bare column, whose name would otherwise mean an output of the same name.
func (p *printer) sortKey(e *expr.Expr) string {
	if e.Op == expr.Column && !Collatable(e.Type) {
		return p.reference(e.ID, true)
	}
	return p.expr.SQL(e)
}

// maxLiteralBound is the largest LIMIT or OFFSET that is spelled out. A server plans for a parameter anew on each run, lest it be a tenth of the rows.
const maxLiteralBound = 50

// bound sends a larger constant as a parameter, so that all the pages of a query share a few prepared statements.
func (p *printer) bound(keyword string, e *expr.Expr) string {
	if e == nil {
		return ""
	} else if e.Op != expr.Const || !e.Value.Null && uint64(e.Value.Word) <= maxLiteralBound {
		return keyword + p.expr.SQL(e)
	}
	p.out.Args = append(p.out.Args, e)
	sent := fmt.Sprintf("%s$%d::%s", keyword, len(p.out.Args), expr.TypeName(e.Type))
	p.literals = append(p.literals, [2]string{sent, keyword + p.expr.SQL(e)})
	return sent
}

// LockClause spells FOR UPDATE or one of its kin, after a space.
func LockClause(lock *plan.RowLock) string { return lockClause(lock, "") }

func lockClause(lock *plan.RowLock, of string) string {
	return " " + lock.Strength.String() + of + [...]string{plan.SkipLocked: " SKIP LOCKED", plan.NoWait: " NOWAIT"}[lock.Wait]
}

func clause(keyword, body string) string {
	if body == "" {
		return ""
	}
	return " " + keyword + " " + body
}

// place returns where an item is in a list, to which it is added if it is new.
func place[T comparable](list *[]T, item T) int {
	i := slices.Index(*list, item)
	if i < 0 {
		i, *list = len(*list), append(*list, item)
	}
	return i
}

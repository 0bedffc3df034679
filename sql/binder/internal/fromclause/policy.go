package fromclause

import (
	"cmp"
	"fmt"
	"slices"

	pg "github.com/pganalyze/pg_query_go/v5"

	"github.com/tributarydb/tributary/sql/binder/internal/scope"
	"github.com/tributarydb/tributary/sql/builtin/sessionfuncs"
	"github.com/tributarydb/tributary/sql/catalog"
	"github.com/tributarydb/tributary/sql/expr"
	"github.com/tributarydb/tributary/sql/pgerr"
	"github.com/tributarydb/tributary/sql/plan"
	"github.com/tributarydb/tributary/sql/types"
	"github.com/tributarydb/tributary/sql/vector"
)

// Policies binds the row-level security of one use of a table. A nil one limits nothing.
// A row passes if any permissive policy lets it, and every restrictive one does.
type Policies struct {
	binder *Binder
	table  *catalog.Table
	role   types.OID
}

// PoliciesOf returns nil unless policies limit what a role may do with a table.
func (b *Binder) PoliciesOf(table *catalog.Table, role types.OID) *Policies {
	names := b.Names.Resolver.As(role)
	if !names.SubjectToPolicies(table) || b.Trace != nil || b.Names.Defining() {
		return nil
	}
	if names.RefusesPolicies {
		refusal := pgerr.New(pgerr.InsufficientPrivilege, `query would be affected by row-level security policy for table "%s"`, table.Name)
		if names.Owns(table) {
			refusal = refusal.WithHint("To disable the policy for the table's owner, use ALTER TABLE NO FORCE ROW LEVEL SECURITY.")
		}
		b.Names.Usage.Limited = cmp.Or[error](b.Names.Usage.Limited, refusal)
	}
	return &Policies{b, table, role}
}

// PolicyCondition binds a USING or a WITH CHECK over some rows of the table that its statement names.
func (b *Binder) PolicyCondition(n *pg.RangeVar, condition *pg.Node, rows *plan.RowSource) (*expr.Expr, error) {
	table, visible, err := b.Names.ResolveTable(n)
	if err != nil {
		return nil, err
	}
	// These columns take no privilege to read.
	src := &scope.Source{Name: n.Relname, Schema: cmp.Or(n.Schemaname, rows.Relation.SchemaName), Rows: rows}
	src.RowType, _ = b.Names.Resolver.Type(table.RowType)
	for i, column := range table.Columns {
		src.All = append(src.All, scope.Column{Output: plan.Output{Var: rows.Vars[i], Name: column.Name, Table: table.OID, Column: column.ID}})
	}
	src.Columns = scope.WithoutPlaceholders(scope.SlotsOf(src.All, visible))
	b.Trace.NoteTarget(n, table, src)
	return b.Scalar.Typed(condition, (&scope.Scope{}).Child(src).In("policy expressions", scope.AllowSubqueries), types.Bool, "POLICY")
}

// requirement is something that a row must meet. The name is that of a restrictive policy, or empty for all the permissive ones.
type requirement struct {
	name      string
	condition *expr.Expr
}

// requirements takes each policy's USING, or for a new row its WITH CHECK if it has one.
func (p *Policies) requirements(command catalog.PolicyCommand, isNew bool, rows *plan.RowSource) (all []requirement, err error) {
	var permissive []*expr.Expr
	for _, policy := range p.binder.Names.Resolver.As(p.role).Policies(p.table.OID, command) {
		q := policy.Using
		if isNew && policy.Check != nil {
			q = policy.Check
		} else if q == nil {
			continue
		}
		var e *expr.Expr
		if err := p.binder.Names.WithinPolicy(policy, q, p.role, func(n *pg.RangeVar, condition *pg.Node) (err error) {
			e, err = p.binder.PolicyCondition(n, condition, rows)
			return err
		}); err != nil {
			return nil, err
		}
		e.Walk(func(n *expr.Expr) {
			if s, ok := n.Plan.(*plan.Subquery); ok { // as a join, it would leave the scan
				s.ForEachRow = true
			}
		})
		if policy.Restrictive {
			all = append(all, requirement{policy.Name, e})
		} else {
			permissive = append(permissive, e)
		}
	}
	if permissive == nil {
		all = nil
	}
	return append([]requirement{{condition: expr.Join(expr.Or, permissive...)}}, all...), nil
}

// Hide keeps the scans of a source within node to the rows that the policies for all of some commands let through.
// It returns their conditions, for a row that has to be read again.
func (p *Policies) Hide(node plan.Node, rows *plan.RowSource, commands ...catalog.PolicyCommand) (conditions []*expr.Expr, err error) {
	if p == nil {
		return nil, nil
	}
	for _, command := range commands {
		all, err := p.requirements(command, false, rows)
		if err != nil {
			return nil, err
		}
		for _, r := range all {
			if !slices.ContainsFunc(conditions, r.condition.Equal) {
				conditions = append(conditions, r.condition)
			}
		}
	}
	for _, n := range plan.Nodes(node) {
		if scan, ok := n.(*plan.Scan); ok && expr.Position(scan.Vars, rows.RowID.ID) >= 0 {
			scan.Filter, scan.Secured = slices.Clone(conditions), true
		}
	}
	return conditions, nil
}

// A Subject is a row that must meet policies, or else fail the statement.
type Subject uint8

// The subjects.
const (
	NewRow      Subject = iota
	ConflictRow         // that ON CONFLICT is about to update
	TargetRow           // that MERGE is about to update or delete
)

// Checks lists conditions that are true for a row which meets the policies for all of some commands, and fail for any other.
func (p *Policies) Checks(subject Subject, rows *plan.RowSource, commands ...catalog.PolicyCommand) (checks []*expr.Expr, err error) {
	format := [...]string{
		NewRow:      `new row violates row-level security policy%s for table "%s"`,
		ConflictRow: `new row violates row-level security policy%s (USING expression) for table "%s"`,
		TargetRow:   `target row violates row-level security policy%s (USING expression) for table "%s"`,
	}[subject]
	for _, command := range commands {
		all, err := p.requirements(command, subject == NewRow && command != catalog.ForSelect, rows)
		if err != nil {
			return nil, err
		}
		for _, r := range all {
			if r.name != "" {
				r.name = ` "` + r.name + `"`
			}
			message := expr.NewConst(vector.StringValue(fmt.Sprintf(format, r.name, p.table.Name)), types.Text)
			checks = append(checks, expr.NewCall(sessionfuncs.CheckPolicy, expr.New(expr.IsTrue, types.Bool, r.condition), message))
		}
	}
	return checks, nil
}

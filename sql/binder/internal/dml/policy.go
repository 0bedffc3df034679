package dml

import (
	"cmp"

	"github.com/tributarydb/tributary/sql/binder/internal/fromclause"
	"github.com/tributarydb/tributary/sql/catalog"
	"github.com/tributarydb/tributary/sql/expr"
	"github.com/tributarydb/tributary/sql/plan"
	"github.com/tributarydb/tributary/sql/types"
)

var policyCommands = [...]catalog.PolicyCommand{plan.Insert: catalog.ForInsert, plan.Update: catalog.ForUpdate, plan.Delete: catalog.ForDelete}

// commandsFor adds SELECT for a statement that reads the rows which it writes, and so could show them.
func commandsFor(command plan.Command, reads bool) []catalog.PolicyCommand {
	if reads {
		return []catalog.PolicyCommand{policyCommands[command], catalog.ForSelect}
	}
	return []catalog.PolicyCommand{policyCommands[command]}
}

// secure applies row-level security to a write that is otherwise bound, since only then is it known whether that reads its table.
func (b *Binder) secure(node *plan.Modify, w *written) (err error) {
	policies := b.From.PoliciesOf(w.own.Table, w.role)
	if policies == nil {
		return nil
	}
	reads := cmp.Or(w.Sources[0].Need, w.base.Need).IsRead() || w.returned.IsRead() || node.Conflict != nil && node.Conflict.Arbiters != nil
	if node.Command != plan.Insert {
		conditions, err := policies.Hide(node.Input, w.base.Rows, commandsFor(node.Command, reads)...)
		if err != nil {
			return err
		}
		node.Recheck = expr.Join(expr.And, append(conditions, expr.Split(expr.And, node.Recheck)...)...)
	}
	if err := b.checkNewRows(node, policies, reads); err != nil || node.Conflict == nil || node.Conflict.Values == nil {
		return err
	}
	conflict, commands := node.Conflict, commandsFor(plan.Update, reads)
	existing, err := policies.Checks(fromclause.ConflictRow, w.base.Rows, commands...)
	if err != nil {
		return err
	}
	// The clause's WHERE may spare a hidden row the error, unless it could give the row away.
	if conflict.Where == nil || conflict.Where.Leakproof() {
		conflict.Where = inTurn(conflict.Where, expr.Join(expr.And, existing...))
	} else {
		conflict.Where = inTurn(expr.Join(expr.And, existing...), conflict.Where)
	}
	conflict.Checks, err = policies.Checks(fromclause.NewRow, &node.Checked, commands...)
	return err
}

func (b *Binder) checkNewRows(node *plan.Modify, policies *fromclause.Policies, reads bool) (err error) {
	if node.Command != plan.Delete {
		node.Checked = *b.From.RowSource(node.Target.Relation, node.Alias).Rows
		node.Checks, err = policies.Checks(fromclause.NewRow, &node.Checked, commandsFor(node.Command, reads)...)
	}
	return err
}

// inTurn is AND, with second computed only where first, which may be nil, is true.
func inTurn(first, second *expr.Expr) *expr.Expr {
	if first == nil {
		return second
	}
	return expr.New(expr.Case, types.Bool, first, second, expr.NewBool(false))
}

// secureMerge joins only the rows that can be selected. An action then fails on a row that its own policies refuse.
func (b *Binder) secureMerge(node *plan.Modify, reads bool) error {
	policies := b.From.PoliciesOf(node.Target.Relation.Table, b.Names.CheckedRole())
	if policies == nil {
		return nil
	}
	conditions, err := policies.Hide(node.Input, &node.Target, catalog.ForSelect)
	if err != nil {
		return err
	}
	node.Recheck = inTurn(expr.Join(expr.And, conditions...), node.Recheck)
	for i := range node.Actions {
		action := &node.Actions[i]
		if action.Write == nil {
			continue
		}
		if action.Matched {
			existing, err := policies.Checks(fromclause.TargetRow, &node.Target, policyCommands[action.Write.Command])
			if err != nil {
				return err
			}
			action.Condition = inTurn(action.Condition, expr.Join(expr.And, existing...))
		}
		if err := b.checkNewRows(action.Write, policies, reads && action.Matched); err != nil {
			return err
		}
	}
	return nil
}

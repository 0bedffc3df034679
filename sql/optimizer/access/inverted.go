package access

import (
	"github.com/tributarydb/tributary/sql/expr"
	"github.com/tributarydb/tributary/sql/index"
	"github.com/tributarydb/tributary/sql/locale"
	"github.com/tributarydb/tributary/sql/optimizer/estimate"
	"github.com/tributarydb/tributary/sql/optimizer/pass"
	"github.com/tributarydb/tributary/sql/plan"
)

// searchesOf is spanOf for an inverted index: it takes every condition that a key's class serves.
func searchesOf(c *pass.Context, ix *plan.Index, keys, conditions []*expr.Expr) (span plan.IndexSpan, used []*expr.Expr) {
	for _, e := range conditions {
		if search, ok := searchFor(ix, keys, e); ok && narrows(c, ix, search) {
			span.Searches, used = append(span.Searches, search), append(used, e)
		}
	}
	return span, used
}

func searchFor(ix *plan.Index, keys []*expr.Expr, e *expr.Expr) (plan.TermSearch, bool) {
	// Terms are made with the cases of Unicode, which Turkish departs from.
	if e.Op != expr.Call || len(e.Args) != 2 || e.Func.Ctype == locale.Turkic {
		return plan.TermSearch{}, false
	}
	for column, key := range keys {
		for side, arg := range e.Args {
			if operand := e.Args[1-side]; key != nil && arg.Bare().Equal(key) && operand.Fixed() {
				if strategy := ix.Supports[column].Strategy(e.Func, side == 0, ix.Keys[column].Expr.Type, operand.Type); strategy != nil {
					return plan.TermSearch{Column: column, Strategy: strategy, Operand: operand, Condition: e}, true
				}
			}
		}
	}
	return plan.TermSearch{}, false
}

// narrows is false if the operand is known, and would have the whole index read, as LIKE '%a%' would.
func narrows(c *pass.Context, ix *plan.Index, search plan.TermSearch) bool {
	if c.WantParamsIf(expr.HasParam(search.Operand)); !search.Operand.IsConst() || search.Operand.Value.Null {
		return true
	}
	query, err := search.Strategy.Query(index.Search{Session: c.Session, Key: ix.Keys[search.Column].Expr.Type, Operand: search.Operand.Value})
	return err != nil || !query.IsEverything()
}

// searchCost is Cost for an inverted index. Its conditions are costly, and a scan of the table would test them on every row.
func searchCost(c *pass.Context, scan *plan.Scan, access *plan.IndexAccess) float64 {
	// Whoever makes such an index looks for what is rare.
	const searchSelectivity = 0.005
	rows, test := c.Statistics.Rows(scan.Relation), 0.0
	for _, e := range access.Conditions {
		selectivity := c.ScanSelectivity(scan, e)
		if selectivity == estimate.UnknownSelectivity {
			selectivity = searchSelectivity
		}
		rows, test = rows*selectivity, test+e.CallCost()/callsPerRow
	}
	if access.Predicate != nil {
		rows *= c.ScanSelectivity(scan, scan.Localize(access.Predicate))
	}
	return (float64(len(access.Spans))*SeekCost + max(1, rows)*(FetchCost+test)) / (1 + test)
}

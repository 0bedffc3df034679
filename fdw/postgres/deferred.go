package postgres

import (
	"fmt"
	"strings"

	"github.com/tributarydb/tributary/sql/expr"
	"github.com/tributarydb/tributary/sql/pgerr"
	"github.com/tributarydb/tributary/sql/plan"
)

// missingValue is the text that a server fails to read in place of an argument, and so quotes in its error.
func missingValue(arg int) string { return fmt.Sprintf("<no value for $%d>", arg+1) }

// failsIfReached spells an expression that raises an error for any row that needs it. Being volatile, it is not computed ahead.
func failsIfReached(arg int, e *expr.Expr) string {
	return fmt.Sprintf("CASE WHEN ('%s' || left(random()::text, 0))::boolean THEN NULL::%s END", missingValue(arg), expr.TypeName(e.Type.Plain()))
}

// Deferring implements plan.Deferrer.
func (q *query) Deferring(failures []error) (plan.Remote, func(error) error) {
	d := newDeparser(q.selection)
	d.failures = failures
	variant, spelled := *q, d.query(q.vars)
	variant.template, variant.sql = spelled.template, spelled.sql
	return &variant, func(err error) error {
		for i, failure := range failures {
			if failure != nil && pgerr.Is(err, pgerr.InvalidTextRepresentation) && strings.Contains(pgerr.From(err).Message, missingValue(i)) {
				return failure
			}
		}
		return err
	}
}

// Package routine runs functions written in SQL, and says what routines of any language need of their session.
//   - An Instance serves one call at a time. A recursive call gets another.
//   - A value that is kept is never written again, so a copy of a list of values is a snapshot of it.
package routine

import (
	"errors"

	pg "github.com/pganalyze/pg_query_go/v5"

	"github.com/tributarydb/tributary/exec/internal/largeobject"
	"github.com/tributarydb/tributary/sql/binder"
	"github.com/tributarydb/tributary/sql/builtin"
	"github.com/tributarydb/tributary/sql/catalog"
	"github.com/tributarydb/tributary/sql/expr"
	"github.com/tributarydb/tributary/sql/parser"
	"github.com/tributarydb/tributary/sql/pgerr"
	"github.com/tributarydb/tributary/sql/plan"
	"github.com/tributarydb/tributary/sql/types"
	"github.com/tributarydb/tributary/sql/vector"
)

// Session is the connection that a routine runs in.
type Session interface {
	builtin.LiveSession
	Notice(*pgerr.Error)
	Binder() *binder.Binder
	// Version changes whenever what has been bound must be bound again.
	Version() Version
	// Prepare makes a statement that keeps its plan. source is the text that its locations count from.
	Prepare(parsed parser.Statement, source string, variables binder.Variables) Statement
	// CallProcedure runs a bound CALL, which may end the transaction if its caller may.
	CallProcedure(call *expr.Expr, params []vector.Value) (vector.Value, error)
	// SendCallersWrites completes what the calling statements have written to other servers, so that Atomically cannot undo it.
	SendCallersWrites() error
	// Atomically undoes work if it fails.
	Atomically(work func() error) error
	// EndTransaction commits or rolls back, and begins anew.
	EndTransaction(commit, chain bool) error
	Cursor(name string) (Cursor, error)
	LargeObjects() *largeobject.Store
	RefuseIfReadOnly(what string) error
	// Event is that of the innermost event trigger that is running, or nil.
	Event() *Event
	// Stack says where each running routine is, innermost first.
	Stack() string
}

// Version is a state of the catalog, the settings and the current user.
type Version struct {
	Relations *binder.Relations
	Settings  uint64
	Role      types.OID
}

// Consumer takes rows, which last until it returns.
type Consumer func(columns []plan.Output, rows *vector.Batch) error

// ErrEnough is what a Consumer returns to get no more rows. A write still runs to its end.
var ErrEnough = errors.New("no more rows are wanted")

// Statement is a statement within a routine. Its methods take the values of the variables.
type Statement interface {
	Run(values []vector.Value, consume Consumer) (Outcome, error)
	// Declare opens a cursor with DECLARE's options. An empty name asks for a new one.
	Declare(name string, options int32, values []vector.Value) (Cursor, error)
	// Loop opens a cursor that only goes forward, and that outlives the transaction.
	Loop(values []vector.Value) (Cursor, error)
}

// Outcome is what a statement did.
type Outcome struct {
	// Columns is nil if it is of a kind that returns no rows.
	Columns []plan.Output
	Count   int64
	// Planned is set for a query or a write.
	Planned bool
}

// Cursor is an open cursor.
type Cursor interface {
	Name() string
	Columns() []plan.Output
	Fetch(direction pg.FetchDirection, count int64, consume func(*vector.Batch) error) (int64, error)
	// Pin has it outlive the transaction, and keeps others from closing it.
	Pin()
	Close() error
}

// Shape is a routine with the types that it is called with.
type Shape struct {
	*catalog.Routine
	Args []types.Type
	// Returns is the type of its result, which for a trigger is the table's row type.
	Returns types.Type
	// Trigger is the one that it serves, if any.
	Trigger *catalog.Trigger
}

// Call is one call.
type Call struct {
	Args []vector.Value
	// Set receives the values of a function that returns a set.
	Set     func(vector.Value) error
	Trigger *TriggerCall
	Event   *Event
}

// TriggerCall is one firing of a trigger.
type TriggerCall struct {
	*plan.Trigger
	Table    *plan.Relation
	Event    catalog.Firing
	Old, New vector.Value
	// Assigns, before an update, reports whether that sets the column at a position.
	Assigns func(position int) bool
	// Transition has the rows that the statement changed, if a trigger asks for them.
	Transition *Transition
}

// Instance is a routine that is ready to run in one Shape. A result lasts until its next call.
type Instance interface {
	Run(Call) (vector.Value, error)
	// Current reports whether the types that it was made with are still as they were.
	Current() bool
	// Where is its line of an error's context, while it runs.
	Where() string
}

// Within makes an error of a routine's statement an error of the routine. Its place in the statement is lost.
func Within(err error, where string) error {
	e := pgerr.From(err).WithWhere("%s", where)
	e.Offset = 0
	return e
}

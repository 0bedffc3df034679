package engine

import (
	"context"
	"slices"
	"strings"
	"time"

	pg "github.com/pganalyze/pg_query_go/v5"

	"github.com/tributarydb/tributary/exec/engine/internal/portals"
	"github.com/tributarydb/tributary/exec/engine/internal/routines"
	"github.com/tributarydb/tributary/exec/internal/ddl"
	"github.com/tributarydb/tributary/exec/internal/native"
	"github.com/tributarydb/tributary/exec/internal/plpgsql"
	"github.com/tributarydb/tributary/exec/internal/routine"
	"github.com/tributarydb/tributary/sql/binder"
	"github.com/tributarydb/tributary/sql/builtin"
	"github.com/tributarydb/tributary/sql/catalog"
	"github.com/tributarydb/tributary/sql/datetime"
	"github.com/tributarydb/tributary/sql/eval"
	"github.com/tributarydb/tributary/sql/expr"
	"github.com/tributarydb/tributary/sql/pgerr"
	"github.com/tributarydb/tributary/sql/settings"
	"github.com/tributarydb/tributary/sql/types"
	"github.com/tributarydb/tributary/sql/vector"
)

func (s *Session) instantiate(shape routine.Shape) (routine.Instance, error) {
	switch shape.Language {
	case catalog.LanguageSQL:
		return routine.NewSQL(s, shape)
	case catalog.LanguageInternal:
		return native.New(s, shape)
	}
	return plpgsql.Compile(s, shape)
}

// CompileRoutine implements ddl.Session.
func (s *Session) CompileRoutine(shape routine.Shape) error {
	_, err := s.instantiate(shape)
	return err
}

// CallRoutine implements builtin.Routines.
func (s *Session) CallRoutine(oid types.OID, site *builtin.Site, args []vector.Value) (vector.Value, error) {
	return s.invoke(oid, routine.Shape{Args: site.Args, Returns: site.Result}, routine.Call{Args: args}, false)
}

// CallForSet implements builtin.Routines.
func (s *Session) CallForSet(oid types.OID, site *builtin.Site, args []vector.Value) (builtin.RowSet, error) {
	set := routine.NewRowSet(s, s.values, site.Result.Kind)
	_, err := s.invoke(oid, routine.Shape{Args: site.Args, Returns: site.Result}, routine.Call{Args: args, Set: set.Add}, false)
	return set, err
}

// FireTrigger implements operator.Host.
func (s *Session) FireTrigger(call *routine.TriggerCall) (vector.Value, error) {
	s.triggerDepth++
	defer func() { s.triggerDepth-- }()
	return s.invoke(call.Function,
		routine.Shape{Returns: call.Table.Row, Trigger: call.Trigger.Trigger}, routine.Call{Trigger: call}, false)
}

// FireTruncate implements ddl.Session.
func (s *Session) FireTruncate(oid types.OID, timing catalog.Firing) error {
	table, err := s.relations().Relation(oid)
	if err != nil {
		return err
	}
	for _, trigger := range table.Triggers {
		if err == nil && trigger.Firing.Includes(timing|catalog.OnTruncate) && trigger.Fires(s.values.Replica()) {
			fires := vector.BoolValue(true)
			if trigger.Condition != nil {
				fires, err = s.Evaluate(trigger.Condition)
			}
			if fires.True() {
				_, err = s.FireTrigger(&routine.TriggerCall{Trigger: trigger, Table: table, Event: catalog.OnTruncate, Old: vector.Null, New: vector.Null})
			}
		}
	}
	return err
}

func (s *Session) invoke(oid types.OID, shape routine.Shape, call routine.Call, mayCommit bool) (_ vector.Value, err error) {
	switch shape.Routine = catalog.Get[*catalog.Routine](s.relations().Catalog, oid); {
	case shape.Routine == nil:
		return vector.Null, pgerr.New(pgerr.UndefinedFunction, "function with OID %d does not exist", oid)
	case shape.Result.Is(types.Trigger) && call.Trigger == nil, shape.Result.Is(types.EventTrigger) && call.Event == nil:
		return vector.Null, pgerr.New(pgerr.FeatureNotSupported, "trigger functions can only be called as triggers")
	case s.role() != catalog.FirstRole && call.Trigger == nil && call.Event == nil && s.Names().Check(shape.Routine, catalog.Execute) != nil:
		return vector.Null, catalog.ErrDenied(shape.Routine)
	case shape.Strict && slices.ContainsFunc(call.Args, func(v vector.Value) bool { return v.Null }):
		return vector.Null, nil
	}
	if shape.SecurityDefiner {
		defer s.runAs(s.relations().Catalog.OwnerOf(shape.Routine))()
	}
	idle := s.instances.For(shape.Routine)
	if shape.Settings != nil {
		restore, err := s.applySettings(idle)
		defer restore()
		mayCommit = false
		if err != nil {
			return vector.Null, err
		}
	}
	instance := idle.Take(shape)
	if instance == nil {
		if instance, err = s.instantiate(shape); err != nil {
			return vector.Null, err
		}
	}
	result, err := s.runInstance(routines.Frame{
		Instance: instance, ReadOnly: shape.Volatility != 'v',
		MayCommit: mayCommit && shape.Language != catalog.LanguageSQL && !shape.SecurityDefiner,
	}, call)
	idle.Put(shape, instance)
	return result, err
}

// applySettings puts a routine's SET clauses in force until restore is called.
func (s *Session) applySettings(idle *routines.Idle) (restore func(), err error) {
	before := s.configuration
	for i := 0; i < len(idle.Settings) && err == nil; i++ {
		name, value, _ := strings.Cut(idle.Settings[i], "=")
		_, err = s.SetSetting(name, value, true)
	}
	if err == nil && (idle.Generation == 0 || idle.OuterGeneration != before.generation) {
		idle.OuterGeneration, idle.Generation = before.generation, s.generation
	} else if err == nil {
		s.generation = idle.Generation
	}
	own := s.configuration
	return func() {
		if s.configuration == own {
			s.adopt(before)
			return
		}
		for _, setting := range idle.Settings { // what it has SET for the session stays
			name, _, _ := strings.Cut(setting, "=")
			was, _ := before.lasting.Show(name)
			if is, _ := s.lasting.Show(name); is == was {
				_ = s.configure(name, true, func(v *settings.Values) (*settings.Values, error) {
					return v.Reset(name, before.values)
				}) // it has held that value
			}
		}
	}, err
}

// runInstance keeps a routine's statements apart from the one that called it, whose events wait for its own end.
func (s *Session) runInstance(frame routines.Frame, call routine.Call) (vector.Value, error) {
	if s.ctx.Err() != nil {
		return vector.Null, context.Cause(s.ctx)
	}
	if err := s.callStack.Push(frame); err != nil {
		return vector.Null, err
	}
	shared, outer := s.tx.shared, s.statementEvents
	s.tx.shared, s.statementEvents = true, statementEvents{}
	defer func() {
		s.callStack.Pop()
		s.dropStatementEvents()
		s.tx.shared, s.statementEvents = shared, outer
	}()
	return frame.Run(call)
}

// mayCommit reports whether a CALL or a DO that starts now may end the transaction.
func (s *Session) mayCommit() bool {
	if s.callStack.Top() == nil {
		return !s.tx.explicit && !s.tx.shared
	}
	return s.callStack.Top().MayCommit && s.callStack.Top().Subtransactions == 0
}

// CallProcedure implements routine.Session.
func (s *Session) CallProcedure(call *expr.Expr, params []vector.Value) (vector.Value, error) {
	args, err := eval.Env{Session: s, Params: &params}.Over(nil).CompileList(call.Args).Values(nil)
	if err != nil {
		return vector.Null, err
	}
	if s.callStack.Top() != nil && s.callStack.Top().ReadOnly {
		return vector.Null, errNotVolatile("CALL")
	}
	for i, p := range catalog.Get[*catalog.Routine](s.relations().Catalog, call.Func.Routine).Params {
		if !p.IsInput() {
			args[i] = vector.Null
		}
	}
	return s.invoke(call.Func.Routine, routine.Shape{Args: expr.Types(call.Args), Returns: call.Type},
		routine.Call{Args: args}, s.mayCommit())
}

func (s *Session) callCommand(stmt *pg.CallStmt, p *portals.Portal) error {
	b := s.Binder()
	b.Params = p.Constants()
	call, err := b.Procedure(stmt.Funccall)
	if err != nil {
		return err
	}
	columns := binder.OutputsOf(call)
	row, err := s.CallProcedure(call, nil)
	p.Result.Columns = columns
	if err == nil && columns != nil {
		b := &vector.Batch{}
		for _, column := range columns {
			b.Cols = append(b.Cols, vector.New(column.Type.Kind))
		}
		b.AppendRow(routine.Fields(nil, call.Type, row)...)
		err = p.Store(b)
	}
	return err
}

func (s *Session) do(stmt *pg.DoStmt) error {
	block, err := ddl.InlineBlock(stmt)
	if err != nil {
		return err
	}
	instance, err := s.instantiate(routine.Shape{Routine: block, Returns: types.Void})
	if err == nil {
		_, err = s.runInstance(routines.Frame{Instance: instance, MayCommit: s.mayCommit()}, routine.Call{})
	}
	return err
}

// Version implements routine.Session.
func (s *Session) Version() routine.Version {
	return routine.Version{Relations: s.relations(), Settings: s.generation, Role: s.role()}
}

// Stack implements routine.Session.
func (s *Session) Stack() string { return s.callStack.String() }

// SendCallersWrites implements routine.Session.
func (s *Session) SendCallersWrites() error { return s.callStack.SendCallersWrites() }

// Atomically implements routine.Session.
func (s *Session) Atomically(work func() error) error {
	position := s.tx.Savepoint()
	defer s.tx.Release(position)
	s.callStack.Top().Subtransactions++
	err := work()
	s.callStack.Top().Subtransactions--
	if err != nil {
		s.portals.CloseSince(position)
		s.tx.RollbackTo(position)
		s.dropStatementEvents()
	}
	return err
}

// EndTransaction implements routine.Session.
func (s *Session) EndTransaction(commit, chain bool) (err error) {
	switch frame := s.callStack.Top(); {
	case !frame.MayCommit:
		return pgerr.New(pgerr.InvalidTransactionTermination, "invalid transaction termination")
	case frame.Subtransactions > 0 && commit:
		return pgerr.New(pgerr.InvalidTransactionTermination, "cannot commit while a subtransaction is active")
	case frame.Subtransactions > 0:
		return pgerr.New(pgerr.InvalidTransactionTermination, "cannot roll back while a subtransaction is active")
	}
	if err := s.portals.HoldPinned(); err != nil {
		return err
	}
	was := s.values
	if commit {
		err = s.commit()
	} else {
		s.rollback()
	}
	s.statementTime = datetime.FromTime(time.Now())
	if chain {
		s.beginLike(was)
	}
	s.begin()
	s.tx.explicit, s.tx.shared = false, true
	return err
}

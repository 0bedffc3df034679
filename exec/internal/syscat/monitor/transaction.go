package monitor

import (
	"math"

	"github.com/tributarydb/tributary/exec/internal/syscat"
	"github.com/tributarydb/tributary/exec/internal/syscat/catalogs"
	"github.com/tributarydb/tributary/sql/builtin"
	"github.com/tributarydb/tributary/sql/types"
	"github.com/tributarydb/tributary/sql/vector"
	"github.com/tributarydb/tributary/txn"
)

func init() {
	syscat.DefineTextFunction("pg_export_snapshot() text volatile", func(c syscat.Call) (string, error) { return c.Live().ExportSnapshot() })
	ofTransaction(currentID, "txid_current() int8", "pg_current_xact_id() xid8")
	ofTransaction(assignedID, "txid_current_if_assigned() int8", "pg_current_xact_id_if_assigned() xid8")
	ofTransaction(currentSnapshot, "txid_current_snapshot() txid_snapshot", "pg_current_snapshot() pg_snapshot")
	ofTransaction(xidAge, "age(xid) int4")
	for _, signature := range []string{"txid_status(int8) text volatile", "pg_xact_status(xid8) text volatile"} {
		syscat.DefineTextFunction(signature, func(c syscat.Call) (string, error) { return c.Live().Txn().Manager().Status(txn.ID(c.Args[0].Word)) })
	}
}

// ofTransaction declares stable functions that read the transaction, which a worker does not have.
func ofTransaction(body func(*txn.Txn, []vector.Value) (vector.Value, error), signatures ...string) {
	for _, signature := range signatures {
		syscat.Declare(signature, func(f *builtin.Function) {
			f.SessionOnly = true
			f.Impl = builtin.PerRow(func(site *builtin.Site, args []vector.Value) (vector.Value, error) {
				return body(syscat.NewCall(site, args).Live().Txn(), args)
			})
		})
	}
}

func currentID(t *txn.Txn, _ []vector.Value) (vector.Value, error) {
	return vector.IntValue(int64(t.ID())), nil
}

func assignedID(t *txn.Txn, _ []vector.Value) (vector.Value, error) {
	return vector.Value{Word: int64(t.AssignedID()), Null: t.AssignedID() == 0}, nil
}

func currentSnapshot(t *txn.Txn, _ []vector.Value) (vector.Value, error) {
	ids, err := t.IDSnapshot()
	if err != nil {
		return vector.Null, err
	}
	s := types.Snapshot{Xmin: int64(ids.Xmax), Xmax: int64(ids.Xmax)}
	for _, id := range ids.InProgress {
		if s.Xmin = min(s.Xmin, int64(id)); id != t.AssignedID() {
			s.InProgress = append(s.InProgress, int64(id))
		}
	}
	return s.Value(), nil
}

func multiXactAge(c syscat.Call) (vector.Value, error) {
	if c.Args[0].Word == 0 {
		return vector.IntValue(math.MaxInt32), nil
	}
	return vector.IntValue(int64(int32(uint32(catalogs.FirstMultiXact) - uint32(c.Args[0].Word)))), nil
}

func xidAge(t *txn.Txn, args []vector.Value) (vector.Value, error) {
	if txn.ID(args[0].Word) <= txn.FrozenID {
		return vector.IntValue(math.MaxInt32), nil
	}
	now := t.AssignedID()
	if now == 0 {
		now = t.Manager().NextID()
	}
	return vector.IntValue(int64(int32(uint32(now) - uint32(args[0].Word)))), nil
}

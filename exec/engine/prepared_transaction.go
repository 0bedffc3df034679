package engine

import (
	"cmp"
	"encoding/json"
	"fmt"
	"maps"
	"slices"

	"github.com/tributarydb/tributary/exec/engine/internal/catalogtx"
	"github.com/tributarydb/tributary/sql/catalog"
	"github.com/tributarydb/tributary/sql/pgerr"
	"github.com/tributarydb/tributary/sql/types"
	"github.com/tributarydb/tributary/storage"
	"github.com/tributarydb/tributary/txn"
)

// preparedTransaction is a transaction between PREPARE TRANSACTION and its outcome. Its JSON form is stored.
type preparedTransaction struct {
	GID      string
	Number   storage.ID
	Time     int64
	Database types.OID
	Owner    types.OID
	Edits    []edit

	txn *txn.Txn
	// busy is set while a session prepares or finishes it.
	busy bool
}

// edit is the stored form of a change to the catalog.
type edit catalogtx.Edit

const maxGIDLength = 199

func (e *Engine) reserveGID(p *preparedTransaction) error {
	e.mu.Lock()
	defer e.mu.Unlock()
	switch limit := e.settings.MaxPreparedTransactions; {
	case len(p.GID) > maxGIDLength:
		return pgerr.New(pgerr.InvalidParameterValue, `transaction identifier "%s" is too long`, p.GID)
	case limit == 0:
		return pgerr.New(pgerr.ObjectNotInPrerequisiteState, "prepared transactions are disabled").
			WithHint("Set max_prepared_transactions to a nonzero value.")
	case e.prepared[p.GID] != nil:
		return pgerr.New(pgerr.DuplicateObject, `transaction identifier "%s" is already in use`, p.GID)
	case len(e.prepared) >= limit:
		return pgerr.New(pgerr.OutOfMemory, "maximum number of prepared transactions reached").
			WithHint("Increase max_prepared_transactions (currently %d).", limit)
	}
	e.prepared[p.GID] = p
	return nil
}

func (s *Session) prepareTransaction(gid string) (err error) {
	defer func() {
		if err != nil {
			s.rollback()
		}
	}()
	if s.engine.home != nil {
		return pgerr.Unsupported("PREPARE TRANSACTION on a coordinator that has a home")
	} else if s.portals.AnyToHold() {
		return pgerr.New(pgerr.FeatureNotSupported, "cannot PREPARE a transaction that has created a cursor WITH HOLD")
	}
	if err := s.conclude(); err != nil {
		return err
	}
	if s.tx.outbox != nil {
		return pgerr.New(pgerr.FeatureNotSupported, "cannot PREPARE a transaction that has executed LISTEN, UNLISTEN, or NOTIFY")
	}
	if s.tx.exported {
		return pgerr.New(pgerr.FeatureNotSupported, "cannot PREPARE a transaction that has exported snapshots")
	}
	if s.tx.usedTemporary {
		return pgerr.New(pgerr.FeatureNotSupported, "cannot PREPARE a transaction that has operated on temporary objects")
	}
	e, t := s.engine, s.tx.Txn
	p := &preparedTransaction{
		GID:      gid,
		Number:   e.store.NewID(),
		Time:     s.statementTime,
		Database: s.database.OID,
		Owner:    s.role(),
		txn:      t,
		busy:     true,
	}
	for _, change := range s.tx.edits.List() {
		p.Edits = append(p.Edits, edit(change))
	}
	state, err := json.Marshal(p)
	if err != nil {
		return err
	}
	if err := e.reserveGID(p); err != nil {
		return err
	}
	err = t.Prepare(func() error { return e.store.Writer(t).Prepare(gid, state) })
	e.mu.Lock()
	defer e.mu.Unlock()
	p.busy = false
	if err != nil {
		delete(e.prepared, gid)
		return err
	}
	s.detach()
	return nil
}

func (e *Engine) claimPrepared(gid string, by catalog.Resolver) (*preparedTransaction, error) {
	e.mu.Lock()
	defer e.mu.Unlock()
	switch p := e.prepared[gid]; {
	case p == nil:
		return nil, pgerr.New(pgerr.UndefinedObject, `prepared transaction with identifier "%s" does not exist`, gid)
	case p.busy:
		return nil, pgerr.New(pgerr.ObjectNotInPrerequisiteState, `prepared transaction with identifier "%s" is busy`, gid)
	case p.Owner != by.Role && !by.IsSuperuser():
		return nil, errDenied("permission denied to finish prepared transaction").
			WithHint("Must be superuser or the user that prepared the transaction.")
	case p.Database != by.Database:
		return nil, pgerr.New(pgerr.FeatureNotSupported, "prepared transaction belongs to another database").
			WithHint("Connect to the database where the transaction was prepared to finish it.")
	default:
		p.busy = true
		return p, nil
	}
}

func (s *Session) finishPrepared(gid, command string) error {
	if err := s.RefuseInBlock(command); err != nil {
		return err
	}
	e := s.engine
	p, err := e.claimPrepared(gid, s.Names())
	if err != nil {
		return err
	}
	if command == "COMMIT PREPARED" {
		// Staging a large one takes disk. If that fails it must stay prepared, and not roll back as a failed commit does.
		if _, err := e.store.Writer(p.txn).Stage(); err != nil {
			e.mu.Lock()
			defer e.mu.Unlock()
			p.busy = false
			return err
		}
		err = p.txn.Commit(s.ctx, true)
	} else {
		e.store.Writer(p.txn).Unprepare()
		p.txn.Rollback()
	}
	e.mu.Lock()
	defer e.mu.Unlock()
	delete(e.prepared, gid)
	return err
}

// recoverPrepared restores the prepared transactions, and adds the data that they have created to live.
func (e *Engine) recoverPrepared(live map[storage.ID]bool) error {
	all, err := e.store.RecoverPrepared()
	for _, stored := range all {
		p, changes := &preparedTransaction{txn: stored.Txn}, &catalogtx.Edits{}
		if err := json.Unmarshal(stored.State, p); err != nil {
			return fmt.Errorf("cannot read prepared transaction %q: %w", stored.GID, err)
		}
		for _, change := range p.Edits {
			live[change.Created] = true
			if err := e.committed.Restore(p.txn, changes, catalogtx.Edit(change)); err != nil {
				return err
			}
		}
		e.prepared[p.GID] = p
	}
	return err
}

func (e *Engine) preparedTransactions() []*preparedTransaction {
	e.mu.Lock()
	defer e.mu.Unlock()
	return slices.SortedFunc(maps.Values(e.prepared), func(a, b *preparedTransaction) int { return cmp.Compare(a.Number, b.Number) })
}

package storage

import (
	"encoding/binary"

	"github.com/cockroachdb/pebble/v2"

	"github.com/tributarydb/tributary/storage/internal/keys"
	"github.com/tributarydb/tributary/storage/internal/kv"
	"github.com/tributarydb/tributary/txn"
)

var transactionIDKey = []byte{keys.Meta, 'x'}

// resumeTransactionIDs has them go on above any that an earlier run may have handed out.
func (s *Store) resumeTransactionIDs() error {
	var next txn.ID
	if value, err := s.db.Get(transactionIDKey); err != nil {
		return err
	} else if len(value) == 8 {
		next = txn.ID(binary.BigEndian.Uint64(value))
	} else if value != nil {
		return kv.ErrCorrupt("counter")
	}
	s.txns.ResumeIDs(next, func(below txn.ID) {
		s.putShared(transactionIDKey, binary.BigEndian.AppendUint64(nil, uint64(below)), pebble.Sync)
	})
	return nil
}

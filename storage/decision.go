package storage

import (
	"crypto/rand"
	"encoding/binary"

	"github.com/cockroachdb/pebble/v2"

	"github.com/tributarydb/tributary/txn"
)

var clusterKey = []byte{prefixMeta, 'c'}

// commitLog keeps the records of two-phase commit.
type commitLog struct{ store *Store }

// CommitLog returns the log for a txn.Coordinator.
func (s *Store) CommitLog() txn.Log { return commitLog{s} }

func appendParticipant(dst []byte, p txn.Participant) []byte {
	dst = binary.BigEndian.AppendUint32(binary.BigEndian.AppendUint32(dst, p.Server), p.Mapping)
	return append(binary.BigEndian.AppendUint32(dst, uint32(len(p.User))), p.User...)
}

func readParticipants(data []byte) (all []txn.Participant, err error) {
	const fixed = 12
	for len(data) > 0 {
		if len(data) < fixed || int64(binary.BigEndian.Uint32(data[8:])) > int64(len(data)-fixed) {
			return nil, errCorrupt("commit decision")
		}
		end := fixed + int(binary.BigEndian.Uint32(data[8:]))
		all = append(all, txn.Participant{
			Server:  binary.BigEndian.Uint32(data),
			Mapping: binary.BigEndian.Uint32(data[4:]),
			User:    string(data[fixed:end]),
		})
		data = data[end:]
	}
	return all, nil
}

func decisionKey(id string) []byte { return append([]byte{prefixDecision}, id...) }

func enlistedKey(p txn.Participant) []byte { return appendParticipant([]byte{prefixEnlisted}, p) }

// Load gives the cluster its id, the first time.
func (l commitLog) Load() (cluster string, enlisted []txn.Participant, decisions map[string][]txn.Participant, err error) {
	id, err := l.store.get(clusterKey)
	if err != nil {
		return "", nil, nil, err
	}
	if id == nil {
		id = []byte(rand.Text()[:16])
		mustWrite(l.store.db.Set(clusterKey, id, pebble.Sync))
	}
	err = l.store.scan([]byte{prefixEnlisted}, func(key, _ []byte) error {
		p, err := readParticipants(key[1:])
		enlisted = append(enlisted, p...)
		return err
	})
	if err != nil {
		return "", nil, nil, err
	}
	decisions = map[string][]txn.Participant{}
	err = l.store.scan([]byte{prefixDecision}, func(key, value []byte) (err error) {
		decisions[string(key[1:])], err = readParticipants(value)
		return err
	})
	return string(id), enlisted, decisions, err
}

func (l commitLog) Enlist(p txn.Participant) {
	mustWrite(l.store.db.Set(enlistedKey(p), nil, pebble.Sync))
}

func (l commitLog) Discharge(p txn.Participant) {
	mustWrite(l.store.db.Delete(enlistedKey(p), pebble.NoSync))
}

func (l commitLog) Decide(t *txn.Txn, id string, participants []txn.Participant) {
	var value []byte
	for _, p := range participants {
		value = appendParticipant(value, p)
	}
	w := l.store.Writer(t)
	if w.staged.Batch == nil {
		w.staged = l.store.newBatch()
	}
	w.staged.set(decisionKey(id), value)
}

func (l commitLog) Forget(id string) { mustWrite(l.store.db.Delete(decisionKey(id), pebble.NoSync)) }

package storage

import (
	"cmp"
	"crypto/rand"
	"encoding/binary"
	"errors"
	"strings"

	"github.com/cockroachdb/pebble/v2"

	"github.com/tributarydb/tributary/storage/internal/keys"
	"github.com/tributarydb/tributary/storage/internal/kv"
	"github.com/tributarydb/tributary/txn"
)

var clusterKey = []byte{keys.Meta, 'c'}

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
			return nil, kv.ErrCorrupt("commit decision")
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

func decisionKey(id string) []byte { return append([]byte{keys.Decision}, id...) }

func enlistedKey(p txn.Participant) []byte { return appendParticipant([]byte{keys.Enlisted}, p) }

func spanKey(s txn.Span) []byte {
	return binary.BigEndian.AppendUint64(append([]byte{keys.Outcome}, s.Run...), s.First)
}

func readSpan(key, value []byte) (txn.Span, error) {
	if len(key) < 1+8 || len(value) != 8 {
		return txn.Span{}, kv.ErrCorrupt("commit history")
	}
	end := len(key) - 8
	return txn.Span{Run: string(key[1:end]), First: binary.BigEndian.Uint64(key[end:]), Last: binary.BigEndian.Uint64(value)}, nil
}

// systemMark comes between a decision's user and its system, if it has one. No name can hold it.
const systemMark = "\x00"

func readDecision(data []byte) (txn.Decision, error) {
	participants, err := readParticipants(data)
	decision := txn.Decision{}
	for _, p := range participants {
		var system string
		p.User, system, _ = strings.Cut(p.User, systemMark)
		decision[p] = system
	}
	return decision, err
}

var errHasHistory = errors.New("the store has a history")

// Load gives the cluster its id, the first time.
func (l commitLog) Load() (txn.Stored, error) {
	id, err := l.store.db.Get(clusterKey)
	if err != nil {
		return txn.Stored{}, err
	}
	if id == nil {
		id = []byte(rand.Text()[:16])
		if err := l.store.db.Scan([]byte{keys.Outcome}, func(_, _ []byte) error { return errHasHistory }); errors.Is(err, errHasHistory) {
			l.store.MarkRestored() // only a backup has a history and no id
		} else if err != nil {
			return txn.Stored{}, err
		}
		l.store.putShared(clusterKey, id, pebble.Sync)
	}
	stored := txn.Stored{Cluster: string(id), Decisions: map[string]txn.Decision{}}
	err = cmp.Or(
		l.store.db.Scan([]byte{keys.Enlisted}, func(key, _ []byte) error {
			p, err := readParticipants(key[1:])
			stored.Enlisted = append(stored.Enlisted, p...)
			return err
		}),
		l.store.db.Scan([]byte{keys.Decision}, func(key, value []byte) (err error) {
			stored.Decisions[string(key[1:])], err = readDecision(value)
			return err
		}),
		l.store.db.Scan([]byte{keys.Outcome}, func(key, value []byte) error {
			span, err := readSpan(key, value)
			stored.History = append(stored.History, span)
			return err
		}))
	return stored, err
}

func (l commitLog) amending(a txn.Amendment) kv.Batch {
	b := l.store.db.NewBatch()
	for _, span := range a.Put {
		b.Put(spanKey(span), binary.BigEndian.AppendUint64(nil, span.Last))
	}
	for _, span := range a.Remove {
		b.Remove(spanKey(span))
	}
	return b
}

func (l commitLog) StartRun(a txn.Amendment) { l.store.writeShared(l.amending(a), pebble.Sync) }

func (l commitLog) Enlist(p txn.Participant) {
	l.store.putShared(enlistedKey(p), []byte{}, pebble.Sync)
}

func (l commitLog) Discharge(p txn.Participant) {
	l.store.putShared(enlistedKey(p), nil, pebble.NoSync)
}

func (l commitLog) Decide(t *txn.Txn, id string, d txn.Decision) {
	var value []byte
	for p, system := range d {
		p.User += systemMark + system
		value = appendParticipant(value, p)
	}
	w := l.store.Writer(t)
	if w.commit.batch.Batch == nil {
		w.commit.batch = l.store.db.NewBatch()
	}
	w.commit.batch.Put(decisionKey(id), value)
}

func (l commitLog) Forget(id string, a txn.Amendment) {
	b := l.amending(a)
	b.Remove(decisionKey(id))
	l.store.writeShared(b, pebble.NoSync)
}

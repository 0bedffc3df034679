package storage

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"maps"

	"github.com/cockroachdb/pebble/v2"

	"github.com/tributarydb/tributary/storage/internal/keys"
	"github.com/tributarydb/tributary/storage/internal/kv"
)

// With a home, the store's shared records count only once they are there: the catalog, sequences, counters and the log of
// two-phase commit. The data directory is then a cache, which no commit waits for. Its pages are kept over a clean stop,
// if no other coordinator has run since. Otherwise they are deleted, and the store is Stale.

// Home keeps records where they outlive this machine.
type Home interface {
	// Append adds to the next write, and returns its number. A nil value deletes a record.
	Append(records map[string][]byte) int64
	// Wait returns once a write and all earlier ones are durable.
	Wait(write int64)
}

var (
	// homeKey has the state of a store that has a home, and then its cluster's id.
	homeKey     = []byte{keys.Meta, 'h'}
	staleKey    = []byte{keys.Meta, 's'}
	restoredKey = []byte{keys.Meta, 'r'}
)

const (
	homeAdopting = 'a' // the home may not have its records yet
	homeOpen     = 'o'
	homeClosed   = 'c'
)

var sharedPrefixes = [][]byte{
	{keys.Catalog}, {keys.Decision}, {keys.Enlisted}, {keys.Outcome}, {keys.Sequence}, clusterKey, idKey, transactionIDKey, restoredKey,
}

func isShared(key []byte) bool {
	for _, prefix := range sharedPrefixes {
		if bytes.HasPrefix(key, prefix) {
			return true
		}
	}
	return false
}

// ErrHasHome is the error of opening, without its home, a store that has one.
var ErrHasHome = errors.New("this data directory is a cache of a cluster that has a home; start it with that home's URL")

// IsEmptyHome reports whether a home's records are not yet those of a cluster.
func IsEmptyHome(records map[string][]byte) bool { return records[string(clusterKey)] == nil }

// attachHome comes before recovery. It makes the shared records here those of the home, or gives them to an empty one.
func (s *Store) attachHome() error {
	mark, err := s.db.Get(homeKey)
	if err != nil || s.options.ReadOnly || s.options.Home == nil && mark == nil {
		return err
	} else if s.options.Home == nil {
		return ErrHasHome
	}
	here, there := map[string][]byte{}, s.options.HomeRecords
	s.options.HomeRecords = nil
	for _, prefix := range sharedPrefixes {
		err = cmp.Or(err, s.db.Scan(prefix, func(key, value []byte) error {
			here[string(key)] = append([]byte{}, value...)
			return nil
		}))
	}
	maps.DeleteFunc(there, func(key string, _ []byte) bool { return !isShared([]byte(key)) })
	cluster := there[string(clusterKey)]
	switch {
	case err != nil:
		return err
	case cluster == nil && mark != nil && mark[0] != homeAdopting:
		return errors.New("the home is empty, and this data directory is a cache of a cluster that has another; check the home's URL")
	case cluster == nil:
		cluster = here[string(clusterKey)]
		s.markHome(homeAdopting, cluster)
		s.options.Home.Wait(s.options.Home.Append(here))
	case mark == nil && len(here) > 0 || mark != nil && !bytes.Equal(mark[1:], cluster):
		return fmt.Errorf("the home belongs to cluster %s, and this data directory to another; give this coordinator an empty one", cluster)
	case mark == nil || mark[0] == homeOpen || !maps.EqualFunc(here, there, bytes.Equal): // each run adds a record
		b := s.db.NewBatch()
		kv.MustWrite(b.DeleteRange([]byte{0}, []byte{0xff}, nil))
		for key, value := range there {
			b.Put([]byte(key), value)
		}
		b.Put(staleKey, []byte{1})
		b.Put(homeKey, append([]byte{homeOpen}, cluster...))
		b.Write(pebble.NoSync)
	}
	s.markHome(homeOpen, cluster)
	s.cluster = cluster
	return nil
}

func (s *Store) markHome(state byte, cluster []byte) {
	s.db.Put(homeKey, append([]byte{state}, cluster...), pebble.Sync)
}

// HasHome reports whether local pages may be lost.
func (s *Store) HasHome() bool { return s.options.Home != nil }

// sharedIn returns the shared records that a batch writes, as a Home takes them.
func sharedIn(b kv.Batch) map[string][]byte {
	records := map[string][]byte{}
	for reader := b.Reader(); ; {
		kind, key, value, ok, err := reader.Next()
		if kv.MustWrite(err); !ok {
			return records
		} else if isShared(key) && kind == pebble.InternalKeyKindSet {
			records[string(key)] = append([]byte{}, value...)
		} else if isShared(key) {
			records[string(key)] = nil
		}
	}
}

// writeShared is Batch.Write for shared records.
func (s *Store) writeShared(b kv.Batch, options *pebble.WriteOptions) {
	if home := s.options.Home; home != nil {
		if write := home.Append(sharedIn(b)); options.Sync {
			home.Wait(write)
		}
		options = pebble.NoSync
	}
	b.Write(options)
}

// putShared sets one record, or deletes it if value is nil.
func (s *Store) putShared(key, value []byte, options *pebble.WriteOptions) {
	b := s.db.NewBatch()
	if value == nil {
		b.Remove(key)
	} else {
		b.Put(key, value)
	}
	s.writeShared(b, options)
}

// Standing says what a store lacks, or may have wrong, that is on other servers too.
type Standing struct {
	// Stale says that its pages have been deleted, and that they are yet to be filled again.
	Stale bool
	// Restored says that it is an old copy: another coordinator may have changed the shards since.
	Restored bool
}

// Standing lasts through restarts, until MarkCurrent.
func (s *Store) Standing() (Standing, error) {
	stale, staleErr := s.db.Get(staleKey)
	restored, restoredErr := s.db.Get(restoredKey)
	return Standing{stale != nil, restored != nil}, cmp.Or(staleErr, restoredErr)
}

// MarkRestored sets Standing.Restored.
func (s *Store) MarkRestored() { s.putShared(restoredKey, []byte{1}, pebble.Sync) }

// MarkCurrent clears the Standing, after all the writes that have made the store current.
func (s *Store) MarkCurrent() {
	s.db.Remove(staleKey, pebble.NoSync)
	s.putShared(restoredKey, nil, pebble.Sync)
}

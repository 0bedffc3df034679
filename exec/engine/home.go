package engine

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"slices"
	"strings"
	"sync"

	"github.com/tributarydb/tributary/exec/internal/ddl"
	"github.com/tributarydb/tributary/exec/internal/ddl/command"
	"github.com/tributarydb/tributary/fdw/home"
	"github.com/tributarydb/tributary/sql/catalog"
	"github.com/tributarydb/tributary/sql/pgerr"
	"github.com/tributarydb/tributary/storage"
)

// Home is the PostgreSQL database that has all that a coordinator must not lose, with that coordinator's lease on it.
type Home struct {
	*home.Lease
	address command.Home
	// records are those that it had when the lease was taken, until storage has them.
	records map[string][]byte

	mu       sync.Mutex
	settings []byte
}

// settingsRecord has the text that ALTER SYSTEM would otherwise write to a file. No key of storage starts like it.
const settingsRecord = "\x00settings"

// AwaitHome waits, as a standby, until no other coordinator is using a home. The caller releases it after closing its engine.
func AwaitHome(ctx context.Context, url string) (*Home, error) {
	lease, err := home.Acquire(ctx, url)
	if err != nil {
		return nil, err
	}
	records, err := lease.Load(ctx)
	if err != nil {
		lease.Release()
		return nil, err
	}
	return &Home{Lease: lease, address: command.Home{URL: url, Login: lease.Login()}, records: records, settings: records[settingsRecord]}, nil
}

// IsEmpty reports whether it is yet to get a cluster. It comes before Open.
func (h *Home) IsEmpty() bool { return storage.IsEmptyHome(h.records) }

// autoSettings returns nil if there is no home, or if it has none yet.
func (h *Home) autoSettings() []byte {
	if h == nil {
		return nil
	}
	h.mu.Lock()
	defer h.mu.Unlock()
	return h.settings
}

func (h *Home) saveSettings(text []byte) {
	h.Wait(h.Append(map[string][]byte{settingsRecord: text}))
	h.mu.Lock()
	defer h.mu.Unlock()
	h.settings = text
}

// moveIn readies a data directory, new or not, for an empty home: it opens it without one, and moves its tables there.
// A failure leaves a cluster that still works without.
func moveIn(config Config) error {
	h := config.Home
	config.Home, config.movingTo = nil, &h.address
	config.Extensions.Wrappers = nil // closing the engine would close them
	e, err := Open(config)
	if errors.Is(err, storage.ErrHasHome) { // an earlier start has got further than this
		return nil
	} else if err != nil {
		return err
	}
	if len(e.prepared) > 0 {
		err = errors.New("it has prepared transactions; end those in pg_prepared_xacts first")
	}
	for _, database := range catalog.Referrers[*catalog.Database](e.committed.Load().Catalog, 0) {
		if err == nil {
			slog.Info("moving a database to the home", "name", database.Name)
			err = e.within(context.Background(), database, (*Session).moveHome)
		}
	}
	if err == nil {
		var text []byte
		if text, err = readSettingsText(config.Settings.DataDirectory, autoSettingsFile, nil); err == nil {
			h.saveSettings(append([]byte{}, text...))
		}
	}
	if err != nil {
		failure := pgerr.From(err)
		lines := slices.DeleteFunc([]string{failure.Message, failure.Detail, failure.Hint, failure.Where}, func(line string) bool { return line == "" })
		err = fmt.Errorf("cannot give this cluster a home: %s", strings.Join(lines, "\n  "))
	}
	return errors.Join(err, e.Close())
}

func (s *Session) moveHome() error {
	if row, err := s.FirstRow("SELECT FROM pg_catalog.pg_largeobject_metadata"); err != nil {
		return err
	} else if row != nil {
		return pgerr.Unsupported(`moving the large objects of database "%s"`, s.database.Name)
	}
	return ddl.ClusterAdmin(s).MoveHome()
}

// followHome has every database reach the home as this coordinator has.
func (e *Engine) followHome() (err error) {
	for _, database := range catalog.Referrers[*catalog.Database](e.committed.Load().Catalog, 0) {
		if err == nil && e.home != nil {
			err = e.within(context.Background(), database, func(s *Session) error { return ddl.ClusterAdmin(s).FollowHome() })
		}
	}
	return err
}

// Home implements ddl.Session.
func (s *Session) Home() *command.Home { return s.engine.homeAddress }

// HoldsLease is false while a coordinator with a home cannot be sure that no other has taken over.
func (e *Engine) HoldsLease() bool { return e.home == nil || e.home.Valid() }

package engine

import (
	"cmp"
	"context"
	"crypto/rand"
	"encoding/binary"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/tributarydb/tributary/exec/ddl"
	"github.com/tributarydb/tributary/sql/catalog"
	"github.com/tributarydb/tributary/sql/datetime"
	"github.com/tributarydb/tributary/sql/pgerr"
	"github.com/tributarydb/tributary/sql/settings"
	"github.com/tributarydb/tributary/txn"
)

// Connect starts a session, given the parameters of a start-up packet.
func (e *Engine) Connect(params map[string]string, client Client) (*Session, error) {
	if user := params["user"]; user != Superuser {
		return nil, pgerr.New(pgerr.InvalidAuthorizationSpecification, `role "%s" does not exist`, user).
			WithHint(`The only role is "%s".`, Superuser)
	}
	values, err := startupSettings(e.settings, params)
	if err == nil {
		err = e.extensions.checkSettings(values)
	}
	if err != nil {
		return nil, err
	}
	s := e.newSession(client)
	s.resetValues, s.activity = values, activity{application: values.ApplicationName, start: datetime.FromTime(time.Now())}
	s.adopt(configuration{values: values, lasting: values})
	if err := s.enter(cmp.Or(params["database"], Superuser)); err != nil {
		return nil, err
	}
	if err := e.register(s); err != nil {
		s.Close()
		return nil, err
	}
	s.reportSettings()
	return s, nil
}

func startupSettings(base *settings.Values, params map[string]string) (values *settings.Values, err error) {
	given := map[string]string{}
	const space = "\x00" // stands for an escaped one while the words are split
	words := strings.Fields(strings.NewReplacer(`\ `, space, `\\`, `\`).Replace(params["options"]))
	for _, word := range slices.DeleteFunc(words, func(word string) bool { return word == "-c" }) {
		name, value, ok := strings.Cut(strings.TrimPrefix(strings.TrimPrefix(word, "--"), "-c"), "=")
		if !ok {
			return nil, pgerr.New(pgerr.SyntaxError, "invalid command-line argument for server process: %s", word)
		}
		given[strings.ReplaceAll(name, "-", "_")] = strings.ReplaceAll(value, space, " ")
	}
	maps.Copy(given, params)
	own := *base
	own.SessionAuthorization, values = Superuser, &own
	for name, value := range given {
		switch name {
		case "user", "database", "options":
		case "replication":
			return nil, pgerr.Unsupported("replication")
		default:
			if values, err = values.Set(name, value, settings.InSession); err != nil {
				return nil, err
			}
		}
	}
	return values, nil
}

// enter joins a database. The lock keeps it from being dropped while the session lasts.
func (s *Session) enter(name string) error {
	for {
		database := catalog.Find[*catalog.Database](s.engine.committed.Load().Catalog, 0, name)
		if database == nil {
			return pgerr.New(pgerr.InvalidCatalogName, `database "%s" does not exist`, name)
		}
		tag := txn.ObjectTag(uint32(database.OID))
		if _, err := s.engine.txns.Acquire(s.ctx, &s.owner, tag, txn.AccessShare, true); err != nil {
			return err
		}
		if s.engine.committed.Load().Catalog.Object(database.OID) != nil {
			s.database = database
			return nil
		}
		s.engine.txns.Release(&s.owner, tag, txn.AccessShare)
	}
}

func (e *Engine) register(s *Session) error {
	var secret [4]byte
	rand.Read(secret[:])
	e.mu.Lock()
	defer e.mu.Unlock()
	if len(e.sessions) >= e.settings.MaxConnections {
		return pgerr.New(pgerr.TooManyConnections, "sorry, too many clients already")
	}
	s.secret, e.sessions[s.owner.PID] = binary.BigEndian.Uint32(secret[:]), s
	return nil
}

// Key is what a client needs to cancel the session's statements.
func (s *Session) Key() (pid, secret uint32) { return uint32(s.owner.PID), s.secret }

// Cancel stops the statement that a session is running, if there is one and the key is right.
func (e *Engine) Cancel(pid, secret uint32) {
	if s := e.session(int32(pid)); s != nil && s.secret == secret {
		s.stop(errCanceled)
	}
}

// Close rolls back what is unfinished, and lets go of all that the session holds.
func (s *Session) Close() {
	s.rollback()
	s.closePortals(func(*portal) bool { return true })
	s.ReleaseAllAdvisory()
	s.mu.Lock()
	s.interrupted = nil
	s.mu.Unlock()
	if s.Names().Object(s.tempSchema) != nil {
		_ = s.guard("", func() error { // on failure, the next start-up deletes the data
			s.begin()
			if err := ddl.DropCascade(s, s.tempSchema); err != nil {
				return err
			}
			return s.commit()
		})
	}
	s.cancel(nil)
	s.engine.mu.Lock()
	s.engine.ofClosed.add(s)
	delete(s.engine.sessions, s.owner.PID)
	s.engine.mu.Unlock()
	s.engine.txns.Release(&s.owner, txn.ObjectTag(uint32(s.database.OID)), txn.AccessShare)
}

// CloseDatabase implements ddl.Session.
func (s *Session) CloseDatabase(database *catalog.Database, force bool) error {
	inUse := pgerr.New(pgerr.ObjectInUse, `database "%s" is being accessed by other users`, database.Name)
	e := s.engine
	e.mu.Lock()
	for _, other := range e.sessions {
		if force && other != s && other.database.OID == database.OID {
			other.client.Hangup(errTerminated)
		}
	}
	e.mu.Unlock()
	// Connections that have just been closed take a moment to leave.
	const patience = 5 * time.Second
	ctx, cancel := context.WithTimeoutCause(s.ctx, patience, inUse)
	defer cancel()
	if _, err := s.tx.Lock(ctx, txn.ObjectTag(uint32(database.OID)), txn.AccessExclusive, true); err != nil {
		return err
	}
	if slices.ContainsFunc(e.preparedTransactions(), func(p *preparedTransaction) bool { return p.Database == database.OID }) {
		return inUse.WithDetail("There are prepared transactions using the database.")
	}
	return nil
}

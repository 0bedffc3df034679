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

	"github.com/tributarydb/tributary/exec/internal/ddl"
	"github.com/tributarydb/tributary/sql/catalog"
	"github.com/tributarydb/tributary/sql/datetime"
	"github.com/tributarydb/tributary/sql/pgerr"
	"github.com/tributarydb/tributary/sql/settings"
	"github.com/tributarydb/tributary/txn"
)

// Connect starts a session, given the parameters of a start-up packet whose user has been authenticated.
func (e *Engine) Connect(params map[string]string, client Client) (*Session, error) {
	role := e.Role(params["user"])
	if role == nil {
		return nil, pgerr.New(pgerr.InvalidAuthorizationSpecification, `role "%s" does not exist`, params["user"])
	} else if !role.Login {
		return nil, pgerr.New(pgerr.InvalidAuthorizationSpecification, `role "%s" is not permitted to log in`, role.Name)
	}
	s := e.newSession(client)
	s.login = role.OID
	if err := s.enter(cmp.Or(params["database"], role.Name)); err != nil {
		return nil, err
	}
	err := s.startAs(role, params)
	if err == nil {
		err = e.register(s, role)
	}
	if err != nil {
		s.Close()
		return nil, err
	}
	s.reportSettings()
	return s, nil
}

// startAs gives a new session its settings: the database's, then the role's, then the client's.
func (s *Session) startAs(role *catalog.Role, params map[string]string) error {
	values := withIdentity(s.defaults, role, nil)
	s.adopt(configuration{values: values, lasting: values})
	if s.Names().Check(s.database, catalog.Connect) != nil {
		return errDenied(`permission denied for database "%s"`, s.database.Name).WithDetail("User does not have CONNECT privilege.")
	}
	given, err := startupSettings(params)
	if err != nil {
		return err
	}
	own := slices.SortedStableFunc(slices.Values(role.Settings), func(a, b catalog.Setting) int {
		return cmp.Compare(a.Database, b.Database)
	})
	for _, stored := range slices.Concat(s.database.Settings, own) {
		if stored.Database != 0 && stored.Database != s.database.OID {
			continue
		}
		// A stored value that has gone bad must not lock the role out.
		if values, err = s.startWith(values, stored.Name, stored.Value, settings.Authorized); err != nil {
			s.Notice(pgerr.From(err).WithSeverity(pgerr.SeverityWarning))
		}
	}
	for name, value := range given {
		if values, err = s.startWith(values, name, value, settings.InSession); err != nil {
			return err
		}
	}
	s.resetValues, s.activity = values, activity{application: values.ApplicationName, start: datetime.FromTime(time.Now())}
	s.adopt(configuration{values: values, lasting: values})
	return nil
}

// startWith changes one setting. On failure it returns values as they were.
func (s *Session) startWith(values *settings.Values, name, text string, when settings.Phase) (changed *settings.Values, err error) {
	change := func(v *settings.Values) (*settings.Values, error) { return v.Set(name, text, when) }
	if name == "role" {
		if change, err = s.identityChange(name, text); err != nil {
			return values, err
		}
	}
	if changed, err = change(values); err == nil {
		err = s.engine.extensions.checkSettings(changed)
	}
	if err != nil {
		return values, err
	}
	return changed, nil
}

// startupSettings returns the settings that a start-up packet asks for.
func startupSettings(params map[string]string) (map[string]string, error) {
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
	if _, asked := given["replication"]; asked {
		return nil, pgerr.Unsupported("replication")
	}
	maps.DeleteFunc(given, func(name, _ string) bool { return name == "user" || name == "database" || name == "options" })
	return given, nil
}

// enter joins a database. The lock keeps it from being dropped while the session lasts.
func (s *Session) enter(name string) error {
	for {
		database := catalog.Find[*catalog.Database](s.engine.committed.Load().Catalog, 0, name)
		if database == nil {
			return pgerr.New(pgerr.InvalidCatalogName, `database "%s" does not exist`, name)
		}
		tag := txn.ObjectTag(uint32(database.OID))
		if _, err := s.engine.txns.Acquire(s.ctx, s.owner, tag, txn.AccessShare, true); err != nil {
			return err
		}
		if s.engine.committed.Load().Catalog.Object(database.OID) != nil {
			s.database = database
			return nil
		}
		s.engine.txns.Release(s.owner, tag, txn.AccessShare)
	}
}

func (e *Engine) register(s *Session, role *catalog.Role) error {
	var secret [4]byte
	rand.Read(secret[:])
	e.mu.Lock()
	defer e.mu.Unlock()
	if len(e.sessions) >= e.settings.MaxConnections {
		return pgerr.New(pgerr.TooManyConnections, "sorry, too many clients already")
	}
	// A server with few connections still has one for the others.
	if len(e.sessions) >= max(e.settings.MaxConnections-e.settings.SuperuserReservedConnections, 1) && !role.Superuser {
		return pgerr.New(pgerr.TooManyConnections, "remaining connection slots are reserved for roles with the SUPERUSER attribute")
	}
	if room := role.ConnectionLimit; room >= 0 && !role.Superuser {
		for _, other := range e.sessions {
			if other.login == role.OID {
				room--
			}
		}
		if room <= 0 {
			return pgerr.New(pgerr.TooManyConnections, `too many connections for role "%s"`, role.Name)
		}
	}
	s.openCounters()
	s.secret, e.sessions[s.owner.PID] = binary.BigEndian.Uint32(secret[:]), s
	return nil
}

// Key is what a client needs to cancel the session's statements.
func (s *Session) Key() (pid, secret uint32) { return uint32(s.owner.PID), s.secret }

// Cancel stops the statement that a session is running, if there is one and the key is right.
func (e *Engine) Cancel(pid, secret uint32) {
	if s := e.session(int32(pid)); s != nil && s.secret == secret {
		s.Stop(errCanceled)
	}
}

// Close rolls back what is unfinished, and lets go of all that the session holds.
func (s *Session) Close() {
	s.rollback()
	s.portals.CloseAllBut(nil)
	s.advisory.ReleaseAll()
	if s.listener != nil {
		s.listener.Unlisten("")
	}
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
	s.announceEnd(true)
	s.tracking.counters.Close(datetime.FromTime(time.Now()))
	s.cancel(nil)
	s.engine.mu.Lock()
	s.engine.ofClosed.add(s)
	delete(s.engine.sessions, s.owner.PID)
	s.engine.mu.Unlock()
	s.engine.txns.Release(s.owner, txn.ObjectTag(uint32(s.database.OID)), txn.AccessShare)
}

// CloseDatabase implements ddl.Session.
func (s *Session) CloseDatabase(database *catalog.Database, force bool) error {
	inUse := pgerr.New(pgerr.ObjectInUse, `database "%s" is being accessed by other users`, database.Name)
	e := s.engine
	for _, other := range s.Backends() {
		if force && other.PID != s.owner.PID && other.Database == database.OID {
			if _, err := s.Signal(other.PID, true); err != nil {
				return err
			}
		}
	}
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

// Package server embeds a Tributary database in a Go program. Any PostgreSQL driver connects to it:
//
//	db, err := server.Open(server.Config{Dir: "data"})
//	if err != nil {
//		return err
//	}
//	defer db.Close()
//	conn, err := pgx.Connect(ctx, db.URL("postgres"))
package server

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net"
	"net/url"
	"path/filepath"
	"strconv"
	"strings"
	"sync"

	"github.com/tributarydb/tributary/exec/engine"
	"github.com/tributarydb/tributary/server/internal/extend"
	"github.com/tributarydb/tributary/server/internal/peer"
	"github.com/tributarydb/tributary/server/internal/wire"
	"github.com/tributarydb/tributary/server/testbed"
	"github.com/tributarydb/tributary/sql/parser"
	"github.com/tributarydb/tributary/sql/scram"
	"github.com/tributarydb/tributary/storage"
)

// Config says where a server keeps its data and listens.
type Config struct {
	// Dir is the data directory, which is created if need be. Only one server can have it open.
	Dir string
	// Host is "localhost", an IP address or "*" for all, and by default 127.0.0.1.
	// Any but a loopback address is refused while the superuser has no password, unless Dir has a pg_hba.conf.
	Host string
	// Password becomes the superuser's when the data directory is created. Later, only URL uses it.
	Password string
	// Port is the TCP port, or 0 for any free one.
	Port int
	// Settings are run-time parameters by their SQL names, such as "shared_buffers": "1GB".
	// They override those in the data directory's tributary.conf.
	Settings map[string]string
	// Home, unless empty, is the URL of the PostgreSQL database that keeps all that the cluster must not lose. Dir is then a cache.
	// A server that another takes over from ends its whole process.
	Home string
	// Extensions add to what the server can do.
	Extensions testbed.Extensions
}

// Server is a running database.
type Server struct {
	addr     *net.TCPAddr
	password string
	engine   *engine.Engine
	close    func() error
}

// Open opens the data directory, and returns once clients can connect.
func Open(c Config) (*Server, error) { return OpenContext(context.Background(), c) }

// OpenContext is Open for a server with a home, which first waits as a standby while another is using that. ctx ends only this wait.
func OpenContext(ctx context.Context, c Config) (_ *Server, err error) {
	if c.Dir == "" {
		return nil, errors.New("no data directory was given")
	}
	if err := parser.CheckStack(); err != nil {
		return nil, err
	}
	extensions, err := extend.Engine(c.Extensions)
	if err != nil {
		return nil, err
	}
	ip, err := parseHost(c.Host)
	if err != nil {
		return nil, err
	}
	rules, err := engine.ReadAccessRules(c.Dir)
	needsPassword := !ip.IsLoopback() && rules == nil
	if err != nil {
		return nil, err
	}
	var home *engine.Home
	closing, release := func() {}, func() {}
	if c.Home != "" { // a standby does not listen, so that clients go on to the next host
		if home, err = engine.AwaitHome(ctx, c.Home); err != nil {
			return nil, err
		}
		closing, release = home.Closing, home.Release
	}
	defer func() {
		if err != nil {
			release()
		}
	}()
	if needsPassword && c.Password == "" && storage.IsNew(c.Dir) && (home == nil || home.IsEmpty()) {
		return nil, errNoPassword(c.Host)
	}
	tcp, err := listenTCP(ip, c.Port)
	if err != nil {
		return nil, err
	}
	listeners, addr := []net.Listener{tcp}, tcp.Addr().(*net.TCPAddr)
	defer func() {
		for i := 0; i < len(listeners) && err != nil; i++ {
			err = errors.Join(err, listeners[i].Close())
		}
	}()
	given, err := c.settings(addr)
	if err != nil {
		return nil, err
	}
	values, err := engine.ReadSettings(c.Dir, home, given)
	if err != nil {
		return nil, err
	}
	certificate, err := loadCertificate(values)
	if err != nil {
		return nil, err
	}
	for dir := range strings.SplitSeq(values.SocketDirectories, ",") {
		if dir = strings.TrimSpace(dir); dir != "" {
			unix, err := listenUnix(dir, addr.Port)
			if err != nil {
				return nil, err
			}
			listeners = append(listeners, unix)
		}
	}
	e, err := engine.Open(engine.Config{Settings: values, Given: given, Extensions: extensions, Password: c.Password, AccessRules: rules, Home: home})
	if err != nil {
		return nil, err
	} else if needsPassword && e.FirstRole().Password == "" { // no connection has been accepted yet
		return nil, errors.Join(errNoPassword(c.Host), e.Close())
	}
	makePrivate(c.Dir)
	generated, err := generatedPassword(e, c.Dir, func() bool { return peer.WorksOverTCP(addr) })
	if err != nil {
		return nil, errors.Join(err, e.Close())
	}
	clients := wire.Serve(listeners, certificate, e, int(values.MaxMessageSize))
	return &Server{
		addr: addr, password: scram.Prepare(cmp.Or(c.Password, generated)), engine: e, // not every driver normalizes a password
		close: sync.OnceValue(func() error {
			closing()
			defer release()
			return errors.Join(clients.Close(), e.Close())
		}),
	}, nil
}

// Addr is the address that the server listens on.
func (s *Server) Addr() net.Addr { return s.addr }

// Ready is false while a server with a home has lost touch with that, and so starts no statement.
func (s *Server) Ready() bool { return s.engine.HoldsLease() }

// URL connects to a database as the superuser. A new server has the database "postgres".
func (s *Server) URL(database string) string {
	addr, user := *s.addr, s.engine.FirstRole().Name
	if addr.IP.IsUnspecified() {
		addr.IP = net.IPv4(127, 0, 0, 1)
	}
	u := url.URL{Scheme: "postgres", User: url.User(user), Host: addr.String(), Path: "/" + database, RawQuery: "sslmode=disable"}
	if s.password != "" {
		u.User = url.UserPassword(user, s.password)
	}
	return u.String()
}

// Close disconnects every client with SQLSTATE 57P01, rolls back their open transactions,
// and closes the data directory. It may be called again.
func (s *Server) Close() error { return s.close() }

// settings returns those that are given for a server that listens on addr.
func (c Config) settings(addr *net.TCPAddr) (map[string]string, error) {
	dir, err := filepath.Abs(c.Dir)
	if err != nil {
		return nil, err
	}
	all := map[string]string{"data_directory": dir, "listen_addresses": addr.IP.String(), "port": strconv.Itoa(addr.Port)}
	for name, value := range c.Settings {
		if _, taken := all[strings.ToLower(name)]; taken {
			return nil, fmt.Errorf("parameter %q is given twice, or has a field of its own in the configuration", name)
		}
		all[strings.ToLower(name)] = value
	}
	return all, nil
}
